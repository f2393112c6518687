"""How long a tick of the guest's time-stamp counter is. Neither kernel's own idea is trusted."""

import time

from pagewalk.bench.plan import Plan
from pagewalk.bench.subjects import Subject

_TRIES = 5
_SHORTEST_NS = 100_000_000  # against which a reading's error of some 0.1 ms is small


class Clock:
    """Compares it with the host's clock, now and in `tick_ns`."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._first_ns, self._first_ticks = self._read()

    def tick_ns(self) -> float:
        time.sleep(max(0, self._first_ns + _SHORTEST_NS - time.perf_counter_ns()) / 1e9)
        ns, ticks = self._read()
        return (ns - self._first_ns) / (ticks - self._first_ticks)

    def _read(self) -> tuple[int, int]:
        """The reading with the quickest answer has been disturbed least."""
        readings = []
        for _ in range(_TRIES):
            asked = time.perf_counter_ns()
            ticks = self._subject.follow(Plan()).clock
            readings.append((time.perf_counter_ns() - asked, asked, ticks))
        return min(readings)[1:]
