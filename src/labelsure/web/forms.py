"""What people and programs send. A page's form and its API call share one model."""

import secrets
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from labelsure.job.money import MAX_PRICE
from labelsure.job.names import tidy_name

Price = Annotated[Decimal, Field(ge=0, le=MAX_PRICE, description="For one answer, in the campaign's currency.")]
Name = Annotated[str, AfterValidator(tidy_name)]
Count = Annotated[int, Field(ge=1, le=1_000_000)]


def new_nonce() -> str:
    return secrets.token_urlsafe(24)


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid")


class KeyRequest(_Form):
    """A request that makes a key."""

    model_config = ConfigDict(str_strip_whitespace=True)

    nonce: str = Field(
        default_factory=new_nonce,
        min_length=22,
        description="Secret random text. The same request with the same nonce gets the same key, and counts once.",
    )


class Link(KeyRequest):
    name: Name


class Invite(Link):
    price: Price | None = Field(None, description="Without a price, the person bids.")
    pay_to: str | None = Field(None, description="An email address, a phone number or a participant's id.")


class OpenInvitation(KeyRequest):
    price: Price
    places: Count
    answers_each: Count
    completion_code: str | None = Field(None, pattern=r"^[A-Za-z0-9_-]{1,64}$")


class Join(KeyRequest):
    participant: Name = Field(description="A Prolific id or an email address, to which pay goes.")


class Revoke(_Form):
    name: Name


class Address(_Form):
    name: Name
    pay_to: Annotated[str, StringConstraints(strip_whitespace=True)]


class AllowExpert(_Form):
    tasks: int | None = Field(None, description="The `expert_wanted` that you saw. A larger total is refused.")


class Close(_Form):
    number: int


class Pause(_Form):
    paused: bool


class Pay(_Form):
    number: int = Field(description="That of the payout which is due. One that is recorded is not recorded again.")
    total: Decimal | None = Field(None, description="The total that you saw. Later answers go in the next payout.")


class Bid(_Form):
    amount: Price


class Submission(_Form):
    task: int
    label: str | None = Field(description="null is a skip.")
    grace: bool = Field(False, description="If it is your last of the round, leave a few seconds in which to undo it.")
