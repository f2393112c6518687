"""Writes all that a machine has done as a scenario that does it again. See docs/scenarios.md."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from pagewalk.authoring.episodes import Episode, episodes_of
from pagewalk.authoring.wording import expectation_of, means_the_same, text_of
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal.entries import Ended, Evaluated, Started
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Line, Scenario, View
from pagewalk.scenario.model import Schedule
from pagewalk.scenario.writer import code_fields, write_scenario
from pagewalk.wire.schema import Functions

TITLE = "From the console"
MOST_CALLS = 10_000
MOST_ENTRIES = 100_000

_PINNED = (
    "In `together` a line cannot see a name that is bound elsewhere meanwhile, "
    "so it has that name's value."
)
_STALE = "A call went through a stale TLB entry. QEMU may drop one, so the result can differ."
_UNFINISHED = "The last calls had not ended. Here they run to their end, and must not fail."
_GONE_WRONG = "The machine has deadlocked, crashed or been damaged, and a run fails at that point."
_ENDED_BY = {
    "workload": "It ends where the cores began to run freely, which no scenario can repeat.",
    "gdb": "It ends where gdb wrote to the machine, which no scenario can repeat.",
}


class Transcript:
    """Takes what it needs from the machine at once, so that the writing holds nobody up."""

    def __init__(self, machine: Machine, opened: Scenario | None = None) -> None:
        history = machine.history
        if history.replay_ended_by == "program":
            raise InputError("No scenario can repeat a Linux program. Record it with strace.")
        self._entries = machine.excerpt()
        if machine.call_count > MOST_CALLS or len(self._entries) > MOST_ENTRIES:
            raise InputError(
                f"This is past the limit of {MOST_CALLS:,} calls or {MOST_ENTRIES:,} moves for a "
                "scenario from a machine. Save its journal instead."
            )
        self._by_seed = set(chain.from_iterable(history.moved_by_seed))
        self._config, self._build, self._opened = machine.config, machine.build, opened
        self._notes = list(_notes_on(machine))

    def write(self, defaults: MachineConfig) -> str:
        """`defaults` are the server's, which would stand in for a key that is left out."""
        opened = self._opened or Scenario(TITLE, None, self._config, View(), [], {})
        steps = _Steps(self._build.functions, [line for each in opened.groups for line in each])
        for episode in episodes_of(self._entries, self._by_seed):
            steps.add(episode)
        if not steps.groups:
            raise InputError("This machine has made no call yet. Type some in the console first.")
        scenario = opened._replace(groups=steps.groups, schedules=steps.schedules, lesson=None)
        notes = "".join(f"# Note: {note}\n" for note in dict.fromkeys(steps.notes + self._notes))
        return notes + write_scenario(scenario, self._machine_keys(defaults))

    def _machine_keys(self, defaults: MachineConfig) -> dict[str, Any]:
        usual = [each.model_dump(mode="json") for each in (MachineConfig(), defaults)]
        keys = {
            key: value
            for key, value in self._config.model_dump(mode="json").items()
            if key == "cores" or any(value != each[key] for each in usual)
        }
        if "kernel" in keys:
            keys["kernel"] = (self._config.kernel or "none").partition("@")[0]
        if application := self._build.application:
            del keys["app"]  # so that its source comes last
            keys["app"] = code_fields(application.source)
        return keys


def _notes_on(machine: Machine) -> Iterator[str]:
    history = machine.history
    if history.replay_ended_by:
        yield _ENDED_BY[history.replay_ended_by]
    if history.last_good:
        yield _GONE_WRONG
    elif machine.config.bugs:
        yield "A bug is planted. If it has broken an invariant, a run fails at that point."
    if kernel := machine.config.kernel:
        yield f"It needs your build {kernel.partition('@')[0]}. Keep a copy beside this file."
    if machine.osv:
        yield "It was recorded inside OSv, where addresses differ. Run it with --osv-kernel."


class _Steps:
    """Each line is read again with the names that a scenario would give it, and must agree."""

    def __init__(self, functions: Functions, opened: Sequence[Line]) -> None:
        self.groups: list[list[Line]] = []
        self.schedules: dict[int, Schedule] = {}
        self.notes: list[str] = []
        self._functions = functions
        self._opened = opened
        self._names: dict[str, int] = {}  # as the scenario has them after `groups`

    def add(self, episode: Episode) -> None:
        ends = {each.call: each for each in episode.events if isinstance(each, Ended)}
        by_core: defaultdict[int, dict[str, int]] = defaultdict(dict)
        starts: dict[int, Started] = {}
        bound: dict[str, int] = {}  # in this episode, as the console had them
        late: dict[str, Evaluated] = {}
        lines = []
        for event in episode.events:
            then = ChainMap(bound, self._names)
            if isinstance(event, Started):
                starts[event.call] = event
                seen = ChainMap(by_core[event.core], self._names)
                lines.append(self._call(event, ends.get(event.call), seen, then))
            elif isinstance(event, Ended):
                start = starts[event.call]
                if start.name and event.value is not None:
                    bound[start.name] = by_core[start.core][start.name] = event.value
                    late.pop(start.name, None)
            elif not lines or self._can_go_first(event, then):
                self._add_value(event)
            elif event.name and event.value is not None:
                bound[event.name], late[event.name] = event.value, event
        if len(lines) > 1 and (schedule := episode.schedule):
            self.schedules[len(self.groups)] = schedule
        self.groups += [lines] if lines else []
        self._names |= {name: value for name, value in bound.items() if name not in late}
        for event in late.values():
            self._add_value(event)

    def _can_go_first(self, line: Evaluated, then: ChainMap[str, int]) -> bool:
        """Before the calls that it was typed between, so that all of them see its name."""
        return line.name not in then and means_the_same(
            line.text, line, self._names, self._functions
        )

    def _add_value(self, line: Evaluated) -> None:
        text = text_of(line, self._names, {}, self._functions)
        self.groups.append([Line(0, text, None, self._prose_for(line), 0)])
        if line.name and line.value is not None:
            self._names[line.name] = line.value

    def _call(
        self, start: Started, end: Ended | None, seen: ChainMap[str, int], then: ChainMap[str, int]
    ) -> Line:
        text = text_of(start, seen, then, self._functions)
        if start.text and text != start.text:
            self.notes.append(_PINNED)
        if end is None or end.stale:
            self.notes.append(_STALE if end else _UNFINISHED)
        expect = expectation_of(start, end, seen, self._functions) if end else None
        return Line(start.core, text, expect, self._prose_for(start) or start.note, 0)

    def _prose_for(self, made: Started | Evaluated) -> str | None:
        index = made.mark.get("line") if made.mark else None
        is_opened = isinstance(index, int) and 0 <= index < len(self._opened)
        return self._opened[index].say if is_opened and isinstance(index, int) else None
