"""The keys of each kind of worker in campaign.toml."""

import hashlib
import json
import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    model_validator,
)

from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.names import check_name, tidy_name

IN_MEMORY = "in memory"  # as the context of validation: no name will be that of a file
PEOPLE = ("person", "label-studio")  # the kinds of worker who are slow, and get payouts


def matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InputError(rule)  # never the text itself, which may be a key in the wrong place
        return text

    return AfterValidator(check)


def _name(name: str, info: ValidationInfo) -> str:
    return name if info.context == IN_MEMORY else check_name(name)


Name = Annotated[str, AfterValidator(_name)]
Price = Annotated[int, BeforeValidator(money.price_to_units)]  # in money units from here on
Amount = Annotated[int, BeforeValidator(money.to_units)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Url = Annotated[
    str,
    matching(r"https?://([\w.-]+|\[[\da-f:]+])(:\d{1,5})?(/[^\s?#]*)?", "write it like https://host/path, with no key"),
]
Variable = Annotated[str, matching(r"[A-Z_][A-Z\d_]*", "name a variable that holds the key, in capitals, not the key")]


def endpoint_of(url: str) -> str:
    return url.rstrip("/").removesuffix("/chat/completions")


class Section(BaseModel):
    # A job uses few of the kinds, so each is compiled when it is first met.
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class WorkerSpec(Section):
    """What every kind has. A kind adds its own keys."""

    name: Name
    kind: str
    price: Price | None = None

    @property
    def identity(self) -> str:
        """What the answers depend on."""
        return "person" if self.kind in PEOPLE else self.kind


class Person(WorkerSpec):
    kind: Literal["person"]
    bidder: bool = False
    team: list[Name] = []

    @model_validator(mode="after")
    def _one_price(self) -> Self:
        if self.bidder == (self.price is not None):
            raise InputError("give either a price (it may be 0) or bidder = true")
        return self

    @property
    def identity(self) -> str:
        return "bidder" if self.bidder else "person"


class LabelStudio(WorkerSpec):
    kind: Literal["label-studio"]
    price: Price
    url: Url
    api_key_env: Variable
    user: str
    poll_seconds: Positive = 30


class Llm(WorkerSpec):
    name: Annotated[str, AfterValidator(tidy_name), matching(r"\w[^\0-\x1f]{0,127}", "write a short name")]
    kind: Literal["llm"]
    base_url: Url
    model: str
    input_price: Price | None = None
    output_price: Price | None = None
    api_key_env: Variable | None = None
    prompt: str | None = None
    options: dict[str, JsonValue] = {}
    max_tokens: int = Field(256, ge=1)
    concurrency: int = Field(8, ge=1, le=1024)
    timeout_seconds: Positive = 60
    retries: int = Field(5, ge=0)
    skip_tasks: list[str] = []
    moved_from: Url | None = None

    @model_validator(mode="after")
    def _one_price(self) -> Self:
        if not (self.price is not None) == (self.input_price is None) == (self.output_price is None):
            raise InputError("give either price, per answer, or both input_price and output_price, per million tokens")
        if taken := {"model", "messages", "max_tokens", "max_completion_tokens", "n", "stream"} & set(self.options):
            raise InputError(f"options cannot set {', '.join(sorted(taken))}")
        return self

    @property
    def identity(self) -> str:
        facts = json.dumps([self.prompt, self.options], sort_keys=True)
        return f"{self.model} {hashlib.sha256(facts.encode()).hexdigest()[:12]}"

    @property
    def endpoint(self) -> str:
        return endpoint_of(self.base_url)

    def cost(self, read: int, written: int) -> int:
        """Of so many tokens."""
        return -(-(read * (self.input_price or 0) + written * (self.output_price or 0)) // 10**6)


class Function(WorkerSpec):
    kind: Literal["function"]
    price: Price
    function: Annotated[str, matching(r"[\w.]+:[\w.]+", "write it like module:function")]
    batch_size: int = Field(100, ge=1)
    concurrency: int = Field(1, ge=1, le=1024)

    @property
    def identity(self) -> str:
        return self.function


class Python(WorkerSpec):
    """A `Worker` of a program, which only that program can call."""

    name: str
    kind: Literal["python"]
    bidder: bool = False

    @property
    def identity(self) -> str:
        return "bidder" if self.bidder else "python"


class Simulated(WorkerSpec):
    kind: Literal["simulated"]
    price: Price
    accuracy: float = Field(1, ge=0, le=1)
    truth: str = "truth"

    @property
    def identity(self) -> str:
        return f"{self.truth} {self.accuracy}"
