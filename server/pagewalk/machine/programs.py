"""What a machine was opened with: a scenario to step through, or an strace log to replay."""

import os
import time
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.results import Outcome
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Line, Scenario, cause_of, judge, shadowed
from pagewalk.strace import Replay
from pagewalk.trace.calls import Call

SUMMARY_SECONDS = 0.25


@dataclass(slots=True)
class LineResult:
    """`passed` is None until the line has ended, and `problem` says why it is False."""

    line: Line
    group: int
    call: int | None = None
    passed: bool | None = None
    problem: str | None = None


class ScenarioProgram:
    """Starts a scenario's lines in order, and judges each one when it ends."""

    def __init__(self, scenario: Scenario, machine: Machine) -> None:
        self.scenario = scenario
        self.label = f"Running {scenario.title}"
        self.results = [
            LineResult(line, index) for index, group in enumerate(scenario.groups) for line in group
        ]
        self.total = len(self.results)
        self.done = 0
        self.failed = 0
        self._machine = machine
        self._group_sizes = (len(group) for group in scenario.groups)
        self._under_way: list[tuple[LineResult, Call]] = []
        self._shadowed: dict[str, int] = {}

    @property
    def finished(self) -> bool:
        return self.done == self.total and not self._under_way

    def start_next(self) -> None:
        """Starts the next line that is a call, or the next group of them."""
        while self.done < self.total and not self._machine.running:
            self._start_group(hold=True)

    def judge_ended(self) -> None:
        for result, call in self._under_way:
            if call.outcome is not None:
                self._judge(result, call.outcome)
            elif failure := self._machine.failure:
                self._conclude(result, failure.message)
        self._under_way = [pair for pair in self._under_way if pair[0].passed is None]

    def advance(self, stop_before: frozenset[str], core: int | None) -> None:
        self.start_next()
        try:
            self._machine.advance(stop_before, None if core is None else [core])
        finally:
            self.judge_ended()

    def restore(self, mark: object, result: Call | Outcome | None) -> None:
        raise InputError("This scenario cannot find its place in the journal.")

    def run_next(self) -> None:
        if not self._machine.running:
            self._start_group(hold=False)
        try:
            self._machine.advance()
        finally:
            self.judge_ended()

    def pause(self) -> None:
        """Nothing to do: a scenario's counts are always current."""

    def close(self) -> None:
        """Nothing to do: a scenario holds no file."""

    def _start_group(self, *, hold: bool) -> None:
        self._machine.wake()  # first, so that a boot that fails does not use up the lines
        group = self.results[self.done : self.done + next(self._group_sizes)]
        self.done += len(group)
        self._shadowed = shadowed((result.line for result in group), self._machine.names)
        lines = [(result.line.core, result.line.do) for result in group]
        try:
            if len(lines) == 1:
                started = [self._machine.submit(lines[0][1], core=lines[0][0], hold=hold)]
            else:
                started = self._machine.start_together(lines)
        except InputError as error:  # such as a name that a failed call never bound
            for result in group:
                self._conclude(result, cause_of(error))
            return
        except MachineError as error:
            for result in group:
                if lost := self._machine.running.get(result.line.core):
                    result.call = lost.id
                self._conclude(result, error.message)
            raise
        for result, call in zip(group, started, strict=True):
            if isinstance(call, Call):
                result.call = call.id
                self._under_way.append((result, call))
            else:
                self._judge(result, call)

    def _judge(self, result: LineResult, outcome: Outcome) -> None:
        names = ChainMap(self._shadowed, self._machine.names)
        self._conclude(result, judge(result.line, outcome, names))

    def _conclude(self, result: LineResult, problem: str | None) -> None:
        result.problem = problem
        result.passed = problem is None
        self.failed += problem is not None


class LogProgram:
    """Replays a log call by call. It owns `stream`, and closes it when the log ends."""

    def __init__(
        self, stream: BinaryIO, name: str, machine: Machine, *, touch: bool, description: str
    ) -> None:
        self.title = name
        self.description = description
        self.label = f"Replaying {name}"
        self.total = os.fstat(stream.fileno()).st_size
        self.done = 0
        self.finished = False
        self.summary: dict[str, Any] | None = None
        self._stream = stream
        self._replay = Replay(stream, name, machine, cores=machine.config.cores, touch=touch)
        self._calls: Iterator[object] = iter(self._replay)
        self._next_summary = 0.0

    def start_next(self) -> None:
        """Nothing to do: a log only moves as a job."""

    def judge_ended(self) -> None:
        """Nothing to do: the replay counts its own mismatches."""

    def advance(self, stop_before: frozenset[str], core: int | None) -> None:
        """Nothing to do: a log only moves as a job."""

    def run_next(self) -> None:
        try:
            next(self._calls)
        except StopIteration:
            self.finished = True
        except InputError:
            self.finished = True
            self.pause()
            raise
        self.done = self._replay.bytes_read
        if time.monotonic() >= self._next_summary:
            self.pause()

    def pause(self) -> None:
        """Brings the summary up to date. A large machine's takes long, so it comes less often."""
        began = time.monotonic()
        self.summary = self._replay.summary()
        ended = time.monotonic()
        self._next_summary = ended + max(SUMMARY_SECONDS, 20 * (ended - began))
        if self.finished:
            self.close()

    def close(self) -> None:
        self._stream.close()


Program = ScenarioProgram | LogProgram
