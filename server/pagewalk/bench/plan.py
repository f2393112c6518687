"""The two messages of guest/bench/plan.h."""

import struct
from typing import NamedTuple

from pagewalk.wire.schema import BENCHMARKS, TIMED


class Plan(NamedTuple):
    """Without cores, it only asks for the clock."""

    benchmark: str = "boot"
    cores: int = 0
    amount: int = 0
    size: int = 0
    seed: int = 0

    def pack(self) -> bytes:
        return struct.pack("<5Q", list(BENCHMARKS).index(self.benchmark), *self[1:])


class Cost(NamedTuple):
    calls: int
    core_ticks: int
    wall_ticks: int
    lock_waits: int
    lost_swaps: int
    ipis: int


_HEAD = struct.Struct("<2Qq")
_COST = struct.Struct(f"<{len(Cost._fields)}Q")
REPORT_SIZE = _HEAD.size + len(TIMED) * _COST.size


class Report(NamedTuple):
    clock: int
    failed_calls: int
    used_bytes: int  # negative if memory has become free
    costs: dict[str, Cost]  # of the operations that were timed

    @classmethod
    def unpack(cls, data: bytes) -> "Report":
        clock, failed_calls, used_bytes = _HEAD.unpack_from(data)
        costs = zip(TIMED, map(Cost._make, _COST.iter_unpack(data[_HEAD.size :])), strict=True)
        return cls(
            clock, failed_calls, used_bytes, {name: cost for name, cost in costs if cost.calls}
        )
