"""Starting a job: whether workers can save anything at all, and the first test of them."""

from dataclasses import replace

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import Purpose
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.schedule import capped_batch, pilot_size
from labelsure.policies.adaptive.settings import RouterSettings
from labelsure.policies.base import Ask, Looks
from labelsure.policies.sampling import random_workers
from labelsure.policies.view import View


def can_gain(view: View, settings: RouterSettings) -> bool:
    """Not if the pilot, the fewest audits and the cheapest answer would already cost about as much as the expert."""
    if not view.expert_price or not view.allowed:
        return False
    if view.round:
        return True
    by_text = view.content and view.tasks >= settings.min_text_tasks
    cheapest = 0 if len(view.answers.task) or by_text else view.prices[view.available].min(initial=np.inf)
    fewest = AuditRates(view, Looks((1,)))
    audits = fewest.rate * fewest.exposures(np.arange(view.tasks)).mean()
    return bool(pilot_size(view, settings) / view.tasks + audits + cheapest / view.expert_price < settings.break_even)


def pilot(view: View, shuffled: Ints, settings: RouterSettings, rng: np.random.Generator) -> list[Ask]:
    """A few tasks, each for several workers and some for the expert. Tasks with a held expert's label come first."""
    affordable = max(1, settings.pilot_budget * view.budget_left / view.expert_price)
    batch = capped_batch(view, settings) if view.content and not (view.available.any() or len(view.answers.task)) else 0
    size = int(min(max(pilot_size(view, settings), batch), affordable))
    tasks = np.append(np.flatnonzero(view.expert_labels >= 0), shuffled[view.undecided[shuffled]][:size])[:size]
    cheap = view.available & (view.prices < view.expert_price)
    usual = view.prices[cheap].sum() / max(1, cheap.sum())
    count = int(view.expert_price / max(usual, view.expert_price / (settings.pilot_answers + 0.5)))
    pairs = random_workers(replace(view, available=cheap), tasks, np.full(len(tasks), count), rng)
    checked = (
        tasks
        if view.content and not len(pairs[0])
        else tasks[: settings.pilot_min_checked + int(settings.pilot_checked * view.tasks)]
    )
    if view.sheets_left < 3:  # one is needed for the audit, and one for the rest
        checked = checked[:0]
    asks = Ask.expert(checked[view.undecided[checked]], Purpose.PILOT), Ask(*pairs, Purpose.PILOT)
    return [ask for ask in asks if len(ask.tasks)]
