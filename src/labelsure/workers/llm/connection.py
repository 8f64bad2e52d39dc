"""An HTTP connection on which each call has one deadline and a size limit."""

import socket
import ssl
import threading
import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import httpx

_SECONDS_OF_WORK = 5  # a connection that closes sooner, with no reply, was stale or was turned away
_ANY_HEADER = 32 + zlib.MAX_WBITS  # gzip or zlib


class Response(NamedTuple):
    status: int  # 0 if the server hung up
    headers: httpx.Headers
    text: str


class NotConnectedError(Exception):
    """The request was never sent."""


class LostError(Exception):
    """The server may have done the work, but its reply did not come whole."""


class Connection:
    """For one call at a time. The client's own time-outs are for each read, so a trickle would never meet them."""

    def __init__(self, headers: dict[str, str], tls: ssl.SSLContext, seconds: float, most_bytes: int) -> None:
        self._client = httpx.Client(headers={"Accept-Encoding": "gzip", **headers}, timeout=seconds, verify=tls)
        self._seconds, self._most_bytes = seconds, most_bytes
        self._socket: socket.socket | None = None
        self._sent = self._late = self._watched = False
        self._deadline: float | None = None  # of the call under way
        self._lock, self._closed = threading.Lock(), threading.Event()

    def post(self, url: str, body: object) -> Response:
        status, began = 0, time.monotonic()
        with self._lock:
            self._sent, self._late, self._deadline = False, False, began + self._seconds
            if not self._watched:
                self._watched = True
                threading.Thread(target=self._watch, daemon=True).start()
        try:
            with self._client.stream("POST", url, json=body, extensions={"trace": self._trace}) as response:
                status = response.status_code
                text = self._read(response)
            if self._late:  # a reply of no stated length seems to end where it was cut
                raise httpx.ReadTimeout("timed out")
            return Response(status, response.headers, text)
        except (httpx.RequestError, zlib.error) as error:
            cause = f"{type(error).__name__}: {error}"
            if not self._sent:
                raise NotConnectedError(cause) from None
            if status > 200:
                return Response(status, response.headers, cause)
            if self._late or isinstance(error, httpx.TimeoutException):
                raise LostError(f"no whole reply came within {self._seconds:g} seconds") from None
            if status or time.monotonic() > began + _SECONDS_OF_WORK:
                raise LostError(f"the reply broke off with {type(error).__name__}") from None
            return Response(0, httpx.Headers(), cause)
        finally:
            self._deadline = None

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def _read(self, response: httpx.Response) -> str:
        # Unpacked here, since the client would unpack each piece whole, however large that makes it.
        packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "deflate")
        unpacker, data, received = zlib.decompressobj(_ANY_HEADER), bytearray(), 0
        for piece in response.iter_raw():
            received += len(piece)
            data += unpacker.decompress(piece, self._most_bytes + 1 - len(data)) if packed else piece
            if max(received, len(data)) > self._most_bytes:
                if response.status_code == 200:
                    raise LostError(f"the reply is larger than {self._most_bytes >> 20} MB")
                break
        return data.decode("utf-8-sig", "replace")

    def _trace(self, event: str, facts: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = facts["return_value"].get_extra_info("socket")
            if self._late:
                self._expire()
        elif event.endswith("send_request_body.started") and not self._late:
            self._sent = facts["request"].method == b"POST"  # and not a proxy's CONNECT

    def _watch(self) -> None:
        """One thread serves call after call, since starting one for each would slow them down."""
        left = 0.0
        while not self._closed.wait(left):
            with self._lock:
                if (deadline := self._deadline) is None or (left := deadline - time.monotonic()) <= 0:
                    if deadline:
                        self._expire()
                    self._watched = False
                    return

    def _expire(self) -> None:
        self._late = True
        if self._socket:
            with suppress(OSError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)  # below TLS, which another thread is using
