"""What a machine was opened with: a scenario to step through, or an strace log to replay."""

import os
import time
from collections.abc import Iterator
from typing import Any, BinaryIO

from pagewalk.errors import InputError
from pagewalk.guest.results import Outcome
from pagewalk.machine.journal.entries import Mark
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Scenario
from pagewalk.scenario.group import GroupRun, LineResult, misplaced_mark, results_for
from pagewalk.strace import Replay
from pagewalk.trace.calls import Call

SUMMARY_SECONDS = 0.25


class ScenarioProgram:
    """Starts a scenario's groups in order, and judges each line when it ends."""

    def __init__(self, scenario: Scenario, machine: Machine) -> None:
        self.scenario = scenario
        self.label = f"Running {scenario.title}"
        self.results: list[LineResult] = [each for group in results_for(scenario) for each in group]
        self.total = len(self.results)
        self.done = 0
        self._machine = machine
        self._group: GroupRun | None = None
        self._failed_earlier = 0

    @property
    def finished(self) -> bool:
        return self.done == self.total and self._open_group is None

    @property
    def failed(self) -> int:
        return self._failed_earlier + (self._group.failed if self._group else 0)

    def start_next(self) -> None:
        """Starts the next line that is a call, or the next group of them."""
        self.judge_ended()
        while self.done < self.total and not self._machine.running:
            self._start_group(hold=True)

    def judge_ended(self) -> None:
        """Also gives each idle core its next line of the `together`, unless a replay will."""
        if self._group and self._machine.replaying:
            self._group.judge_ended()
        elif self._group:
            self._group.catch_up()

    def advance(self, stop_before: frozenset[str], core: int | None = None) -> None:
        """Moves one core, or else those that the schedule or the seed chooses, up to a probe."""
        self.start_next()
        self._move(stop_before, core)

    def run_next(self) -> None:
        """Runs the calls under way, or else the next group, as far as they can go."""
        self.judge_ended()
        if self.done < self.total and not self._machine.running:
            self._start_group(hold=False)
        self._move(frozenset(), None)

    def restore(self, mark: Mark, result: Call | Outcome | None) -> None:
        """Takes note of a line or a move that a journal's replay has come to."""
        index = mark.get("line")
        if isinstance(index, int) and index >= self.done:
            if self._open_group or self.done == self.total:
                raise misplaced_mark()
            self._next_group()
        if self._group is None:
            raise misplaced_mark()
        self._group.restore(mark, result)

    def pause(self) -> None:
        """Nothing to do: a scenario's counts are always current."""

    def close(self) -> None:
        """Nothing to do: a scenario holds no file."""

    @property
    def _open_group(self) -> GroupRun | None:
        return self._group if self._group and not self._group.is_over else None

    def _move(self, stop_before: frozenset[str], core: int | None) -> None:
        group = self._open_group
        if group and core is None:
            while group.move(stop_before) and not stop_before:
                pass
            return
        try:
            self._machine.advance(stop_before, None if core is None else [core])
        finally:
            self.judge_ended()

    def _next_group(self) -> GroupRun:
        index = self.results[self.done].group
        results = self.results[self.done : self.done + len(self.scenario.groups[index])]
        group = GroupRun(results, self.scenario.schedules.get(index, ()), self._machine)
        self._failed_earlier, self._group = self.failed, group
        self.done += len(results)
        return group

    def _start_group(self, *, hold: bool) -> None:
        self._machine.wake()  # first, so that a boot that fails does not use up the lines
        self._next_group().catch_up(hold=hold)


class LogProgram:
    """Replays a log call by call. It owns `stream`, and closes it when the log ends."""

    def __init__(
        self,
        stream: BinaryIO,
        name: str,
        machine: Machine,
        *,
        touch: bool,
        description: str,
        sample_every: int | None = None,
    ) -> None:
        self.title = name
        self.description = description
        self.label = f"Replaying {name}"
        self.total = os.fstat(stream.fileno()).st_size
        self.done = 0
        self.finished = False
        self.summary: dict[str, Any] | None = None
        self._stream = stream
        self._machine = machine
        self._replay = Replay(stream, name, machine, cores=machine.config.cores, touch=touch)
        self._calls: Iterator[object] = iter(self._replay)
        self._next_summary = 0.0
        self.samples: list[dict[str, int]] = []
        self._sample_every = sample_every
        self._sampled_at = -1
        self._sample_if_due()

    def start_next(self) -> None:
        """Nothing to do: a log only moves as a job."""

    def judge_ended(self) -> None:
        """Nothing to do: the replay counts its own mismatches."""

    def advance(self, stop_before: frozenset[str], core: int | None = None) -> None:
        self._machine.advance(stop_before, None if core is None else [core])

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
        self._sample_if_due()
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

    def _sample_if_due(self) -> None:
        calls, every = self._replay.calls, self._sample_every
        if every and calls != self._sampled_at and (calls % every == 0 or self.finished):
            self._sampled_at = calls
            self.samples.append({"logged_calls": calls, **self._machine.measure()})


Program = ScenarioProgram | LogProgram
