"""Runs a scenario to its end on a machine, judging each line and the kernel's invariants."""

from collections import ChainMap
from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.guest.results import Outcome
from pagewalk.machine.machine import Machine
from pagewalk.scenario.expectation import judge, shadowed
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
    """Goes on after a failed expectation, and stops at a broken invariant or an unbound name."""
    next_check = 1
    for done, group in enumerate(scenario.groups, 1):
        names = ChainMap(shadowed(group, machine.names), machine.names)
        try:
            outcomes = machine.run_lines([(line.core, line.do) for line in group])
        except InputError as error:
            yield Verdict(group[0], None, f"could not run. {error.message}")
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
