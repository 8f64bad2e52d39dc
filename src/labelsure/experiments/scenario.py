"""A scenario for `simulate`, as a TOML file. `docs/simulate.md` describes each key."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from labelsure.errors import InputError
from labelsure.job.money import MAX_PRICE

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.toml"))}

Share = Annotated[float, Field(ge=0, le=1)]
Chance = Annotated[float, Field(gt=0, lt=1)]
Price = Annotated[float, Field(ge=0, le=MAX_PRICE)]

# A range to draw from uniformly, which one number can stand for.
_range = BeforeValidator(lambda value: value if isinstance(value, list | tuple) else (value, value))
Shares = Annotated[tuple[Share, Share], _range]
Prices = Annotated[tuple[Price, Price], _range]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Group(_Section):
    name: str = "worker"
    count: int = Field(default=1, ge=1, le=100_000)
    quality: Shares
    price: Prices | None = None
    cost: Prices | None = None
    shared: Share = 0
    drift: float = Field(default=0, ge=-1, le=1)

    @model_validator(mode="after")
    def _priced_once(self) -> Self:
        if (self.price is None) == (self.cost is None):
            raise ValueError("give either price, which is posted, or cost, which is private")
        return self


class Learning(_Section):
    """Settings for the paper's policies. Each takes those that it has."""

    constraint: Literal["chernoff", "linear", "squared", "exact"] = "chernoff"
    solver: Literal["exact", "greedy"] | None = None
    margin: float = 0
    slack: float = 0
    deadline: float | None = None
    risk: Chance | Literal["1/tasks"] | None = None
    resampling: Chance = 0.1
    penalty: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class Scenario(_Section):
    description: str = ""
    tasks: int = Field(default=10_000, ge=2, le=10_000_000)
    max_error: float | str = 0.05
    confidence: float | str = 0.95
    expert_price: Price
    ceiling: Price | None = None
    wage_floor: Price = 0
    policies: list[str] = Field(default=["adaptive"], min_length=1)
    learning: Learning = Learning()
    workers: list[Group] = Field(min_length=1)

    @model_validator(mode="after")
    def _under_the_ceiling(self) -> Self:
        costs = [cost for group in self.workers for cost in group.cost or ()]
        if costs and (self.ceiling is None or self.ceiling < max(*costs, self.wage_floor)):
            raise ValueError("workers with a cost bid, so give a ceiling that no cost or wage_floor is above")
        return self

    @classmethod
    def load(cls, source: str | Path, **changes: Any) -> Self:
        """Read a built-in scenario by its name, or a file, and replace some of its keys."""
        try:
            return cls(**tomllib.loads(BUILT_IN.get(str(source), Path(source)).read_text("utf-8-sig")) | changes)
        except OSError as error:
            raise InputError(
                f"Cannot read the scenario {str(source)!r}: {error.strerror}. "
                f"Name a TOML file, or one of: {', '.join(BUILT_IN)}."
            ) from None
        except ValidationError as error:
            first = error.errors()[0]
            keys = [str(key + 1) if isinstance(key, int) else key for key in first["loc"][:3]]
            raise InputError(
                f"In the scenario {source}, {' '.join(keys) or 'the top level'}: "
                f"{first['msg'].removeprefix('Value error, ')}. docs/simulate.md lists the keys."
            ) from None
        except ValueError as error:
            raise InputError(f"The scenario {source} is not TOML in UTF-8: {error}.") from None

    @property
    def names(self) -> list[str]:
        """The workers', by code."""
        groups = [group.name for group in self.workers for _ in range(group.count)]
        return [f"{name} {number}" for number, name in enumerate(groups, 1)]

    def posted(self) -> Self:
        """The same, with each private cost made known as a price."""
        groups = [group.model_copy(update={"price": group.price or group.cost, "cost": None}) for group in self.workers]
        return self.model_copy(update={"workers": groups})
