"""A schedule that failed: what went wrong, and how to make it happen again."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from pagewalk.explore.legs import Leg
from pagewalk.explore.status import FailingSchedule, Kind, ScheduledMove
from pagewalk.scenario import Line, Scenario
from pagewalk.scenario.expectation import spell_outcome
from pagewalk.scenario.model import Schedule
from pagewalk.wire.generated import PROBES


class Finding(NamedTuple):
    """`instead` has lines with an `expect` that a serial order meets and this schedule does not."""

    kind: Kind
    text: str
    instead: tuple[tuple[int, Line], ...] = ()  # with their indexes


class Failure(NamedTuple):
    """The first of `findings` came first. `legs` are those of the scenario's `together` steps."""

    findings: list[Finding]
    preemptions: int
    legs: list[Leg]

    @property
    def kind(self) -> Kind:
        return self.findings[0].kind

    @property
    def schedules(self) -> dict[int, Schedule]:
        return {group: tuple(leg.move for leg in legs) for group, legs in self.legs_by_group()}

    def legs_by_group(self) -> Iterator[tuple[int, list[Leg]]]:
        for group in dict.fromkeys(leg.group for leg in self.legs):
            yield group, [leg for leg in self.legs if leg.group == group]

    def applied_to(self, scenario: Scenario) -> Scenario:
        """The scenario that fails in this way when it is run."""
        instead, index = dict(self.findings[0].instead), count()
        groups = [[instead.get(next(index), line) for line in lines] for lines in scenario.groups]
        return scenario._replace(groups=groups, schedules=self.schedules)

    def status(self) -> FailingSchedule:
        return FailingSchedule(
            kind=self.kind,
            text=" ".join(finding.text for finding in self.findings),
            preemptions=self.preemptions,
            schedule=[
                ScheduledMove(call=line.do, line=line.line, group=group, **move._asdict())
                for group, line, move, _, _ in self.legs
            ],
        )


def describe_leg(leg: Leg, *, resumes: bool) -> str:
    move, ending = leg.move, leg.ending
    start = f"Core {move.core} {'goes on with' if resumes else 'runs'} `{leg.line.do}`"
    if move.until:
        visit = f", visit {move.occurrence}" if move.occurrence > 1 else ""
        return f'{start} and is stopped before "{PROBES[move.until]["title"]}"{visit}.'
    if ending:
        return f"{start} to its end: {spell_outcome(leg.line, ending.outcome)}."
    if leg.waits_for:
        return f"{start} until it waits for {leg.waits_for}."
    return f"{start}, and the kernel fails."
