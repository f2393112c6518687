"""Reading a machine: its state, its measures and its past."""

from typing import Any

from pagewalk.client.measures import Measures
from pagewalk.client.remote import Remote
from pagewalk.client.reports import Held, Step, held_in, step_of
from pagewalk.client.state import State
from pagewalk.client.table import Table

_TALLY = ("probes", "faults", "lock_waits", "shootdowns")


class Reading:
    _remote: Remote

    @property
    def position(self) -> int:
        """How many steps it has taken. `state`, `steps` and `branch` take such a number."""
        return int(self.status()["steps"])

    @property
    def names(self) -> dict[str, int]:
        """The latest 1,000 names that its lines have bound."""
        return {name: int(value, 16) for name, value in self.status()["names"].items()}

    @property
    def held(self) -> list[Held]:
        """The cores that are in the middle of a call."""
        return held_in(self.status())

    def status(self) -> dict[str, Any]:
        """All that the server says about it, as docs/http.md describes."""
        return dict(self._remote.get())

    def state(self, step: int | None = None) -> State:
        """Its structures now, or at a past position. A negative one counts from the latest."""
        return State(
            self._remote.get("/state", step=None if step is None else self._position(step))
        )

    def measure(self) -> Measures:
        """The kernel's measures: holes, nodes visited, faults and more. Only between calls."""
        return Measures._of(self._remote.get("/measure"))

    def check(self) -> list[str]:
        """The kernel's invariants that do not hold. An empty list means that all is well."""
        return list(self._remote.get("/check")["violations"])

    def steps(self, start: int = 0, end: int | None = None) -> list[Step]:
        """The steps between two positions. Negative ones count from the latest."""
        application = self.status().get("application")
        window = self._remote.window("/steps", self._position(start), self._position(end))
        return [step_of(position, step, application) for position, step in window]

    def calls(self, start: int = 0) -> Table:
        """The calls that it has made, with their results, positions and costs."""
        if start < 0:
            start = max(0, self.status()["calls"] + start)
        rows = (
            {
                "id": call["id"],
                "core": call["core"],
                "function": call["function"],
                "line": call["text"],
                "value": call["value"] and int(call["value"], 16),
                "error": call["error"],
                "begin": call["begin"],
                "end": call["end"],
                **{name: (call["tally"] or {}).get(name) for name in _TALLY},
            }
            for _, call in self._remote.window("/calls", start)
        )
        columns = ("id", "core", "function", "line", "value", "error", "begin", "end", *_TALLY)
        return Table(rows, columns=columns, units={"value": "address"})

    def _position(self, step: int | None) -> int:
        if step is None:
            return self.position
        return max(0, self.position + step) if step < 0 else step
