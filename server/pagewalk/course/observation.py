"""What a check can know of a machine: its state at one moment, and what led to it."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from pagewalk.client.state import State as Structures
from pagewalk.errors import InputError
from pagewalk.machine.machine import Machine
from pagewalk.trace.calls import Call
from pagewalk.trace.shapes import entities_of
from pagewalk.wire.schema import PROBE_BY_ID
from pagewalk.wire.state import State


@dataclass
class Observation:
    """`calls` and `steps` are those since the observation `before`."""

    state: State
    measures: Mapping[str, int] | None  # None if a tree is too damaged to measure
    violations: list[str]
    hazards: int
    names: Mapping[str, int]
    position: int
    call_count: int
    before: "Observation | None" = None
    calls: list[Call] = field(default_factory=list)
    steps: Counter[tuple[str, int]] = field(default_factory=Counter)  # by probe and core

    @cached_property
    def structures(self) -> Structures:
        return Structures({"step": self.position, "entities": entities_of(self.state)})


def observe(machine: Machine, before: Observation | None = None) -> Observation:
    """No call may be under way."""
    trace = machine.recording.trace
    measures = None
    with suppress(InputError):
        measures = machine.measure()
    now = Observation(
        state=machine.snapshot().with_observed_of(trace.state_at(trace.end)),
        measures=measures,
        violations=machine.check(),
        hazards=len(machine.hazards),
        names=dict(machine.names),
        position=trace.end,
        call_count=machine.call_count,
        before=before,
    )
    if before:
        now.calls = machine.recording.calls.window(before.call_count, now.call_count)[1]
        steps = trace.outlines(max(before.position, trace.first), trace.end)
        now.steps.update((PROBE_BY_ID[step.probe].name, step.core) for step in steps)
    return now
