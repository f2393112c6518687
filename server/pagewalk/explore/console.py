"""Turns what was typed into a machine's console into a scenario that can be explored."""

from collections.abc import Iterable

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal.entries import Ended, Entry, Evaluated, Started
from pagewalk.machine.replay import call_of
from pagewalk.scenario import Line, Scenario, View, load_scenario
from pagewalk.scenario.writer import write_scenario
from pagewalk.trace.shapes import call_text

TITLE = "The console's calls"


def scenario_of_console(entries: Iterable[Entry], config: MachineConfig) -> Scenario:
    """The lines that have ended, in that order, and then the calls under way as one `together`."""
    groups: list[list[Line]] = []
    under_way: dict[int, Line] = {}
    for entry in entries:
        if isinstance(entry, Started):
            under_way[entry.call] = Line(entry.core, call_text(call_of(entry)), None, None, 0)
        elif isinstance(entry, Ended):
            groups.append([under_way.pop(entry.call)._replace(expect=entry.error)])
        elif isinstance(entry, Evaluated):
            groups.append([Line(0, entry.text, None, None, 0)])
    if under_way:
        groups.append(list(under_way.values()))
    if not groups:
        raise InputError(
            "There is nothing to explore yet. Start calls on two cores, or open a scenario."
        )
    text = write_scenario(Scenario(TITLE, None, config, View(), groups, {}))
    return load_scenario(text.encode(), TITLE)
