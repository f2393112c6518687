"""What one machine has measured, and the rows that follow from it."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pagewalk.bench.cases import Case
from pagewalk.bench.plan import Plan, Report

_COUNTS = ("lock_waits", "lost_swaps", "ipis")


@dataclass
class Samples:
    """Without the warm-ups."""

    case: Case
    repeats: int = 0
    seconds: float = 0.0
    tick_ns: float = 0.0
    boot_ns: list[float] = field(default_factory=list)
    timed: dict[Plan, list[Report]] = field(default_factory=dict)
    counted: dict[Plan, Report] = field(default_factory=dict)  # with a tick for each instruction
    of_variants: dict[str | None, dict[str, Any]] = field(default_factory=dict)  # more fields

    def figures(self) -> Iterator[dict[str, Any]]:
        """The measured fields of each row."""
        if self.boot_ns:
            yield _times("boot", self.boot_ns)
        for plan, reports in self.timed.items():
            for operation in reports[0].costs:
                samples = [self.tick_ns * _ticks_per_call(each, operation) for each in reports]
                figures = _times(operation, samples) | self._rates(operation, reports)
                if plan in self.counted:
                    instructions = _ticks_per_call(self.counted[plan], operation)
                    figures["instructions_per_op"] = round(instructions, 1)
                of_variant = {"variant": plan.variant} | self.of_variants.get(plan.variant, {})
                yield figures | _amounts(plan, reports) | of_variant

    def _rates(self, operation: str, reports: Sequence[Report]) -> dict[str, Any]:
        costs = [report.costs[operation] for report in reports]
        wall_ns = self.tick_ns * statistics.median(cost.wall_ticks for cost in costs)
        names = ("ipis",) if self.case.system == "linux" else _COUNTS
        counts = {name: statistics.median_low(getattr(c, name) for c in costs) for name in names}
        calls = costs[0].calls
        return {"calls": calls, "ops_per_second": round(calls * 1e9 / wall_ns)} | counts


def _ticks_per_call(report: Report, operation: str) -> float:
    return report.costs[operation].core_ticks / report.costs[operation].calls


def _times(operation: str, samples: Sequence[float]) -> dict[str, Any]:
    return {
        "operation": operation,
        "ns_per_op": round(statistics.median(samples), 1),
        "ns_min": round(min(samples), 1),
        "ns_max": round(max(samples), 1),
        "ns_stdev": round(statistics.stdev(samples), 1) if len(samples) > 1 else None,
        "samples": [round(sample, 1) for sample in samples],
    }


def _amounts(plan: Plan, reports: Sequence[Report]) -> dict[str, Any]:
    if plan.benchmark == "heaps":
        return {"size": plan.size}
    if name := {"exmap": "batch", "vmcache": "size"}.get(plan.benchmark):
        return {"pages": plan.amount, name: plan.size}
    if plan.benchmark != "overhead":
        return {"holes" if plan.benchmark == "holes" else "pages": plan.amount}
    used = statistics.median(report.used_bytes for report in reports)
    return {"size": plan.size, "overhead": round(used / (plan.amount * plan.size) - 1, 4)}
