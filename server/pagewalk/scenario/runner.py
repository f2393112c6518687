"""Runs a scenario to its end on a machine, judging each line and the kernel's invariants."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.results import Outcome
from pagewalk.language import parse_line
from pagewalk.machine.machine import Machine
from pagewalk.scenario.expectation import cause_of, judge, shadowed
from pagewalk.scenario.model import Line, Scenario

# A check walks the whole kernel. After each of the first groups, and then ever more rarely, the
# checks take time in proportion to the scenario's length.
_ALWAYS_CHECKED = 256


class Verdict(NamedTuple):
    """`problem` is None if the line's expectation held. `violations` were found after it."""

    line: Line
    outcome: Outcome | None
    problem: str | None
    violations: tuple[str, ...] = ()


def run_scenario(scenario: Scenario, machine: Machine) -> Iterator[Verdict]:
    """Goes on after a failed expectation. Stops at a broken invariant, or a line that is stuck."""
    next_check = 1
    for done, group in enumerate(scenario.groups, 1):
        names = ChainMap(shadowed(group, machine.names), machine.names)
        try:
            outcomes = machine.run_lines([(line.core, line.do) for line in group])
        except InputError as error:
            line = next((each for each in group if not _can_start(each, machine)), group[0])
            yield Verdict(line, None, f"could not run. {cause_of(error)}")
            return
        except MachineError as error:
            if error.kind != "blocked":
                raise
            yield from _blocked(group, machine)
            return
        verdicts = [
            Verdict(line, outcome, judge(line, outcome, names))
            for line, outcome in zip(group, outcomes, strict=True)
        ]
        if done in (next_check, len(scenario.groups)):
            next_check = done + 1 if done < _ALWAYS_CHECKED else 2 * done
            verdicts[-1] = verdicts[-1]._replace(violations=tuple(machine.check()))
        yield from verdicts
        if verdicts[-1].violations:
            return


def _can_start(line: Line, machine: Machine) -> bool:
    try:
        parse_line(line.do, machine.names)
    except InputError:
        return False
    return True


def _blocked(group: list[Line], machine: Machine) -> Iterator[Verdict]:
    for line in group:
        if held := machine.held.get(line.core):
            wanted = held.waits_for.text if held.waits_for else "another core"
            yield Verdict(line, None, f"never ends: it waits for {wanted}")
