"""Serves a campaign and drives it, until it is stopped."""

import gc
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

import uvicorn

from labelsure.errors import InputError
from labelsure.live.campaign import LiveCampaign
from labelsure.live.config.folder import LINK
from labelsure.live.runner.runner import Runner
from labelsure.live.state.status import Status
from labelsure.live.storage.base import SERVER_LOCK
from labelsure.web.app import make_app
from labelsure.web.forms import new_nonce
from labelsure.web.routes.context import AppContext
from labelsure.web.services.keys import REQUESTER
from labelsure.web.services.rebalancing import Rebalancer
from labelsure.web.services.working import check_images

_SECONDS_BETWEEN_CHECKS = 0.25


class Server:
    def __init__(self, context: AppContext, listener: socket.socket, report: Callable[[str], None]) -> None:
        self._context, self._listener, self._report = context, listener, report
        self._runner = Runner(context.campaign, report)
        self._rebalancer = Rebalancer(context.campaign, context.keys, context.working)
        self._stopping = threading.Event()
        self._http = uvicorn.Server(
            uvicorn.Config(
                make_app(context, report),
                access_log=False,  # an open invitation's key is in its path
                log_level="warning",
                lifespan="off",
                ws="none",
                server_header=False,
                timeout_graceful_shutdown=5,
            )
        )

    @classmethod
    @contextmanager
    def start(
        cls, campaign: LiveCampaign, host: str, port: int, url: str | None, report: Callable[[str], None]
    ) -> Iterator[Self]:
        """Listen, but buy nothing yet."""
        check_images(campaign)
        with campaign.storage.lock(SERVER_LOCK) as taken:
            if not taken:  # a server caches the keys, so a second server would miss a revocation
                raise InputError(f"The campaign in {campaign.folder} is being served already. Stop that server first.")
            with _listen(host, port) as listener:
                context = AppContext(campaign, url and _origin(url))
                campaign.expect_invitees()
                yield cls(context, listener, report)

    @property
    def address(self) -> str:
        host, port = self._listener.getsockname()[:2]
        return f"http://{f'[{host}]' if ':' in host else host}:{port}"

    def write_link(self, *, renew: bool) -> Path | None:
        """Make the requester's link, unless there is one. It goes to a private file, since output is often logged."""
        keys, path, key = self._context.keys, self._context.campaign.folder / LINK, new_nonce()
        if REQUESTER in keys.holders and not renew:
            return None
        try:
            path.unlink(missing_ok=True)
            path.touch(0o600, exist_ok=False)
            path.write_text(f"{self._context.url or self.address}/#{key}\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Make its folder writable.") from None
        keys.replace_requester(key)
        return path

    def run(self, watch: Callable[[Status], None]) -> None:
        """The pages stay up once the job is done. A failure of any part stops the rest, and is raised."""
        gc.freeze()  # or each full collection of the libraries' objects holds up every answer
        with ThreadPoolExecutor(2) as threads:
            parts = [threads.submit(self._http.run, [self._listener]), threads.submit(self._keep_balanced)]
            for part in parts:
                part.add_done_callback(lambda part: self.stop())
            try:
                self._runner.run(wait=True, watch=watch)
                self._stay_up()
            finally:
                self.stop()
        for part in parts:
            part.result()

    def stop(self) -> None:
        self._http.should_exit = True
        self._runner.stop()
        self._stopping.set()

    def _stay_up(self) -> None:
        """People are still to be paid, so follow campaign.toml, and what other commands record."""
        campaign = self._context.campaign
        while not self._stopping.wait(_SECONDS_BETWEEN_CHECKS):
            try:
                campaign.reload()
            except InputError as error:
                self._report(str(error))
            campaign.advance()

    def _keep_balanced(self) -> None:
        while not self._stopping.wait(_SECONDS_BETWEEN_CHECKS):
            self._rebalancer.rebalance()


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms behind its head
    return listener


def _origin(url: str) -> str:
    parts = urlsplit(url.lower())
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.path.strip("/"):
        raise InputError(f"--url must look like https://label.example.org, with no path, not {url!r}.")
    return f"{parts.scheme}://{parts.netloc}"
