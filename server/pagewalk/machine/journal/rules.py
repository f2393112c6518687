"""What must hold between the lines of a journal, so that a guest is sent nothing impossible."""

from collections.abc import Collection

from pagewalk.errors import InputError
from pagewalk.language.spelling import nearest, quote
from pagewalk.machine.journal.entries import (
    Answered,
    Closed,
    Ended,
    Evaluated,
    Line,
    Moved,
    ScenarioText,
    Started,
)
from pagewalk.wire.schema import FUNCTIONS, PROBES, SYSTEM_CALLS


class Rules:
    """A name that this build lacks is a mistake only if this build wrote the journal."""

    def __init__(self, cores: int, *, knows_every_name: bool) -> None:
        self._cores = cores
        self._knows_every_name = knows_every_name
        self._calls = 0
        self._running: dict[int, int] = {}  # the core of each call
        self._previous: Line | None = None

    def admit(self, line: Line) -> None:
        previous, self._previous = self._previous, line
        if isinstance(previous, Closed):
            raise InputError("The journal goes on after its `close`. Remove one or the other.")
        match line:
            case ScenarioText() if previous is not None:
                raise InputError("The scenario must come right after the header. Move it there.")
            case Started():
                self._admit_start(line)
            case Moved():
                self._check_running(line.call)
                if line.until:
                    self._check_known("probe", line.until, PROBES)
            case Answered():
                self._check_running(line.call)
                self._check_core(line.core)
            case Ended():
                self._admit_end(line, previous)
            case Evaluated():
                _check_name(line.name)

    def _admit_start(self, line: Started) -> None:
        if line.call != self._calls:
            raise InputError(
                f"This is call {line.call}, but call {self._calls} comes next. "
                "A line is missing or repeated."
            )
        self._check_core(line.core)
        if line.core in self._running.values():
            raise InputError(f"Core {line.core} is still in a call, whose `end` is missing.")
        self._check_known("function", line.function, FUNCTIONS)
        function = FUNCTIONS.get(line.function)
        may_be_replaced = line.function in SYSTEM_CALLS and not self._knows_every_name
        if function and not may_be_replaced and len(line.args) > len(function.parameters):
            raise InputError(
                f"{function.name} takes {len(function.parameters)} arguments, not {len(line.args)}."
            )
        _check_name(line.name)
        self._running[line.call] = line.core
        self._calls += 1

    def _admit_end(self, line: Ended, previous: Line | None) -> None:
        self._check_running(line.call)
        if not (isinstance(previous, Moved) and previous.call == line.call):
            raise InputError(f"The `end` of call {line.call} must follow a `move` of that call.")
        if (line.value is None) == (line.error is None):
            raise InputError("An `end` has either a `value` or an `error`.")
        del self._running[line.call]

    def _check_running(self, call: int) -> None:
        if call not in self._running:
            raise InputError(f"Call {call} is not under way here. A line is missing or repeated.")

    def _check_core(self, core: int) -> None:
        if core >= self._cores:
            raise InputError(f"The header's machine has no core {core}. Correct one or the other.")

    def _check_known(self, kind: str, name: str, known: Collection[str]) -> None:
        if self._knows_every_name and name not in known:
            guess = nearest(name, known)
            advice = f"Did you mean {quote(guess)}?" if guess else "Save the journal again."
            raise InputError(f"There is no {kind} {quote(name)}. {advice}")


def _check_name(name: str | None) -> None:
    if name is not None and not name.isidentifier():
        raise InputError(f"{quote(name)} is not a name. Use letters, digits and _.")
