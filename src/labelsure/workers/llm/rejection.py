"""What an endpoint means by an error. Providers agree on few codes, so their words are read too."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from labelsure.workers.llm.connection import Response

_ABOUT_THE_TASK = re.compile(
    r"context[_ ](length|size|window|limit)|too[_ ]long|(input|prompt).{0,60}exceed|reduce the length|too many tokens"
    r"|content[_ ]?(filter|policy|management|exists risk)|invalid_prompt|flagged|moderation|usage polic|prohibited"
    r"|data_?inspection|inappropriate content|invalid[_ ]image|image_parse|unsupported image"
    r"|(download|fetch|load|decod|process|retriev)\w* (\w+ )?image|while downloading"
)
_NO_IMAGES = re.compile(r"not support (images\b|image input|vision|multimodal)|not a multimodal|image_url is only")
_NO_MONEY = re.compile(r"insufficient[_ ](quota|credits|balance|funds)|credit balance")
_QUOTA = re.compile(r"rate[_ ]?limit|per[_ -]?min|allocated quota|too many requests")
_BAD_KEY = re.compile(r"api[_ ]?key.{0,20}(invalid|not valid|expired)|(invalid|incorrect)[_ ]api[_ ]?key")
_WAIT = re.compile(r"(?:retrydelay\W+|(?:try again|retry) (?:in|after) )(?:(\d+)m(?=\d))?(\d+(?:\.\d+)?) ?(ms|milli|s)")
# What a server may refuse and we can do without, by the words that it would use.
_OPTIONAL = {
    "logprobs": re.compile(r"log.?prob"),
    "temperature": re.compile(r"temperature"),
    "max_tokens": re.compile(r"max_completion_tokens"),
    "response_format": re.compile(r"response_format|json_schema"),
}
_PASSING = (408, 409, 425, 429, 499)
_LONGEST_MESSAGE = 20_000


class Rejection:
    def __init__(self, response: Response, prompt: str, *, has_image: bool = False) -> None:
        self.status, self._headers, self._has_image = response.status, response.headers, has_image
        text = response.text
        for echo in (prompt, json.dumps(prompt)[1:-1]):  # a task's own words say nothing about the error
            text = text.replace(echo, "") if len(echo) > 20 else text
        self._words = text[:_LONGEST_MESSAGE].casefold()

    @property
    def about_task(self) -> bool:
        """The task is too long, is filtered, or has an image that cannot be had."""
        possible = self.status not in (401, 402, 429) and self.status <= 500
        return self.status == 413 or (possible and bool(_ABOUT_THE_TASK.search(self._words)))

    @property
    def out_of_money(self) -> bool:
        return self.status == 402 or bool(_NO_MONEY.search(self._words) and not self.over_quota)

    @property
    def over_quota(self) -> bool:
        """A limit that time will lift."""
        if self.status == 429 and not _NO_MONEY.search(self._words):
            return "request too large" not in self._words
        return self.status in (0, 400, 403, 429) and bool(_QUOTA.search(self._words) or (self.status and self.wait))

    @property
    def bad_key(self) -> bool:
        return self.status == 401 or (self.status < 500 and bool(_BAD_KEY.search(self._words)))

    @property
    def bad_settings(self) -> bool:
        """The address or the model is wrong."""
        if self.status in (404, 410):
            return not self._has_image or "model" in self._words  # else it may be the image that is gone
        return 300 <= self.status < 400 or self.status in (405, 407) or bool(_NO_IMAGES.search(self._words))

    @property
    def of_request(self) -> bool:
        """The same request would be rejected again."""
        return 400 <= self.status < 500 and self.status not in _PASSING

    @property
    def timed_out(self) -> bool:
        """A gateway gave up on the model, which may have finished its work."""
        return self.status in (504, 524)

    @property
    def parameters(self) -> list[str]:
        """The optional parameters that it names."""
        possible = self.status in (400, 403, 422, 500, 501)
        return [name for name, pattern in _OPTIONAL.items() if possible and pattern.search(self._words)]

    @property
    def wait(self) -> float:
        """The seconds that it asks for."""
        for name, unit in ("retry-after-ms", 0.001), ("x-ms-retry-after-ms", 0.001), ("retry-after", 1):
            if re.fullmatch(r"\d+(\.\d+)?", value := self._headers.get(name, "")):
                return float(value) * unit
        with suppress(ValueError, OverflowError):
            return max(0, float(parsedate_to_datetime(self._headers.get("retry-after", "")).timestamp() - time.time()))
        if asked := _WAIT.search(self._words):
            return 60 * float(asked[1] or 0) + float(asked[2]) * (1 if asked[3] == "s" else 0.001)
        return 0
