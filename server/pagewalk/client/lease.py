"""Holds a lease outside the page, so that a server deletes the machines of a script that is killed.

A lease is a WebSocket. The standard library has no client for those, and little of one is needed.
"""

import base64
import json
import os
import socket
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from http.client import parse_headers
from urllib.parse import urlsplit

from pagewalk.client.transport import CONNECT_SECONDS, HttpTransport

TEXT, CLOSE, PING, PONG = 0x1, 0x8, 0x9, 0xA
FINAL = MASKED = 0x80
LONGER_LENGTHS = {126: 2, 127: 8}

_held: "weakref.WeakSet[Lease]" = weakref.WeakSet()


class Lease:
    """Raises ConnectionError if the server, or a proxy before it, grants none."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self.has_ended = False
        self._socket: socket.socket = HttpTransport(url).connect().sock
        # Unbuffered, since a buffer has a lock that a forked process could never take.
        self._stream = self._socket.makefile("rb", buffering=0)
        try:
            self._socket.settimeout(CONNECT_SECONDS)
            self._shake_hands(url, headers)
            self.id: str = json.loads(self._next_message())["lease"]
            self._socket.settimeout(None)
        except BaseException:
            self._let_go()
            raise
        _held.add(self)
        threading.Thread(target=self._hold, name="pagewalk lease", daemon=True).start()

    def end(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _shake_hands(self, url: str, headers: Mapping[str, str]) -> None:
        address = urlsplit(url)
        fields = {
            "Host": address.netloc,
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
            **headers,
        }
        lines = [f"GET {address.path}api/lease HTTP/1.1", *map(": ".join, fields.items())]
        self._socket.sendall("\r\n".join([*lines, "", ""]).encode())
        if self._stream.readline(200).split()[1:2] != [b"101"]:
            raise ConnectionError("no WebSocket")
        parse_headers(self._stream)

    def _hold(self) -> None:
        with suppress(OSError):
            while True:
                self._next_message()
        self._let_go()

    def _next_message(self) -> bytes:
        while True:
            first, length = self._read(2)
            if length in LONGER_LENGTHS:
                length = int.from_bytes(self._read(LONGER_LENGTHS[length]))
            kind, payload = first & 0xF, self._read(length)
            if kind == TEXT:
                return payload
            if kind == CLOSE:
                raise ConnectionError("closed")
            if kind == PING:
                mask = os.urandom(4)
                echo = bytes(byte ^ mask[at % 4] for at, byte in enumerate(payload))
                self._socket.sendall(bytes([FINAL | PONG, MASKED | length]) + mask + echo)

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (piece := self._stream.read(size - len(data))):
                raise ConnectionError("closed")
            data += piece
        return data

    def _let_go(self) -> None:
        self.has_ended = True
        self._stream.close()
        self._socket.close()


def _leave_to_the_parent() -> None:
    """A forked process must not keep its parent's machines alive."""
    for lease in list(_held):
        lease._let_go()


os.register_at_fork(after_in_child=_leave_to_the_parent)
