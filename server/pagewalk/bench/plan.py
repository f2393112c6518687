"""The two messages of guest/bench/plan.h."""

import struct
from typing import NamedTuple

from pagewalk.wire.schema import BENCHMARKS, CONSTANTS, HEAPS, TIMED

_PARALLEL = CONSTANTS["SNAPSHOT_PARALLEL"]
_AND_INVALIDATION = _PARALLEL | CONSTANTS["SNAPSHOT_READER_INVALIDATION"]

# The number by which the guest knows each. Those of `snapshot` each add a switch to the one before.
VARIANTS = {
    "vmcache": {"plain": CONSTANTS["VMCACHE_PLAIN"], "exmap": CONSTANTS["VMCACHE_EXMAP"]},
    "exmap": {"faults": 0, "one-range": 1, "exmap": 2, "stealing": 3},
    "snapshot": {
        "fork": 0,
        "plain": CONSTANTS["SNAPSHOT_PLAIN"],
        "parallel": _PARALLEL,
        "invalidation": _AND_INVALIDATION,
        "no-free": _AND_INVALIDATION | CONSTANTS["SNAPSHOT_NO_FREE"],
    },
    "heaps": {name: number for number, name in enumerate(HEAPS)},
}


class Plan(NamedTuple):
    """Without cores, it only asks for the clock."""

    benchmark: str = "boot"
    cores: int = 0
    amount: int = 0
    size: int = 0
    seed: int = 0
    variant: str | None = None

    def pack(self) -> bytes:
        variant = VARIANTS[self.benchmark][self.variant] if self.variant else 0
        return struct.pack("<6Q", list(BENCHMARKS).index(self.benchmark), *self[1:-1], variant)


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
