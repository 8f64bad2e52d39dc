"""The difficulty model's priors and limits. The router's settings extend them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Annotated, Any, NamedTuple, get_args

from labelsure.errors import InputError


class Range(NamedTuple):
    """The values that a setting may take."""

    words: str
    holds: Callable[[Any], bool]


def _between(low: float, high: float, words: str) -> Range:
    return Range(words, lambda value: isinstance(value, Real) and low < float(value) < high)


def _tuple_of(each: Range) -> Range:
    words = f"a tuple as long as its default, with each item {each.words}"
    return Range(words, lambda values: isinstance(values, tuple) and all(map(each.holds, values)))


_SHARE, _POSITIVE = _between(0, 1, "between 0 and 1"), _between(0, math.inf, "above 0")
Share = Annotated[float, _SHARE]
Positive = Annotated[float, _POSITIVE]
Growth = Annotated[float, _between(1, math.inf, "above 1")]
Count = Annotated[int, Range("a whole number from 1", lambda value: isinstance(value, Integral) and int(value) > 0)]
Shares = Annotated[tuple[float, ...], _tuple_of(_SHARE)]
Positives = Annotated[tuple[float, ...], _tuple_of(_POSITIVE)]


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """A prior's *weight* is the number of observations that it counts as."""

    # The prior for easy, medium and hard tasks.
    difficulty_shares: Shares = (0.68, 0.17, 0.15)
    worker_knowledge: Shares = (0.93, 0.5, 0.2)  # the chance that a worker knows the class; otherwise they guess
    expert_accuracy: Shares = (0.993, 0.91, 0.5)  # the chance that the expert names the apparent class
    skill_loadings: Positives = (1.3, 1.0, 0.3)  # how much a worker's skill matters

    # Prior variances of the effects on the log-odds of accuracy. `difficulty.py` lists the effects in the same order.
    worker_variances: Positives = (0.8, 0.2, 0.4, 0.2, 0.25, 0.25, 0.2)
    expert_variances: Positives = (1.1, 0.5, 0.35)
    confidence_slope: Positive = 1.1  # log-odds for a confidence one standard deviation above the worker's usual one
    confidence_variance: Positive = 0.25  # of that slope, between workers

    # The weights of the priors.
    difficulty_weight: Positive = 20.0  # on the shares of the difficulties, in tasks
    class_weight: Positive = 5.0  # on equal classes, in tasks per class
    independence_weight: Positive = 10.0  # on class and difficulty being independent, in tasks per class
    skill_variance_weight: Positive = 4.0  # on the variance of skill, in workers
    label_bias_weight: Positive = 3.0  # on no label being a more frequent mistake than another, in answers
    confusion_weight: Positive = 2.0  # on a worker's mistakes being like everyone's, in answers per class
    caution: Positive = 0.2  # how far uncertainty about a worker shrinks their log-odds toward zero

    # The fit.
    iterations: Count = 20  # when all answers are new; fewer when fewer are
    min_iterations: Count = 3
    training_tasks: Count = 8000  # with and without the expert's label, each; more add time and little else
    training_tasks_per_worker: Count = 30  # raises that limit for a large crowd
    unlabelled_per_label: Positive = 8.0  # the total weight of unlabelled tasks, for each of the expert's labels
    crowd_size: Count = 12  # with more workers than this, unlabelled tasks weigh less
    unlabelled_information: Share = 0.06  # what an unlabelled task says about skill, if a labelled one says 1

    # Optimism: how many more errors the expert finds than the model predicted.
    optimism_risk: Share = 0.15  # it is measured on labels with less risk than this
    optimism_weight: Positive = 12.0  # on there being none, in errors
    optimism_decay: Share = 0.9  # of older evidence, at each refit

    def __post_init__(self) -> None:
        for field in fields(self):
            value, allowed = getattr(self, field.name), get_args(field.type)[1]
            if not allowed.holds(value) or (isinstance(field.default, tuple) and len(value) != len(field.default)):
                raise InputError(
                    f"The setting {field.name} must be {allowed.words}, not {value!r}. The default is {field.default}."
                )
