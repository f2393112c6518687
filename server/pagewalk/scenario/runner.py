"""Runs a scenario to its end on a machine, judging each line and the kernel's invariants."""

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.guest.results import Outcome
from pagewalk.guest.waits import find_deadlock
from pagewalk.machine.machine import Machine
from pagewalk.scenario.group import GroupRun, LineResult, results_for
from pagewalk.scenario.model import Line, Scenario
from pagewalk.scenario.schedule import spell_move
from pagewalk.scenario.stuck import describe_cycle, describe_wait
from pagewalk.trace.calls import Call

# A check walks the whole kernel. After each of the first groups, and then ever more rarely, the
# checks take time in proportion to the scenario's length.
_ALWAYS_CHECKED = 256


class Verdict(NamedTuple):
    """`problem` is None if the line's expectation held.

    The last verdict of a group also has what was found when the group stopped.
    """

    line: Line
    outcome: Outcome | None
    problem: str | None
    call: Call | None = None
    violations: tuple[str, ...] = ()
    deadlock: str | None = None
    note: str | None = None


def run_scenario(
    scenario: Scenario, machine: Machine, *, checks_invariants: bool = True
) -> Iterator[Verdict]:
    """Stops at a broken invariant, or a line that is stuck.

    It goes on after a failed expectation, and after a frame was freed under a TLB entry: the
    kernel's structures are sound then, and the next lines show what comes of it.
    """
    next_check = 1
    reported: set[str] = set()
    for done, results in enumerate(results_for(scenario), 1):
        group = GroupRun(results, scenario.schedules.get(done - 1, ()), machine)
        cores = {result.line.core for result in results}
        group.catch_up(hold=False)
        while not group.is_over and group.move(frozenset(), cores):
            pass
        *verdicts, last = [
            verdict_on(result, group.calls.get(result.index), machine)
            for result in results
            if result.passed is not None or result.call is not None or result.outcome
        ]
        if group.missed:
            last = last._replace(
                note=f"the schedule's move {spell_move(group.missed)} could not be made, "
                "so the seed ordered the rest"
            )
        if not group.is_over:
            last = last._replace(deadlock=describe_cycle(find_deadlock(machine.held), machine.held))
        elif checks_invariants and done in (next_check, len(scenario.groups)):
            next_check = done + 1 if done < _ALWAYS_CHECKED else 2 * done
            last = last._replace(violations=tuple(v for v in machine.check() if v not in reported))
            reported.update(last.violations)
        yield from (*verdicts, last)
        is_damaged = reported - {hazard.text for hazard in machine.hazards}
        if is_damaged or any(result.outcome is None for result in results):
            return


def verdict_on(result: LineResult, call: Call | None, machine: Machine) -> Verdict:
    """For a line that has been started."""
    problem = result.problem
    if result.outcome is None and result.call is None:
        problem = f"could not run. {problem}"
    elif result.outcome is None and problem is None:
        problem = f"never ends: it waits for {describe_wait(machine.held[result.line.core])}"
    return Verdict(result.line, result.outcome, problem, call)
