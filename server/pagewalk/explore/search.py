"""Tries a scenario's schedules, those with the fewest preemptions first."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from pagewalk.errors import MachineError
from pagewalk.explore.failure import Failure
from pagewalk.explore.legs import FIRST_SCHEDULE, Fork
from pagewalk.explore.rig import Rig
from pagewalk.explore.serial import SerialResults
from pagewalk.explore.status import SearchStatus, UnmetExpectation
from pagewalk.explore.trial import Trial
from pagewalk.guest.config import Accel
from pagewalk.osv.boot import Osv
from pagewalk.scenario import Line, Scenario

_NOTES_KEPT = 10


class Bounds(NamedTuple):
    preemptions: int = 2
    schedules: int = 100_000
    seconds: float | None = None


class Search:
    """Iterating tries one schedule after another. Any thread may read the progress, or stop it.

    The schedules without a preemption come first, and they are the serial orders with which the
    results of all others are compared.
    """

    def __init__(
        self, scenario: Scenario, bounds: Bounds, *, accel: Accel = "tcg", osv: Osv | None = None
    ) -> None:
        self.scenario = scenario
        self.bounds = bounds
        self.tried = 0
        self.diverged = 0
        self.preemptions = 0  # of the schedules that are being tried
        self.seconds = 0.0
        self.failure: Failure | None = None
        self.complete = False  # every schedule within the bound was tried, and none failed
        self.exhaustive = False  # and there is none beyond the bound
        self._rig = Rig(scenario, accel, osv)
        self._stopped_because: str | None = None
        self._this_level: deque[Fork] = deque([FIRST_SCHEDULE])
        self._next_level: deque[Fork] = deque()
        self._lowest_dropped: int | None = None  # the level of a fork that there was no room for
        self._unmet: Counter[Line] = Counter()
        self._problems: dict[Line, str] = {}

    def __iter__(self) -> Iterator[None]:
        began = time.monotonic()
        with closing(self._rig):
            try:
                lines = [line for group in self.scenario.groups for line in group]
                serial = SerialResults(lines, self._rig.build.functions, self._rig.lowest_address())
                while fork := self._next_fork():
                    self._try(fork, serial)
                    self.seconds = time.monotonic() - began
                    yield
            except MachineError:
                if not self._rig.closed:
                    raise

    def stop(self) -> None:
        if not (self.complete or self.failure):
            self._stopped_because = self._stopped_because or "It was stopped."
        self._rig.close()

    @property
    def queued(self) -> int:
        return len(self._this_level) + len(self._next_level)

    @property
    def notes(self) -> list[UnmetExpectation]:
        unmet = sorted(self._unmet.copy().items(), key=lambda pair: pair[0].line)
        return [
            UnmetExpectation(
                line=line.line,
                core=line.core,
                do=line.do,
                problem=self._problems[line],
                schedules=count,
            )
            for line, count in unmet[:_NOTES_KEPT]
        ]

    @property
    def notice(self) -> str | None:
        """Why a search that has ended without a failure is not complete."""
        reasons = [self._stopped_because] if self._stopped_because else []
        if self.diverged:
            reasons.append(
                f"{self.diverged:,} of the schedules could not be repeated, since QEMU had "
                "dropped an entry from a TLB."
            )
        return " ".join(reasons) or None

    def status(self) -> SearchStatus:
        groups = self.scenario.groups
        return SearchStatus(
            title=self.scenario.title,
            overlaps=any(line.core != group[0].core for group in groups for line in group),
            tried=self.tried,
            queued=self.queued,
            diverged=self.diverged,
            preemptions=self.preemptions,
            bound=self.bounds.preemptions,
            complete=self.complete,
            exhaustive=self.exhaustive,
            seconds=round(self.seconds, 3),
            notice=self.notice,
            failure=self.failure.status() if self.failure else None,
            notes=self.notes,
        )

    def _next_fork(self) -> Fork | None:
        if self.failure or self._stopped_because:
            return None
        bounds = self.bounds
        is_cut_short = (
            self._lowest_dropped is not None and self._lowest_dropped <= bounds.preemptions
        )
        if not self.queued and not is_cut_short:
            self.complete = not self.diverged
            self.exhaustive = self.complete and self._lowest_dropped is None
            return None
        if not self._this_level and self._lowest_dropped != self.preemptions:
            self._this_level, self._next_level = self._next_level, deque()
            self.preemptions += 1
        if self.tried + self.diverged >= bounds.schedules:
            self._stopped_because = f"It reached its bound of {bounds.schedules:,} on schedules."
        elif bounds.seconds is not None and self.seconds >= bounds.seconds:
            self._stopped_because = f"It reached its bound of {bounds.seconds:g} s."
        return None if self._stopped_because else self._this_level.popleft()

    def _try(self, fork: Fork, serial: SerialResults) -> None:
        trial = self._rig.run(fork)
        if trial is None:
            self.diverged += 1
            return
        self.tried += 1
        self._problems = trial.unmet | self._problems
        self._unmet.update(trial.unmet.keys())
        if not trial.findings and self.preemptions == 0:
            serial.add(trial.outcomes)
        elif not trial.findings and (objection := serial.objection_to(trial.outcomes)):
            trial.findings.append(objection)
        if trial.findings:
            legs = [leg for leg in trial.legs if len(self.scenario.groups[leg.group]) > 1]
            self.failure = Failure(trial.findings, self.preemptions, legs)
        else:
            self._enqueue(trial)

    def _enqueue(self, trial: Trial) -> None:
        """Forks that the bounds would never reach are not kept."""
        room = self.bounds.schedules - self.tried - self.diverged
        for fork, preempts in trial.forks:
            level = self.preemptions + preempts
            ahead = self.queued if preempts else len(self._this_level)
            if level <= self.bounds.preemptions and ahead < room:
                (self._next_level if preempts else self._this_level).append(fork)
            elif self._lowest_dropped is None or level < self._lowest_dropped:
                self._lowest_dropped = level
