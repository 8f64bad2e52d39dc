"""Simulated support tickets for the demo. Most say what they are about, and some are vague."""

import random
from collections.abc import Iterable

_LABEL_TO_PHRASES = {
    "billing": (
        ["my invoice", "the last payment", "our refund", "the card charge", "this receipt", "the tax amount"],
        ["was taken twice", "is too high", "never arrived", "shows the wrong currency", "is overdue"],
    ),
    "bug": (
        ["the app", "the export button", "the login page", "search", "the dashboard", "file upload"],
        ["crashes at once", "shows an error", "freezes", "stays blank", "broke after the update"],
    ),
    "sales": (
        ["the team plan", "a yearly licence", "a trial", "volume pricing", "the enterprise tier", "a demo"],
        ["could suit us", "needs a quote", "interests our buyers", "should cover fifty seats", "is on our shortlist"],
    ),
}
_VAGUE = ["my account", "the thing we discussed", "it", "our order"], ["needs a look", "is a worry", "is urgent"]
_OPENINGS = ["Hello,", "Hi there,", "Dear team,", "Good morning,", "Sorry, but"]
_CLOSINGS = ["Thanks.", "Please call me.", "Can you help?", "Any news?", "Best wishes."]
_CLEAR = 0.65  # the chance that each half of a ticket tells its class

LABELS = list(_LABEL_TO_PHRASES)


def simulated_tickets(classes: Iterable[int], seed: int) -> list[str]:
    rng = random.Random(seed)

    def ticket(label: str) -> str:
        halves = zip(_LABEL_TO_PHRASES[label], _VAGUE, strict=True)
        subject, complaint = (rng.choice(clear if rng.random() < _CLEAR else vague) for clear, vague in halves)
        return f"{rng.choice(_OPENINGS)} {subject} {complaint}. {rng.choice(_CLOSINGS)}"

    return [ticket(LABELS[code]) for code in classes]
