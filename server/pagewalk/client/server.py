"""A pagewalk server as a script sees it, and which one new machines go to."""

import json
import os
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from pagewalk.client.errors import CompileError, ServerError
from pagewalk.client.transport import IN_THE_PAGE, Body, transport_to
from pagewalk.errors import InputError

if TYPE_CHECKING:
    from pagewalk.client.lease import Lease
    from pagewalk.client.private import PrivateServer

USUAL_ADDRESS = "http://127.0.0.1:8421/"
TOKEN_VARIABLE = "PAGEWALK_TOKEN"
LEASE_HEADER = "Pagewalk-Lease"


class Server:
    """A running server. As a context manager, it is the one for new machines within the block."""

    url: str
    """The page's address, without the token."""

    def __init__(self, url: str, token: str | None = None, *, lease: str | None = None) -> None:
        address = url.strip()
        try:
            parts = urlsplit(address if "://" in address else f"http://{address}")
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or not address.isprintable() or " " in address:
            raise InputError("That is no server's address. Give the one that it printed.")
        folder = parts.path.removesuffix("index.html").rstrip("/")
        self.url = f"{parts.scheme}://{parts.netloc}{folder}/"
        self._token = (token or parse_qs(parts.query).get("token", [""])[0]).strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError("A token has only ASCII characters. Copy it again.")
        self._given_lease = lease
        self._own_lease: Lease | None = None
        self._needs_lease = not (lease or IN_THE_PAGE)
        self._leasing = threading.Lock()
        self._transport = transport_to(self.url)
        self._previous: Server | None = None

    def __repr__(self) -> str:
        return f"<pagewalk.Server {self.url}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if _choice.connected is self:
            _choice.connected = self._previous

    def request(self, method: str, path: str, body: Any = None, **query: object) -> Any:
        """Asks any route of docs/http.md, such as `request("GET", "api/examples")`."""
        content = None if body is None else json.dumps(body, default=_plain).encode()
        return json.loads(self._send(method, path, content, query))

    def machines(self) -> list[str]:
        """The ids of all its machines, oldest first. `Machine.attach` takes one."""
        return [status["id"] for status in self.request("GET", "api/machines")]

    def examples(self) -> list[str]:
        """The names of the scenarios and logs that come with pagewalk."""
        return [example["name"] for example in self.request("GET", "api/examples")]

    def _upload(self, path: str, content: Body, **query: object) -> Any:
        return json.loads(self._send("POST", path, content, query))

    def _link(self, place: str) -> str:
        token = f"?token={quote(self._token, safe='')}" if self._token else ""
        return f"{self.url}{token}#{place}"

    def _send(self, method: str, path: str, content: Body, query: Mapping[str, object]) -> bytes:
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        if method == "POST" and (lease := self._lease(headers)):
            headers[LEASE_HEADER] = lease
        given = urlencode({key: value for key, value in query.items() if value is not None})
        target = path.lstrip("/") + (f"?{given}" if given else "")
        try:
            status, body = self._transport.send(method, target, headers, content)
        except ConnectionError as error:
            raise ServerError(
                f"The server at {self.url} does not answer ({error}). See whether it still runs."
            ) from None
        if status >= 300:
            raise self._refusal(status, body)
        return body

    def _lease(self, headers: Mapping[str, str]) -> str | None:
        """Without one, machines are still deleted when the script ends in any orderly way."""
        if not self._needs_lease:
            return self._given_lease
        from pagewalk.client.lease import Lease

        with self._leasing:
            if self._own_lease is None or self._own_lease.has_ended:
                self._own_lease = None
                with suppress(OSError):
                    self._own_lease = Lease(self.url, headers)
                    weakref.finalize(self, self._own_lease.end)
            return self._own_lease.id if self._own_lease else None

    def _refusal(self, status: int, body: bytes) -> Exception:
        try:
            refusal = json.loads(body)
            message = refusal["message"]
        except (ValueError, LookupError, TypeError):
            return ServerError(f"{self.url} answered {status}, and not as pagewalk does.", status)
        if "output" in refusal:
            return CompileError(refusal["output"] or message, refusal.get("diagnostics"))
        if status in (400, 413):
            return InputError(message, line=refusal.get("line"), column=refusal.get("column"))
        return ServerError(message, status)


def _plain(value: Any) -> object:
    """What JSON lacks: NumPy's numbers, sets and ranges."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    raise TypeError(f"Give a number, a text or a list, not {value!r}.")


class _Choice:
    """The server that was connected to, or else one of this process's own."""

    def __init__(self) -> None:
        self.connected: Server | None = None
        self._private: tuple[PrivateServer, Server] | None = None
        self._starting = threading.Lock()

    def server(self) -> Server:
        if self.connected:
            return self.connected
        from pagewalk.client.private import PrivateServer

        with self._starting:
            if self._private is None or self._private[0].has_ended:
                child = PrivateServer()
                self._private = child, Server(child.url)
                self._private[1]._needs_lease = False  # The whole server ends with this process.
            return self._private[1]


_choice = _Choice()


def default_server() -> Server:
    return _choice.server()


def use(server: Server) -> Server:
    server._previous, _choice.connected = _choice.connected, server
    return server


def connect(url: str = USUAL_ADDRESS, token: str | None = None) -> Server:
    """Makes new machines go to a running server. Give the address that it printed.

    The token comes from `token`, the address, or the variable PAGEWALK_TOKEN. A script in the page
    stays with the page's server.
    """
    if IN_THE_PAGE:
        return default_server()
    server = Server(url, token or (None if "token=" in url else os.environ.get(TOKEN_VARIABLE)))
    try:
        server.request("GET", "api/examples")
    except ValueError:
        raise ServerError(f"{server.url} is not a pagewalk server. Check the address.") from None
    except ServerError as error:
        if error.status != 401:
            raise
        raise ServerError(
            "The token is missing or wrong. Give the whole address that `pagewalk serve` printed, "
            f"or set {TOKEN_VARIABLE}.",
            error.status,
        ) from None
    return use(server)
