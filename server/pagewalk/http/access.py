"""Who may ask: the Host, Origin and token checks that stand before every route and socket.

docs/security.md explains the threat that each one meets.
"""

import hashlib
import hmac
import ipaddress
import logging
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pagewalk.http.page import sign_in_page
from pagewalk.http.refusals import refusal

logger = logging.getLogger(__name__)

PUBLIC_PATHS = frozenset({"/api/health"})
TICKET_SECONDS = 120
COOKIE_SECONDS = 30 * 24 * 3600
GDB_KEY_COOKIE = "pagewalk-gdb-key"
GDB_KEY_COOKIE_SECONDS = 60
POLICY_VIOLATION = 1008


def _equal(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _is_loopback(host: str) -> bool:
    """A name or an address, with or without a port."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    return False


@dataclass
class Access:
    """A server's secrets, and the names under which it agrees to be reached."""

    token: str = field(repr=False)
    hosts: frozenset[str] = frozenset()
    any_address: bool = False
    any_name: bool = False  # No browser reaches a Unix socket, so its proxy has judged the name.
    _ticket: str = field(default="", repr=False)
    _ticket_expiry: float = 0

    @property
    def cookie(self) -> str:
        return hmac.new(self.token.encode(), b"cookie", hashlib.sha256).hexdigest()

    @property
    def gdb_key(self) -> str:
        """The page keeps it in its own storage. The cookie goes to every port of the host."""
        return hmac.new(self.token.encode(), b"gdb", hashlib.sha256).hexdigest()

    @property
    def has_outside_name(self) -> bool:
        """Whether a proxy may bring in other computers, although the server is on loopback."""
        return self.any_name or not all(_is_loopback(host) for host in self.hosts)

    def has_token(self, connection: HTTPConnection) -> bool:
        scheme, _, given = connection.headers.get("authorization", "").partition(" ")
        in_header = given if scheme.lower() in ("bearer", "token") else ""
        in_query = connection.query_params.get("token", "")
        return any(_equal(each.strip(), self.token) for each in (in_header, in_query))

    def may_open_gdb(self, connection: HTTPConnection) -> bool:
        key = connection.query_params.get("key", "")
        return self.has_token(connection) or _equal(key, self.gdb_key)

    def issue_ticket(self) -> str:
        """A stand-in for the token that works once, for a browser's public command line."""
        self._ticket = secrets.token_hex(24)
        self._ticket_expiry = time.monotonic() + TICKET_SECONDS
        return self._ticket

    def redeem_ticket(self, ticket: str) -> bool:
        valid = time.monotonic() < self._ticket_expiry and _equal(ticket, self._ticket)
        if valid:
            self._ticket_expiry = 0
        return valid

    def allows_host(self, host: str) -> bool:
        try:
            parts = urlsplit(f"//{host}")
            name = parts.hostname or ""
            if parts.netloc != host or "@" in host:
                return False
            if self.any_name or name == "localhost" or {name, host.lower()} & self.hosts:
                return True
            return ipaddress.ip_address(name).is_loopback or self.any_address
        except ValueError:
            return False

    def allows_origin(self, origin: str, host: str) -> bool:
        scheme, _, site = origin.lower().partition("://")
        return scheme in ("http", "https") and (site == host.lower() or site in self.hosts)


class Guard:
    """Middleware that turns away whatever it has no reason to let in."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] != "lifespan":
            connection = HTTPConnection(scope)
            answer = self._check_sender(connection) or self._check_identity(connection)
        if answer and scope["type"] == "websocket":
            answer = WebSocketClose(POLICY_VIOLATION)
        await (answer or self._app)(scope, receive, send)

    def _check_sender(self, connection: HTTPConnection) -> Response | None:
        host = connection.headers.get("host", "")
        origin = connection.headers.get("origin")
        if not self._access.allows_host(host):
            message = (
                f"The Host {host[:100]!r} is not a name of this server. "
                "Use localhost, or start the server with --allow-host for that name."
            )
        elif origin is not None and not self._access.allows_origin(origin, host):
            message = (
                f"A page from {origin[:100]!r} may not use the server at {host[:100]!r}. "
                "Open pagewalk's own page, or name your proxy with --allow-host."
            )
        else:
            return None
        logger.warning("Refused: %s", message)
        return refusal(403, message)

    def _check_identity(self, connection: HTTPConnection) -> Response | None:
        scope, query = connection.scope, connection.query_params
        if scope["path"] in PUBLIC_PATHS:
            return None
        opens_page = scope["path"] == "/" and scope.get("method") in ("GET", "HEAD")
        has_token = self._access.has_token(connection)
        known = has_token or _equal(
            connection.cookies.get(_cookie_name(connection), ""), self._access.cookie
        )
        has_secret = "token" in query or "ticket" in query
        if opens_page and has_secret:
            is_owner = self._access.redeem_ticket(query.get("ticket", "")) or has_token
            if is_owner or known:
                return self._sign_in(connection, with_gdb_key=is_owner)
        if known:
            return None
        if opens_page:
            return sign_in_page(after_wrong_token=has_secret)
        response = refusal(
            401,
            "The token is missing or wrong. Open the address that `pagewalk serve` printed, "
            "or send its token as `Authorization: Bearer TOKEN`.",
        )
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    def _sign_in(self, connection: HTTPConnection, *, with_gdb_key: bool) -> Response:
        query = connection.query_params.multi_items()
        rest = urlencode([pair for pair in query if pair[0] not in ("token", "ticket")])
        response = RedirectResponse(f"./?{rest}" if rest else "./", status_code=303)
        secure = connection.headers.get("x-forwarded-proto") == "https"
        # With no path, the browser scopes the cookie to whatever prefix it sees.
        response.set_cookie(
            _cookie_name(connection),
            self._access.cookie,
            max_age=COOKIE_SECONDS,
            path=None,
            httponly=True,
            samesite="lax",
            secure=secure,
        )
        if with_gdb_key:  # The page deletes this cookie as soon as it has read it.
            key, seconds = self._access.gdb_key, GDB_KEY_COOKIE_SECONDS
            response.set_cookie(GDB_KEY_COOKIE, key, max_age=seconds, path=None, secure=secure)
        return response


def _cookie_name(connection: HTTPConnection) -> str:
    """Browsers share cookies between ports, so each server's has a name of its own."""
    port = connection.headers["host"].rpartition(":")[2]
    return f"pagewalk-{port}" if port.isascii() and port.isdigit() else "pagewalk"
