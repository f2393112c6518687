"""Lines of the call language: one at a time, many in a request, or overlapping."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pagewalk.client.call import Call
from pagewalk.client.remote import Remote
from pagewalk.errors import InputError

BATCH_BYTES = 60_000  # The server takes bodies of 64 KiB.
_NO_CALL = re.compile(r"\ufeff?\s*(#.*|//.*|/\*((?!\*/).)*\*/\s*)?")

Lines = str | Iterable[str | tuple[int, str]]


class LineCalls:
    _remote: Remote

    def call(self, line: str, core: int = 0) -> int:
        """Runs a line such as "a = malloc(100)", and gives its value. Raises CallError."""
        return self.submit(line, core).result()

    def submit(self, line: str, core: int = 0) -> Call:
        """Runs a line until it ends or blocks. If the call fails, the Call says so."""
        with _blaming(line):
            reply = self._remote.post("/calls", do=line, core=core)
        call = Call(self._remote, line, core, reply)
        # gdb has halted the call, which goes on by itself afterwards.
        if reply.get("waits_for") and reply["waits_for"]["kind"] == "gdb":
            while not (call.done or call.waits_for):
                self._remote.settle(self._remote.wait_for_gdb())
        return call

    def start(self, line: str, core: int = 0) -> Call:
        """Starts a call and holds it before its first step, for `step` to move."""
        with _blaming(line):
            reply = self._remote.post("/calls", do=line, core=core, hold=True)
        call = Call(self._remote, line, core, reply)
        if reply.get("error"):
            call.result()
        return call

    def batch(self, lines: Lines, core: int = 0) -> list[int]:
        """Runs many lines in few requests, and gives their values. A failure ends it, and raises.

        Each is a text, or a pair of a core and a text. One text may hold a line for each call.
        """
        return [call.result() for call in self._in_order(lines, core, stop_at_error=True)]

    def submit_all(self, lines: Lines, core: int = 0) -> list[Call]:
        """Like `batch`, but goes on after calls that fail or block."""
        return list(self._in_order(lines, core, stop_at_error=False))

    def together(self, *lines: str | tuple[int, str]) -> list[Call]:
        """Runs calls that overlap, the first on core 0 and so on. The seed orders their steps."""
        calls = [_request(line, core) for core, line in enumerate(lines)]
        replies = self._remote.post("/batch", calls=calls, together=True)["results"]
        return list(self._calls_of(calls, replies))

    def _in_order(self, lines: Lines, core: int, *, stop_at_error: bool) -> Iterator[Call]:
        if isinstance(lines, str):
            lines = [line for line in lines.splitlines() if not _NO_CALL.fullmatch(line)]
        calls = [_request(line, core) for line in lines]
        done = 0
        while done < len(calls):
            batch = _fitting(calls, done)
            with _blaming(batch[0]["do"]):
                reply = self._remote.post("/batch", calls=batch, stop_at_error=stop_at_error)
            yield from self._calls_of(batch, reply["results"])
            done += len(reply["results"])

    def _calls_of(self, calls: list[dict[str, Any]], replies: list[Any]) -> Iterator[Call]:
        for call, reply in zip(calls, replies, strict=False):
            yield Call(self._remote, call["do"], call["core"], reply)


def _request(line: str | tuple[int, str], core: int) -> dict[str, Any]:
    match line:
        case str():
            return {"do": line, "core": core}
        case (own_core, str() as text):
            return {"do": text, "core": own_core}
    raise TypeError(f"Give a line, or a pair of a core and a line, not {line!r}.")


def _fitting(calls: list[dict[str, Any]], first: int) -> list[dict[str, Any]]:
    """As many as one request holds, and at least one."""
    size = 0
    for end in range(first, len(calls)):
        size += len(json.dumps(calls[end]["do"])) + len('{"do": , "core": 63}, ')
        if size > BATCH_BYTES:
            return calls[first : max(end, first + 1)]
    return calls[first:]


@contextmanager
def _blaming(line: str) -> Iterator[None]:
    """Shows where in the line the server found a mistake."""
    try:
        yield
    except InputError as error:
        if error.column and 0 < len(line) < 200 and "\n" not in line:
            error.add_note(f"  {line}\n  {'^':>{error.column}}")
        raise
