"""Counting what the tasks' content settled."""

import numpy as np

from labelsure.codes import SKIPPED, Settled
from labelsure.engine.state import State
from labelsure.job import money
from labelsure.job.savings import ByText


def settled_by_text(state: State) -> ByText:
    if not state.read_content:
        return ByText()
    rows, pool = state.requests.rows, state.pool
    alone = state.delivered()[0] == Settled.RELEASED
    alone[rows.task[rows.label >= SKIPPED]] = False
    tasks = int(np.count_nonzero(alone))  # identical rows would have been asked about once
    prices = pool.units[pool.available].tolist()
    cheapest = money.to_float(tasks * min(prices)) if prices else None
    return ByText(state.job.count_rows(alone), money.to_float(tasks * state.expert_price), cheapest)
