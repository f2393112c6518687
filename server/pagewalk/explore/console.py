"""Turns what was typed into a machine's console into a scenario that can be explored."""

import re
from collections.abc import Iterable

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal.entries import Ended, Entry, Evaluated, Started
from pagewalk.machine.replay import call_of
from pagewalk.scenario import Line, Scenario, View, load_scenario
from pagewalk.scenario.writer import write_scenario
from pagewalk.trace.shapes import call_text

TITLE = "The console's calls"


def has_race_by_hand(entries: Iterable[Entry]) -> bool:
    """Whether a call that is not a scenario's has overlapped another."""
    is_typed: dict[int, bool] = {}  # of the calls under way
    for entry in entries:
        if isinstance(entry, Started):
            is_typed[entry.call] = entry.mark is None
            if len(is_typed) > 1 and any(is_typed.values()):
                return True
        elif isinstance(entry, Ended):
            del is_typed[entry.call]
    return False


def _groups_of(entries: Iterable[Entry]) -> list[list[Line]]:
    """Calls that overlapped form a group. One that needs another core's result starts the next."""
    groups: list[list[Line]] = []
    under_way: dict[int, tuple[list[Line], int]] = {}
    binders: dict[str, int] = {}  # the core of each name that the latest group binds

    def add(line: Line, name: str | None) -> None:
        used = re.findall(r"\w+", line.do.partition("=")[2] if name else line.do)
        if not under_way or any(binders.get(word, line.core) != line.core for word in used):
            groups.append([])
            binders.clear()
        groups[-1].append(line)
        if name:
            binders[name] = line.core

    for entry in entries:
        if isinstance(entry, Started):
            add(Line(entry.core, call_text(call_of(entry)), None, None, 0), entry.name)
            under_way[entry.call] = groups[-1], len(groups[-1]) - 1
        elif isinstance(entry, Ended):
            group, index = under_way.pop(entry.call)
            group[index] = group[index]._replace(expect=entry.error)
        elif isinstance(entry, Evaluated):
            line = Line(0, entry.text, None, None, 0)
            if under_way and not binders.keys() & re.findall(r"\w+", entry.text):
                groups.insert(-1, [line])  # so that every core of the group sees its name
            else:
                groups.append([line])
                binders.clear()
                binders |= {entry.name: 0} if entry.name else {}
    return groups


def scenario_of_console(entries: Iterable[Entry], config: MachineConfig) -> Scenario:
    """The lines that the machine has started, with those that overlapped in a `together`."""
    groups = _groups_of(entries)
    if not groups:
        raise InputError(
            "There is nothing to explore yet. Start calls on two cores, or open a scenario."
        )
    text = write_scenario(Scenario(TITLE, None, config, View(), groups, {}))
    return load_scenario(text.encode(), TITLE)
