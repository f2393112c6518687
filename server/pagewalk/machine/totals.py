"""What the calls of a machine have cost."""

from typing import NamedTuple

from pagewalk.guest.results import Tally


class Totals(NamedTuple):
    """Sums over the calls that have ended."""

    calls: int = 0
    probes: int = 0
    faults: int = 0
    lock_waits: int = 0
    shootdowns: int = 0

    def plus(self, call: Tally, times: int = 1) -> "Totals":
        return Totals(*(total + times * part for total, part in zip(self, (1, *call), strict=True)))
