"""A scripted OpenAI-compatible server on loopback."""

import json
import math
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import GeneratorType
from typing import NamedTuple

KEY = "sk-not-a-real-key"


class Response(NamedTuple):
    body: object  # None drops the connection; a generator yields raw bytes, with the status line and headers
    status: int = 200
    headers: tuple = ()


def completion(content, *, usage=None, **choice):
    body = {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop", **choice}]}
    return Response(body | ({"usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]}} if usage else {}))


def labelled(label, **more):
    return completion(json.dumps({"label": label}), **more)


def token(text, chance=1, **others):
    options = [{"token": other, "logprob": math.log(share)} for other, share in others.items()]
    return {"token": text, "logprob": math.log(chance), "top_logprobs": options}


def number_in(request):
    """The number of the task that a chat request is about."""
    return int(re.search(r"message (\d+)", str(request["messages"][-1]["content"]))[1])


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""


@contextmanager
def serving(respond):
    """Yield the address of a server that replies with `respond(handler, JSON body)`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle_call(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = respond(self, json.loads(sent or "null"))
            if response.body is None or isinstance(response.body, GeneratorType):
                self.close_connection = True
                for piece in response.body or ():
                    self.wfile.write(piece)
                return
            data = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
            with suppress(OSError):
                self.send_response(response.status)
                for name, value in (*response.headers, ("Content-Length", len(data))):
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = handle_call  # noqa: N815 - the names that http.server looks for

        def log_message(self, *arguments):
            pass

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
