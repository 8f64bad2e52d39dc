"""Whether given labels are within the target. It imports no NumPy, so that `status` starts quickly."""

from dataclasses import dataclass

from labelsure.job.estimate import Estimate
from labelsure.job.target import Target, percent

PASS_OR_FAIL = "pass-or-fail"  # the policy that gives one


@dataclass(frozen=True)
class Verdict:
    passed: bool | None  # None if the sample does not settle it
    checked: int  # rows
    wrong: int  # among those
    error_rate: Estimate  # each end holds with the job's confidence
    sentence: str

    @classmethod
    def of(cls, target: Target, rows: int, checked: int, wrong: int, least: int, most: int) -> "Verdict":
        """`least` and `most` bound the wrong labels among all the `rows`."""
        allowed, error_rate = target.allowed(rows), Estimate(wrong / checked, least / rows, most / rows)
        passed = True if most <= allowed else False if least > allowed else None
        claim = f"{percent(target.max_error)} of the {rows:,} labels differ from what the expert would say."
        answer = {
            True: f"Pass: with {percent(target.confidence)} confidence, at most {claim}",
            False: f"Fail: with {percent(target.confidence)} confidence, more than {claim}",
            None: f"No verdict: the sample is too small to tell whether at most {claim}",
        }[passed]
        found = f"Of {checked:,} checked, {wrong:,} differed, so the error rate is {error_rate}."
        return cls(passed, checked, wrong, error_rate, f"{answer} {found}")

    def __str__(self) -> str:
        return self.sentence
