"""A program's workers, as the sections of campaign.toml that describe them."""

from typing import Any

from labelsure.errors import InputError
from labelsure.job import money
from labelsure.job.worker import Worker
from labelsure.live.config.settings import explaining
from labelsure.workers.specs import Llm


class LLM:
    """A model behind any OpenAI-compatible endpoint, as a worker or as the expert.

    Its keywords are the keys of an `llm` worker in campaign.toml.

    >>> LLM("small", model="small-1", base_url="http://127.0.0.1:8080/v1", input_price=0.15, output_price=0.60)
    LLM('small', model='small-1')
    """

    def __init__(self, name: str, **keys: Any) -> None:
        if "api_key" in keys:
            raise InputError("A key is never stored. Put it in an environment variable, and name that in api_key_env=.")
        keys = {key: value for key, value in keys.items() if value is not None}
        with explaining(f"LLM({name!r}) needs mending"):
            self.name = Llm.model_validate({"name": name, "kind": "llm"} | keys).name
        self.keys = keys

    def __repr__(self) -> str:
        return f"LLM({self.name!r}, model={self.keys['model']!r})"


def section_of(worker: Worker | LLM) -> dict[str, Any]:
    if isinstance(worker, LLM):
        return {"name": worker.name, "kind": "llm", **worker.keys}
    if not isinstance(worker, Worker):
        raise InputError(f"workers must be Worker or LLM objects, such as Worker('ana', price=0.05), not {worker!r}.")
    pay = {"price": as_number(worker.price, "A price")} if worker.bid is None else {"bidder": True}
    return {"name": worker.name, "kind": "person" if worker.slow else "python", **pay}


def as_number(amount: object, what: str) -> Any:
    """An amount of any numeric type, as TOML can hold it."""
    return None if amount is None else money.to_decimal(money.to_units(amount, what))
