"""Which optional parameters an endpoint takes, learnt from the requests that it rejects."""

from labelsure.workers.llm.rejection import Rejection

_CALLS_TO_BE_SURE = 3
_CALLS_BETWEEN_CHECKS = 50


class Parameters:
    def __init__(self) -> None:
        self._refused: frozenset[str] = frozenset()
        self._calls_without = 0  # in a row, that were answered only without log-probabilities

    def usual(self) -> frozenset[str]:
        """What a new call leaves out. Errors can come in bursts, so log-probabilities are asked for again at times."""
        sure = self._calls_without >= _CALLS_TO_BE_SURE and self._calls_without % _CALLS_BETWEEN_CHECKS
        return self._refused | ({"logprobs"} if sure else set())

    def accepted(self, dropped: frozenset[str]) -> None:
        self._refused |= dropped - {"logprobs"}
        self._calls_without = self._calls_without + 1 if "logprobs" in dropped else 0


def to_drop(rejection: Rejection, dropped: frozenset[str], *, guess: bool) -> str | None:
    """Some servers do not say what they dislike. The best `guess` is then the log-probabilities."""
    guessed = ["logprobs"] if guess and rejection.status in (400, 422) else []
    return next((name for name in rejection.parameters + guessed if name not in dropped), None)
