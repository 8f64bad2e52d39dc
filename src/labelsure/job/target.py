"""What the requester asks for: an error rate, and the confidence of staying within it."""

from dataclasses import dataclass
from fractions import Fraction

from labelsure.errors import InputError


@dataclass(frozen=True)
class Target:
    max_error: float
    confidence: float

    @classmethod
    def of(cls, max_error: float | str, confidence: float | str = 0.95) -> "Target":
        """Check a target as a user writes it, with shares (0.05) or percentages ("5%")."""
        target = cls(_share(max_error, "max_error", "0.05 or 5%"), _share(confidence, "confidence", "0.95 or 95%"))
        if target.max_error > 0.5:
            raise InputError(
                f"max_error is the share of labels that may be wrong, at most 0.5, not {max_error}. "
                f"For an accuracy of {percent(target.max_error)}, write {1 - target.max_error:.4g}."
            )
        if target.confidence < 0.5:
            raise InputError(
                f"confidence is the chance that the promise is kept, at least 0.5, not {confidence}. "
                "A usual value is 0.95."
            )
        return target

    @property
    def risk(self) -> float:
        return float(1 - Fraction(str(self.confidence)))

    @property
    def class_floor(self) -> float:
        """The recall that the default router aims to keep in each class. It is an aim, and not part of the promise."""
        return max(0.5, 1 - 5 * self.max_error)

    def allowed(self, tasks: int) -> int:
        """How many labels may be wrong. Exact, since 0.29 * 100 is 28.99... in floats."""
        return int(Fraction(str(self.max_error)) * tasks)

    def promise(self, tasks: int, unlabelled: int = 0) -> str:
        bound = (
            f"With {percent(self.confidence)} confidence, at most {self.allowed(tasks):,} of the {tasks:,} labels "
            f"({percent(self.max_error)}) differ from what the expert would have said."
        )
        return f"{bound} {unlabelled_tasks(unlabelled)}" if unlabelled else bound


def unlabelled_tasks(count: int) -> str | None:
    """What must be said beside the promise if the expert skipped any task."""
    if count == 1:
        return "1 task has no label, because the expert skipped it."
    return f"{count:,} tasks have no label, because the expert skipped them." if count else None


def percent(share: float) -> str:
    return f"{share * 100:.10g}%"


def _share(value: float | str, name: str, example: str) -> float:
    text = str(value).strip().replace(",", ".")
    try:
        share = Fraction(text.removesuffix("%").strip()) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        raise InputError(f"{name} must be a share or a percentage, such as {example}, not {value!r}.") from None
    if not 0 <= share < 1 or float(share) == 1:
        raise InputError(f"{name} must be a share from 0 to under 1, not {value}. Write it like {example}.")
    return float(share)
