"""The plans of the benchmarks that measure guest/apps, and what their machines need."""

from typing import Any, NamedTuple

from pagewalk.bench.malloc_trace import sqlite_trace
from pagewalk.bench.plan import VARIANTS, Plan
from pagewalk.errors import InputError
from pagewalk.guest.config import LARGEST_DISK, MIB, MachineConfig
from pagewalk.wire.schema import PAGE_SIZE

PAGES = {"vmcache": 4096, "exmap": 16_384, "snapshot": 16_384, "page-present": 16_384}
BENCHMARKS = (*PAGES, "heaps")
ON_A_DISK = ("vmcache", "heaps")  # which neither Linux's first process nor OSv has here
BATCHES = (1, 8, 64, 512)
HEAP_SIZE = 128 * MIB
TIMES_THE_POOL = 8

_FRAMES_OF_A_CORE = 8  # more than a B+tree needs at the least


class Setup(NamedTuple):
    plans: list[Plan]
    needed_bytes: int
    keys: dict[str, Any] = {}  # noqa: RUF012
    note: str | None = None


def setup_for(benchmark: str, system: str, config: MachineConfig, pages: int | None) -> Setup:
    if benchmark == "heaps":
        return _heaps(config)
    plan = Plan(benchmark, config.cores, pages or PAGES[benchmark], seed=config.seed)
    size = plan.amount * PAGE_SIZE
    if benchmark == "vmcache":
        return _vmcache(plan)
    if benchmark == "page-present":
        return Setup([plan], size)
    if benchmark == "snapshot":
        own = [name for name in VARIANTS[benchmark] if (name == "fork") == (system == "linux")]
        return Setup([plan._replace(variant=name) for name in own], 2 * size)
    supplies = ("faults", "one-range") if system == "linux" else VARIANTS[benchmark]
    plans = [plan._replace(variant=name, size=batch) for name in supplies for batch in BATCHES]
    return Setup(plans, config.cores * 8 * max(BATCHES) * PAGE_SIZE)


def _vmcache(plan: Plan) -> Setup:
    """The file has twice the tree's pages, and so has the larger pool."""
    fewest = TIMES_THE_POOL * _FRAMES_OF_A_CORE * plan.cores
    most = (LARGEST_DISK - MIB) // PAGE_SIZE // 2
    if not fewest <= plan.amount <= most:
        raise InputError(
            f"On {plan.cores} cores the tree of `vmcache` has {fewest:,} to {most:,} pages, "
            f"not {plan.amount:,}."
        )
    whole = 2 * plan.amount * PAGE_SIZE
    pools = (plan.amount // TIMES_THE_POOL * PAGE_SIZE, whole)
    plans = [plan._replace(variant=name, size=n) for name in VARIANTS["vmcache"] for n in pools]
    return Setup(plans, whole + whole // 8, {"disk": whole + MIB})


def _heaps(config: MachineConfig) -> Setup:
    """The machine's own heap only lends its region, and bootalloc keeps nothing there."""
    trace, size = sqlite_trace(), config.heap_size or HEAP_SIZE
    application = config.build().application
    hooks = {"app_heap_init", "app_malloc", "app_free"}
    has_own = application is not None and hooks <= set(application.hooks)
    names = [name for name in VARIANTS["heaps"] if name != "app" or has_own]
    note = (
        f"The trace is of {trace.source}: {trace.calls:,} calls, which hold at most "
        f"{trace.most_held:,} bytes."
    )
    if has_own:
        note += " An application is compiled for stepping, which makes `app` slower and larger."
    elif application:
        note += f" The application is left out, as it lacks one of {', '.join(sorted(hooks))}."
    disk = -(-len(trace.packed) // MIB) * MIB
    return Setup(
        [Plan("heaps", 1, trace.calls, size, variant=name) for name in names],
        2 * size,
        {"disk": disk, "heap": "bootalloc", "heap_size": size},
        note,
    )
