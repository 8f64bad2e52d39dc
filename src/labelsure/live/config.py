"""campaign.toml, checked. docs/campaigns.md explains each key."""

import hashlib
import json
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from labelsure import money
from labelsure.errors import InputError
from labelsure.labels import Labels
from labelsure.live import question
from labelsure.live.folder import CONFIG, read_settings
from labelsure.target import Target


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip())


def check_name(name: str) -> str:
    """Return the name in its one form. Names become file names, and cells of payout files."""
    name = tidy_name(name)
    letters = "".join("a" if unicodedata.category(sign).startswith("M") else sign for sign in name)  # \w lacks marks
    if not re.fullmatch(r"\w([\w .@'-]{0,62}\w)?", letters):
        raise InputError(
            f"{name!r} cannot be a name. Use up to 64 letters and digits, with spaces or . @ ' _ - between them."
        )
    return name


def check_address(address: str) -> str:
    if not re.fullmatch(r"\w[\w.+@'-]{0,253}|\+\d{5,20}", address):
        raise InputError(f"{address!r} cannot be paid. Give an email address, a phone number or a participant's id.")
    return address


def _matching(pattern: str, rule: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InputError(rule)  # never the text itself, which may be a key in the wrong place
        return text

    return AfterValidator(check)


Name = Annotated[str, AfterValidator(check_name)]
Price = Annotated[int, BeforeValidator(money.price_to_units)]  # in money units from here on
Amount = Annotated[int, BeforeValidator(money.to_units)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Url = Annotated[
    str,
    _matching(
        r"https?://([\w.-]+|\[[\da-f:]+])(:\d{1,5})?(/[^\s?#]*)?", "write it like https://host/path, with no key"
    ),
]
Variable = Annotated[str, _matching(r"[A-Z_][A-Z\d_]*", "name a variable that holds the key, in capitals, not the key")]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class _Worker(_Section):
    name: Name

    @property
    def identity(self) -> str:
        """What the answers depend on."""
        return "person"


class Person(_Worker):
    kind: Literal["person"]
    price: Price | None = None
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


class LabelStudio(_Worker):
    kind: Literal["label-studio"]
    price: Price
    url: Url
    api_key_env: Variable
    user: str
    poll_seconds: Positive = 30


class Llm(_Worker):
    kind: Literal["llm"]
    base_url: Url
    model: str
    price: Price | None = None
    input_price: Price | None = None
    output_price: Price | None = None
    api_key_env: Variable | None = None
    prompt: str | None = None
    options: dict[str, JsonValue] = {}
    max_tokens: int = Field(256, ge=1)
    concurrency: int = Field(8, ge=1, le=1024)
    timeout_seconds: Positive = 60
    retries: int = Field(5, ge=0)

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


class Function(_Worker):
    kind: Literal["function"]
    price: Price
    function: Annotated[str, _matching(r"[\w.]+:[\w.]+", "write it like module:function")]
    batch_size: int = Field(100, ge=1)
    concurrency: int = Field(1, ge=1, le=1024)

    @property
    def identity(self) -> str:
        return self.function


class Simulated(_Worker):
    kind: Literal["simulated"]
    price: Price
    accuracy: float = Field(1, ge=0, le=1)
    truth: str = "truth"

    @property
    def identity(self) -> str:
        return f"{self.truth} {self.accuracy}"


Spec = Annotated[Person | LabelStudio | Llm | Function | Simulated, Field(discriminator="kind")]


class HeldFile(_Section):
    file: str
    worker: str | None = None
    expert: bool = False


class Config(_Section):
    tasks: str
    labels: list[str]
    question: str
    image: str | None = None
    max_error: float | str = 0.05
    confidence: float | str = 0.95
    budget: Amount | None = None
    policy: str = "adaptive"
    database: str | None = None
    expire_hours: Positive = 72
    idle_minutes: Positive = 2
    ceiling: Price | None = None
    wage_floor: Price = 0
    currency: Annotated[str, _matching(r"[A-Z]{3}", "write a three-letter code, such as USD")] = "USD"
    pay_to: dict[Name, Annotated[str, AfterValidator(check_address)]] = {}
    expert: Spec
    workers: list[Spec] = []
    held: list[HeldFile] = []

    @classmethod
    def read(cls, folder: Path) -> "Config":
        settings = read_settings(folder)
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            problems = "".join(f"\n  {_explain(problem)}" for problem in error.errors())
            raise InputError(f"{folder / CONFIG} needs mending:{problems}") from None

    @property
    def target(self) -> Target:
        return Target.of(self.max_error, self.confidence)

    @property
    def columns(self) -> list[str]:
        """The columns that workers and the expert may see."""
        return list(dict.fromkeys([*question.columns(self.question), *([self.image] if self.image else [])]))

    @property
    def team(self) -> list[str]:
        return self.expert.team if isinstance(self.expert, Person) and self.expert.team else [self.expert.name]

    @property
    def specs(self) -> list[Spec]:
        return [self.expert, *self.workers]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        Labels(self.labels)
        Target.of(self.max_error, self.confidence)
        if not self.columns:
            raise InputError("question names no column, so every task would look alike. Add one in braces, like {text}")
        if "label" in map(str.casefold, self.columns):
            raise InputError("question shows the column 'label', which is where answers go. Rename that column")
        names = [name.casefold() for name in (*{self.expert.name, *self.team}, *(spec.name for spec in self.workers))]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise InputError(f"the name {min(repeated)!r} is used twice. Give everyone a name of their own")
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


def _explain(problem: Any) -> str:
    kinds = 'kind = "person", "llm", "function", "label-studio" or "simulated"'
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else part for part in problem["loc"])
    message = {
        "extra_forbidden": "no such key here. Check its spelling, and that general keys come before any [section]",
        "missing": "this key is required",
        "union_tag_not_found": f"add {kinds}",
        "union_tag_invalid": f"no such kind. Write {kinds}",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{place}: {message}" if place else message
