"""The two ways in which a request travels: http.client, and in the page XMLHttpRequest."""

import importlib
import os
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from http.client import HTTPConnection

IN_THE_PAGE = sys.platform == "emscripten"
CONNECT_SECONDS = 10
# The server closes a connection that has been idle for 5 s. A request must not meet that.
REUSE_SECONDS = 2

Body = bytes | Path | None


class Reply(NamedTuple):
    status: int
    body: bytes


class Transport(Protocol):
    def send(self, method: str, path: str, headers: Mapping[str, str], body: Body) -> Reply:
        """`path` is relative to the server's address. Raises ConnectionError."""


def transport_to(url: str) -> Transport:
    return XhrTransport(url) if IN_THE_PAGE else HttpTransport(url)


class HttpTransport:
    """Each request has a connection to itself, so threads and interrupts cannot mix them up."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._idle: list[tuple[HTTPConnection, float, int]] = []

    def send(self, method: str, path: str, headers: Mapping[str, str], body: Body) -> Reply:
        from http.client import HTTPException

        began = time.monotonic()
        with ExitStack() as files, ExitStack() as unless_done:
            content = files.enter_context(body.open("rb")) if isinstance(body, Path) else body
            if isinstance(body, Path) and body.is_file():
                headers = {**headers, "Content-Length": str(body.stat().st_size)}
            try:
                connection = self._reuse(began) or self.connect()
                unless_done.callback(connection.close)
                with suppress(BrokenPipeError, ConnectionResetError):  # It may have refused early.
                    connection.request(method, self._url.path + path, content, dict(headers))
                response = connection.getresponse()
                reply = Reply(response.status, response.read())
            except (OSError, HTTPException) as error:
                raise ConnectionError(getattr(error, "strerror", None) or repr(error)) from None
            if reply.status < 400 and not response.will_close:
                unless_done.pop_all()
                self._idle.append((connection, began, os.getpid()))
        return reply

    def connect(self) -> "HTTPConnection":
        from http.client import HTTPConnection, HTTPSConnection  # Pyodide has no use for them.

        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        connection = kind(self._url.hostname or "", self._url.port, timeout=CONNECT_SECONDS)
        connection.connect()
        connection.sock.settimeout(None)  # gdb may hold a call for as long as it likes.
        return connection

    def __del__(self) -> None:
        for connection, _, _ in self._idle:
            connection.close()

    def _reuse(self, now: float) -> "HTTPConnection | None":
        with suppress(IndexError):
            while True:
                connection, last_used, process = self._idle.pop()
                if now - last_used < REUSE_SECONDS and process == os.getpid():
                    return connection
                connection.close()
        return None


class XhrTransport:
    """Synchronous, which a worker may be. The browser adds the cookie."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._js = importlib.import_module("js")
        self._ffi = importlib.import_module("pyodide.ffi")

    def send(self, method: str, path: str, headers: Mapping[str, str], body: Body) -> Reply:
        content = body.read_bytes() if isinstance(body, Path) else body
        request = self._js.XMLHttpRequest.new()
        try:
            request.open(method, self._url + path, False)
            request.responseType = "arraybuffer"
            for name, value in headers.items():
                request.setRequestHeader(name, value)
            request.send(self._ffi.to_js(content))
        except self._ffi.JsException as error:
            raise ConnectionError(error.name) from None
        return Reply(request.status, request.response.to_bytes())
