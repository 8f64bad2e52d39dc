"""Starting a job: whether workers can save anything at all, and the first look at them."""

from dataclasses import replace

import numpy as np

from labelsure.arrays import Ints
from labelsure.codes import Purpose
from labelsure.policies.adaptive.auditing import AuditRates
from labelsure.policies.adaptive.pace import pilot_size
from labelsure.policies.base import Ask
from labelsure.policies.sampling import random_workers
from labelsure.policies.view import View

_PILOT_ANSWERS = 6  # a task
_PILOT_CHECKED = 0.004  # of all tasks, at most: disputed tasks and audits teach more for the same money
_BREAK_EVEN = 0.85  # of the expert alone


def can_gain(view: View) -> bool:
    """Not if the pilot, the fewest audits and the cheapest answer would already cost about as much as the expert."""
    if view.round or not view.expert_price:
        return view.expert_price > 0
    cheapest = 0 if len(view.answers.task) else view.prices[view.available].min(initial=np.inf)
    fewest = AuditRates(view, strikes=1)
    audits = fewest.rate * fewest.exposures(np.arange(view.tasks)).mean()
    return bool(pilot_size(view) / view.tasks + audits + cheapest / view.expert_price < _BREAK_EVEN)


def pilot(view: View, shuffled: Ints, rng: np.random.Generator) -> list[Ask]:
    """A few random tasks, each for several workers and some for the expert, whose held labels count."""
    size = pilot_size(view)
    tasks = np.append(np.flatnonzero(view.expert_labels >= 0), shuffled[view.undecided[shuffled]][:size])[:size]
    cheap = view.available & (view.prices < view.expert_price)
    usual = view.prices[cheap].sum() / max(1, cheap.sum())
    count = int(view.expert_price / max(usual, view.expert_price / (_PILOT_ANSWERS + 0.5)))
    pairs = random_workers(replace(view, available=cheap), tasks, np.full(len(tasks), count), rng)
    checked = tasks[: 2 + int(_PILOT_CHECKED * view.tasks)]
    asks = Ask.expert(checked[view.undecided[checked]], Purpose.PILOT), Ask(*pairs, Purpose.PILOT)
    return [ask for ask in asks if len(ask.tasks)]
