"""What a report opens with: its title, and its result in one sentence."""

from collections.abc import Sequence

from labelsure.experiments.records import Series, Study
from labelsure.job import money
from labelsure.job.target import percent


def title(study: Study) -> str:
    return f"{study.title}, at {_targets(study.series)} error"


def sentence(study: Study) -> str:
    """The saving and whether the promise held, for the first policy that makes one, or else for the first of all."""
    policy = next(filter(assured, study.series), study.series[0]).policy
    own = [series for series in study.series if series.policy == policy]
    savings = [
        _against_expert(study, series) + (f" at the {_targets([series])} target" if len(own) > 1 else "")
        for series in own
    ]
    if all(part.startswith("saved") for part in savings):
        savings[1:] = [part.removeprefix("saved ") for part in savings[1:]]
    runs, missed = sum(len(series.runs) for series in own), sum(misses(study, series) for series in own)
    limit = f"at most {_targets(own)} wrong labels"
    if not all(map(assured, own)):
        verb, times = ("missed", missed) if missed else ("kept", runs)
        verdict = f"with no promise, and {verb} the target of {limit} in {_of(times, runs)}"
    elif missed == runs:
        verdict = f"but its promise of {limit} was broken in every run"
    else:
        verdict = f"and its promise of {limit} held in {_of(runs - missed, runs)}"
    opening = "Compared with the expert alone," if study.expert_alone else "The expert is free, so nothing is saved:"
    return f"{opening} {policy} {_joined(savings, 'and')}, {verdict}."


def assured(series: Series) -> bool:
    return all(run.assured for run in series.runs)


def misses(study: Study, series: Series) -> int:
    """How many runs had more wrong labels than the target allows."""
    return int((series.wrong > series.target.allowed(study.tasks)).sum())


def saving(cost: float, other: float) -> str:
    """Never rounded up to 100% unless the cost is nothing."""
    return f"{min(1 - cost / other, 0.999) if cost else 1:.1%}"


def _against_expert(study: Study, series: Series) -> str:
    cost, alone = float(series.costs.mean()), study.expert_alone
    if not alone:
        return f"cost {money.show(cost)}"
    if money.show(cost) == money.show(alone):
        return "saved nothing"
    return f"saved {saving(cost, alone)}" if cost < alone else f"cost {cost / alone - 1:,.1%} more"


def _of(some: int, runs: int) -> str:
    return "every run" if some == runs else f"{some:,} of {runs:,} runs"


def _targets(series: Sequence[Series]) -> str:
    return _joined(list(dict.fromkeys(percent(one.target.max_error) for one in series)), "or")


def _joined(parts: Sequence[str], word: str) -> str:
    return f" {word} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
