"""A job's settings, from campaign.toml or from the arguments of a call, checked. See docs/campaigns.md."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationError, ValidationInfo, model_validator

from labelsure.errors import InputError
from labelsure.job import question
from labelsure.job.labels import Labels
from labelsure.job.names import check_address
from labelsure.job.target import Target
from labelsure.job.verdict import PASS_OR_FAIL
from labelsure.live.config.folder import CONFIG, read_settings
from labelsure.workers.registry import Spec
from labelsure.workers.specs import IN_MEMORY, Amount, Llm, Name, Person, Positive, Price, Section, WorkerSpec, matching


class HeldFile(Section):
    file: str
    worker: str | None = None
    expert: bool = False
    task_column: str | None = None
    encoding: str | None = None


class Config(Section):
    tasks: str | None = None  # None if a program gave them: then only the ledger has them
    task_column: str | None = None
    encoding: str | None = None
    merge_duplicates: bool | None = None
    labels: list[str] | dict[str, str]  # with their descriptions, as a table
    question: str
    image: str | None = None
    texts: bool | str | Annotated[list[str], Field(min_length=1)] | None = None  # columns, or a .json file
    embeddings: str | None = None  # a .npy file, or a model
    max_error: float | str = 0.05
    confidence: float | str = 0.95
    budget: Amount | None = None
    max_sheets: Annotated[int, Field(ge=1, strict=True)] | None = None
    policy: str = "adaptive"
    database: str | None = None
    expire_hours: Positive = 72
    idle_minutes: Positive = 2
    ceiling: Price | None = None
    wage_floor: Price = 0
    currency: Annotated[str, matching(r"[A-Z]{3}", "write a three-letter code, such as USD")] = "USD"
    pay_to: dict[Name, Annotated[str, AfterValidator(check_address)]] = Field({})
    expert: Spec
    workers: list[Spec] = Field([])
    held: list[HeldFile] = Field([])

    @classmethod
    def read(cls, folder: Path) -> "Config":
        with explaining(f"{folder / CONFIG} needs mending"):
            return cls.model_validate(read_settings(folder))

    @property
    def target(self) -> Target:
        return Target.of(self.max_error, self.confidence)

    @property
    def keeps_rows_apart(self) -> bool:
        """A verdict is on each row's own label, and identical rows may have been given different ones."""
        return self.merge_duplicates is False or self.policy == PASS_OR_FAIL

    @property
    def columns(self) -> list[str]:
        """The columns that workers and the expert may see."""
        return list(dict.fromkeys([*question.columns(self.question), *([self.image] if self.image else [])]))

    @property
    def team(self) -> list[str]:
        return self.expert.team if isinstance(self.expert, Person) and self.expert.team else [self.expert.name]

    @property
    def specs(self) -> list[WorkerSpec]:
        return [self.expert, *self.workers]

    @model_validator(mode="after")
    def _consistent(self, info: ValidationInfo) -> Self:
        if info.context != IN_MEMORY:
            Labels(self.labels)
        Target.of(self.max_error, self.confidence)
        if not self.columns:
            raise InputError("question names no column, so every task would look alike. Add one in braces, like {text}")
        if "label" in map(str.casefold, self.columns):
            raise InputError("question shows the column 'label', which is where answers go. Rename that column")
        names = Counter(
            map(
                str if info.context == IN_MEMORY else str.casefold,
                (*{self.expert.name, *self.team}, *(spec.name for spec in self.workers)),
            )
        )
        if repeated := {name for name, uses in names.items() if uses > 1}:
            raise InputError(f"the name {min(repeated)!r} is used twice. Give everyone a name of their own")
        if self.max_sheets == 1 and self.policy != PASS_OR_FAIL:
            raise InputError(
                "with max_sheets = 1 the expert must label every task, since no sheet could follow a failed audit. "
                "Allow 2 or more; a job that goes well may still take one"
            )
        if self.expert.identity == "bidder":
            raise InputError("the expert cannot bid. Give them a price")
        if self.ceiling is not None and self.ceiling < self.wage_floor:
            raise InputError("wage_floor is above ceiling. Lower the floor")
        for spec in self.specs:
            if spec.identity == "bidder" and self.ceiling is None:
                raise InputError(f"{spec.name!r} bids, so set ceiling, the most that you would pay for an answer")
            if isinstance(spec, Person) and spec.team and spec is not self.expert:
                raise InputError(f"only the expert can be a team. List each member of {spec.name!r} as a worker")
            if isinstance(spec, Llm) and spec.prompt is not None:
                named = set(question.columns(spec.prompt))
                if not named <= set(self.columns) or not (named or self.image):
                    raise InputError(f"the prompt of {spec.name!r} must name some of {self.columns}, and no others")
            if isinstance(spec, Llm) and self.image and spec.price is None:
                raise InputError(f"an image's tokens are not known in advance, so give {spec.name!r} a flat price")
        return self


@contextmanager
def explaining(heading: str) -> Iterator[None]:
    """Turn a failed validation into an InputError that lists each problem."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{heading}:" + "".join(f"\n  {_explain(problem)}" for problem in error.errors())) from None


def _explain(problem: Any) -> str:
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"])
    message = {
        "extra_forbidden": "no such key here. Check its spelling, and that general keys come before any [section]",
        "missing": "this key is required",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{place}: {message}" if place else message
