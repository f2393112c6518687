"""A call that has been made, and may still be under way."""

from dataclasses import dataclass
from typing import Any

from pagewalk.client.errors import BlockedError, CallError
from pagewalk.client.remote import Remote


@dataclass(frozen=True)
class Wait:
    """What a blocked call waits for."""

    kind: str
    cores: tuple[int, ...]
    """Those that hold it."""
    text: str

    def __str__(self) -> str:
        return self.text


def wait_in(held: dict[str, Any]) -> Wait | None:
    wait = held["waits_for"]
    return Wait(wait["kind"], tuple(wait["cores"]), wait["text"]) if wait else None


class Call:
    """One call on one core. Until it has ended, its properties ask the machine."""

    line: str
    core: int
    id: int | None
    """Its number on the machine, or None if the line started no call."""

    def __init__(self, remote: Remote, line: str, core: int, reply: dict[str, Any]) -> None:
        self.line, self.core = line, core
        self.id = reply.get("pending", reply.get("call"))
        self._remote = remote
        self._ending = None if "pending" in reply else reply

    def __repr__(self) -> str:
        ending = self._ending
        outcome = (ending["error"] or ending["value"]) if ending else "under way"
        return f"<Call {self.line.strip()} on core {self.core}: {outcome}>"

    @property
    def done(self) -> bool:
        """Whether it has ended."""
        return bool(self._outcome())

    @property
    def value(self) -> int | None:
        """What it returned, or None if it failed or has not ended."""
        value = self._outcome().get("value")
        return None if value is None else int(value, 16)

    @property
    def error(self) -> str | None:
        """The errno's name, or "SIGSEGV", if it failed."""
        return self._outcome().get("error")

    @property
    def waits_for(self) -> Wait | None:
        """What blocks it, if anything."""
        held = [] if self._ending else self._remote.get()["held"]
        return next((wait_in(each) for each in held if each["call"] == self.id), None)

    def result(self) -> int:
        """Runs it to its end if need be, and gives its value. Raises CallError or BlockedError."""
        if not self.done:
            self._remote.settle(self._remote.post("/advance", detail="end", core=self.core))
        if not (outcome := self._outcome()):
            raise BlockedError(self, str(self.waits_for or "another core"))
        if outcome["error"]:
            raise CallError(outcome["error"], self.line, self.core, outcome["reason"])
        return self.value or 0

    def _outcome(self) -> dict[str, Any]:
        if self._ending is None:
            window = self._remote.get("/calls", start=self.id, count=1)["calls"]
            if window and window[0]["id"] == self.id and window[0]["end"] is not None:
                self._ending = window[0]
        return self._ending or {}
