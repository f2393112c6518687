"""All that is kept of a machine's past: its steps and its calls."""

from collections.abc import Mapping

from pagewalk.trace.calls import Call, CallList, attribute_steps
from pagewalk.trace.store import STEP_LIMIT, Trace
from pagewalk.wire.state import State, Step


class Recording:
    def __init__(self, initial: State, *, step_limit: int = STEP_LIMIT) -> None:
        self.trace = Trace(initial, limit=step_limit)
        self.calls = CallList()

    def add_steps(self, steps: list[Step], running: Mapping[int, Call]) -> None:
        self.trace.append(steps, attribute_steps(steps, self.trace.end, running))

    def checkpoint(self, state: State) -> None:
        """Called between commands, when `state` holds the changes of every step added so far."""
        self.trace.checkpoint(state)
        self.calls.drop_before(self.trace.first)

    def close(self) -> None:
        self.trace.close()
