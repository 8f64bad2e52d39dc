"""BARGAIN, the published package, on guesses that are in order from the surest."""

import numpy as np
from BARGAIN import BARGAIN_A, Oracle, Proxy


def asked(right: np.ndarray, max_error: float, risk: float, seed: int) -> int:
    cascade = BARGAIN_A(_Guesses(), _Expert(right), target=1 - max_error, delta=risk, verbose=False, seed=seed)
    with np.errstate(all="ignore"):
        return sum(cascade.process(np.arange(len(right)), return_oracle_usage=True)[1])


# These two answer in bulk. The package's own would start threads for each batch, which only makes it slower.
class _Guesses(Proxy):
    def get_preds_and_scores(self, tasks, records):
        return np.ones(len(tasks), bool), -np.asarray(tasks, float)


class _Expert(Oracle):
    def __init__(self, right):
        super().__init__()
        self.right = right

    def is_answer_correct(self, tasks, records, guesses):
        return self.right[tasks]

    def get_pred(self, records, tasks=None):
        return self.right[tasks]
