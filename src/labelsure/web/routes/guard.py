"""What every request passes: no posts from other sites, a rate for each key, and security headers on each reply."""

import time

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 64 * 1024
_RATE, _BURST = 50, 200  # requests a second, and at once

_HEADERS = [
    (
        b"content-security-policy",  # inline styles are for the plots, and other hosts for tasks' own images
        b"default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: http: https:; "
        b"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, url: str | None) -> None:
        self._app, self._url = app, url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        if self._url == f"https://{headers.get('host')}":  # behind the proxy's TLS, cookies and redirects use https
            scope["scheme"] = "https"
        refused = scope["method"] == "POST" and self._from_elsewhere(headers)
        app = PlainTextResponse("This form came from another site. Use your own link.", 403) if refused else self._app
        await app(scope, receive, send_with_headers)

    def _from_elsewhere(self, headers: Headers) -> bool:
        """Browsers name the origin of every post. Programs name none, and have no cookie to be misused."""
        origin = headers.get("origin")
        return origin not in (None, self._url, *(f"{scheme}://{headers.get('host')}" for scheme in ("http", "https")))


class RateLimiter:
    """A leaky bucket for each key. All wrong keys share one, so they can neither fill memory nor crowd others out."""

    def __init__(self) -> None:
        self._digest_to_empty_at: dict[str | None, float] = {}

    def count(self, digest: str | None) -> None:
        now = time.monotonic()
        empty_at = max(now, self._digest_to_empty_at.get(digest, 0)) + 1 / _RATE
        if empty_at > now + _BURST / _RATE:
            raise HTTPException(429, "Too many requests. Wait a second, then try again.", {"Retry-After": "1"})
        self._digest_to_empty_at[digest] = empty_at
