"""What a person sees and does at their page, and who is at theirs."""

import mimetypes
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from labelsure import money
from labelsure.codes import EXPERT, Presence
from labelsure.errors import InputError
from labelsure.live import progress, roster
from labelsure.live.book import Book
from labelsure.live.campaign import LiveCampaign
from labelsure.live.desk import Assignment, Desk, Standing
from labelsure.live.status import Phase
from labelsure.live.terms import Terms
from labelsure.web import forms
from labelsure.web.keys import Invitation, Keys

State = Literal["bid", "task", "waiting", "paused", "outbid", "finished", "done"]


@dataclass(frozen=True)
class Task:
    id: int
    question: str
    image: str | None
    labels: list[str]
    price: float


@dataclass(frozen=True)
class Work:
    """All that a person may know: nothing of anyone else, nor why a task was asked."""

    name: str
    role: Literal["expert", "bidder", "worker"]
    state: State
    task: Task | None
    left: int
    answers: int
    earned: float
    currency: str
    price: float | None
    wage_floor: float | None
    answers_wanted: int | None
    may_finish: bool
    completion_code: str | None


class Visit(NamedTuple):
    """A person's latest look at their page."""

    time: float
    task: int | None
    idle_since: float


class Workroom:
    def __init__(self, campaign: LiveCampaign, keys: Keys) -> None:
        self._campaign, self._keys = campaign, keys
        self.visits: dict[str, Visit] = {}
        self.called: set[str] = set()  # those who had work a moment ago

    def arrive(self, name: str) -> Work:
        """Look at the page. Someone who was set aside as absent can have work again."""
        work = self._look(name)
        if work.state in ("waiting", "paused"):
            Desk(self._campaign, name).arrive()
        return work

    def answer(self, name: str, form: forms.Answer) -> Work:
        desk, visit = Desk(self._campaign, name), self.visits.get(name)
        crowd = self._invitation(name) is not None
        with self._campaign.writing() as change:
            if not (crowd and self._finished(name, desk.standing())):
                # A task that went to someone else is still paid, but only if it was on this person's screen.
                desk.answer(form.task, form.label, late=visit is not None and visit.task == form.task)
            if crowd and self._finished(name, desk.standing()):
                roster.set_aside(change, change.book.codes(name)[-1])
            return self._look(name)

    def bid(self, name: str, form: forms.Bid) -> Work:
        work = self._look(name)
        # A bid is final, and one above the ceiling is more likely a slip than a wish to leave.
        if work.state == "bid" and float(form.amount) > (work.price or 0):
            most = f"{money.show(work.price or 0)} {work.currency}"
            raise InputError(f"This job pays at most {most} an answer, so your bid was not recorded. Check the amount.")
        Desk(self._campaign, name).bid(form.amount)
        return self._look(name)

    def finish(self, name: str) -> Work:
        if self._look(name).may_finish:
            self._keys.finish(name)
        return self._look(name)

    def image(self, name: str, task: int) -> Path | None:
        """The file of the task that is on this person's screen."""
        if name not in self.visits or self.visits[name].task != task:
            return None
        with self._campaign.reading() as book:
            try:
                return image_file(book.terms, task, self._campaign.folder)
            except InputError:  # its message names the task and the folder
                return None

    def _look(self, name: str) -> Work:
        config, desk, invitation = self._campaign.config, Desk(self._campaign, name), self._invitation(name)
        with self._campaign.reading() as book:
            standing, assignments = desk.standing(), desk.assignments()
            state = self._state(book, name, standing, bool(assignments))
            task = _task(book.terms, assignments[0]) if state == "task" else None
            expert = book.code(name) == EXPERT
            bidder = not expert and book.members[name].identity == "bidder"
        now, last = time.time(), self.visits.get(name)
        idle_since = last.idle_since if last and last.task is None and task is None else now
        self.visits[name] = Visit(now, task.id if task else None, idle_since)
        over = state in ("finished", "done")
        return Work(
            name=name,
            role="expert" if expert else "bidder" if bidder else "worker",
            state=state,
            task=task,
            left=min(standing.waiting, invitation.answers_each - standing.answers) if invitation else standing.waiting,
            answers=standing.answers,
            earned=standing.earned,
            currency=config.currency,
            price=money.to_float(config.ceiling or 0) if standing.must_bid else standing.price,
            wage_floor=money.to_float(config.wage_floor) if bidder else None,
            answers_wanted=invitation.answers_each if invitation else None,
            # Twice the time after which an absent person's work is passed on.
            may_finish=invitation is not None and not over and now - idle_since > 120 * config.idle_minutes,
            completion_code=invitation.completion_code if invitation and over else None,
        )

    def _state(self, book: Book, name: str, standing: Standing, has_task: bool) -> State:
        if self._finished(name, standing):
            return "finished"
        if has_task:
            return "task"
        if progress.phase(book, self._campaign.config.expire_hours) == Phase.DONE:
            return "done"
        if standing.must_bid:
            return "bid"
        if standing.presence == Presence.GONE and not standing.waiting:
            return "outbid"
        return "paused" if book.controls.paused else "waiting"

    def _invitation(self, name: str) -> Invitation | None:
        return self._keys.invitations.get(self._keys.holders[name].invitation or 0)

    def _finished(self, name: str, standing: Standing) -> bool:
        invitation = self._invitation(name)
        return self._keys.holders[name].finished or bool(invitation and standing.answers >= invitation.answers_each)


def image_file(terms: Terms, task: int, folder: Path) -> Path | None:
    """Only images are served from the folder, which also holds the ledger."""
    source = terms.image_source(task, folder)
    if not isinstance(source, Path):
        return None
    if not (mimetypes.guess_type(source)[0] or "").startswith("image/"):
        raise InputError(f"{source} of the task {terms.tasks[task]!r} is not named like an image, such as a.png.")
    return source


def _task(terms: Terms, assignment: Assignment) -> Task:
    task, question, image, price = assignment
    if image and not image.startswith(("http://", "https://")):
        image = f"image/{task}"  # a file's name could give its label away
    return Task(task, question, image, terms.labels, price)
