"""Rows as tables, plots and remarks, the same for the terminal and the page."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from pagewalk.bench.rows import Row
from pagewalk.client.plot import Kind, Plot
from pagewalk.client.table import Table
from pagewalk.guest.assets import KERNEL_FOR_BENCHMARKS
from pagewalk.wire.schema import BENCHMARKS

_ACROSS = {
    "holes": "holes",
    "overhead": "size",
    "boot": "memory",
    "vmcache": "size",
    "exmap": "batch",
}


class Section(NamedTuple):
    benchmark: str
    table: Table
    plots: list[Plot]


def sections(rows: Sequence[Row]) -> Iterator[Section]:
    for benchmark in BENCHMARKS:
        if own := [row for row in rows if row.benchmark == benchmark]:
            yield Section(benchmark, _table(own), _plots(own))


def remarks(rows: Sequence[Row]) -> list[str]:
    found = [row.note for row in rows if row.note]
    if crowded := sorted({row.cores for row in rows if row.oversubscribed}):
        found.append(
            f"With {', '.join(map(str, crowded))} cores there are more cores than the host's "
            f"{rows[0].host_cpus} CPUs. Those times are its scheduler's; trust only the counts."
        )
    slow = {row.kernel for row in rows if row.system != "linux"} - {KERNEL_FOR_BENCHMARKS.name}
    found += [
        f"{name} is built for stepping, and is many times slower than bench.elf." for name in slow
    ]
    return list(dict.fromkeys(found))


def setting(rows: Sequence[Row]) -> str:
    kernels = ", ".join(dict.fromkeys(f"{row.kernel} ({row.build[:8]})" for row in rows))
    first, counts = rows[0], [len(row.samples) for row in rows]
    repeats = " to ".join(map(str, sorted({min(counts), max(counts)})))
    return (
        f"{kernels} on QEMU {first.qemu_version} ({first.accelerator}), on {first.host_cpus} CPUs "
        f"of {first.host_cpu}. Medians of {repeats} passes, after {first.warmups} to warm up."
    )


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(value) if value >= 100 else round(value, 2)


def _point(row: Row) -> tuple[object, ...]:
    """What two systems must share to be compared."""
    return row.operation, row.cores, getattr(row, _ACROSS.get(row.benchmark, "cores"))


def _table(rows: list[Row]) -> Table:
    benchmark = rows[0].benchmark
    # All are compared with Linux's first variant.
    on_linux = {_point(row): row.ns_per_op for row in reversed(rows) if row.system == "linux"}
    operations = list(dict.fromkeys(row.operation for row in rows))

    def line(row: Row) -> dict[str, Any]:
        cells: dict[str, Any] = {"operation": row.operation, "cores": row.cores}
        if across := _ACROSS.get(benchmark):
            cells["pool size" if benchmark == "vmcache" else across] = getattr(row, across)
        cells |= {"system": row.system, "variant": row.variant}
        if benchmark == "overhead":
            cells["lost per byte"] = row.overhead
        unit, factor = ("ms", 1e6) if benchmark == "boot" else ("ns", 1)
        cells[unit] = _rounded(row.ns_per_op / factor)
        cells["spread"] = f"±{(row.ns_max - row.ns_min) / 2 / row.ns_per_op:.0%}"
        linux = on_linux.get(_point(row))
        cells["× Linux"] = _rounded(linux / row.ns_per_op) if linux else None  # noqa: RUF001
        if benchmark == "heaps":
            cells["instr."] = row.instructions_per_op and round(row.instructions_per_op)
            if row.operation == "replay":
                cells |= {"least memory": row.least_memory, "code size": row.code_size}
        elif benchmark not in ("boot", "overhead"):
            cells["calls/s"] = row.ops_per_second
            cells["instr."] = row.instructions_per_op and round(row.instructions_per_op)
            cells |= {"waits": row.lock_waits, "lost CAS": row.lost_swaps, "IPIs": row.ipis}
        return cells

    ordered = sorted(rows, key=lambda row: (operations.index(row.operation), _point(row)))
    table = Table(map(line, ordered), title=benchmark)
    return table.select(
        *(name for name in table.columns if any(v is not None for v in table[name]))
    )


def _plots(rows: list[Row]) -> list[Plot]:
    benchmark = rows[0].benchmark
    if benchmark == "overhead":
        return [_plot(rows, "size", "bytes lost for each byte asked for", lambda row: row.overhead)]
    if benchmark == "boot":
        fewest = min(row.cores for row in rows), min(row.memory for row in rows)
        by_memory = [row for row in rows if row.cores == fewest[0]]
        by_cores = [row for row in rows if row.memory == fewest[1]]
        return [
            _plot(
                chosen,
                x,
                f"milliseconds to boot, by {x}",
                lambda row: row.ns_per_op / 1e6,
                is_log=True,
            )
            for chosen, x in ((by_memory, "memory"), (by_cores, "cores"))
        ]
    if benchmark == "heaps":
        return _plots_of_heaps(rows)
    x = _ACROSS.get(benchmark, "cores")
    if benchmark in ("vmcache", "exmap"):
        most = max(row.cores for row in rows)
        chosen = [row for row in rows if row.cores == most]
        each = "page" if benchmark == "exmap" else "call, by the pool's size"
        title = f"on {most} core{'s' * (most > 1)}, nanoseconds for each {each}"
        return [_plot(chosen, x, title, lambda row: row.ns_per_op, is_log=benchmark == "exmap")]
    if benchmark in ("snapshot", "page-present"):
        return [_plot(rows, x, "microseconds for each call", lambda row: row.ns_per_op / 1e3)]
    plots = [_plot(rows, x, "nanoseconds for each call", lambda row: row.ns_per_op, is_log=True)]
    if any(row.cores > 1 for row in rows):
        plots.append(
            _plot(
                rows,
                x,
                "calls a second, all cores together",
                lambda row: row.ops_per_second,
                is_log=True,
            )
        )
    if any(row.ipis for row in rows):
        freeing = [row for row in rows if row.operation == "free"] or rows
        plots.append(
            _plot(freeing, x, "IPIs for each call", lambda row: (row.ipis or 0) / row.calls)
        )
    return plots


def _plots_of_heaps(rows: list[Row]) -> list[Plot]:
    points: dict[tuple[str, str | None], dict[str, Any]] = {}
    for row in rows:
        point = points.setdefault((row.system, row.variant), {"design": row.system})
        point |= {"heap": row.variant, "least memory": row.least_memory, "code size": row.code_size}
        point[row.operation] = float(f"{row.ns_per_op:.3g}")
    charts = {
        "heaps: nanoseconds to start, and for each call": ("start", "replay"),
        "heaps: bytes of memory and of code": ("least memory", "code size"),
    }
    table = Table(points.values())
    return [
        Plot(table, "design", columns, "heap", "bar", title, log_x=False, log_y=False)
        for title, columns in charts.items()
    ]


def _plot(
    rows: list[Row],
    x: str,
    title: str,
    value_of: Callable[[Row], float | None],
    *,
    is_log: bool = False,
) -> Plot:
    """A chart for each operation, and a colour for each system and variant."""
    points: dict[tuple[str, int], dict[str, Any]] = {}
    # The baseline is the one most often left out, and the others should then keep their colours.
    for row in sorted(rows, key=lambda row: row.system == "global"):
        across = getattr(row, x)
        name = f"{row.system}, {row.variant}" if row.variant else row.system
        point = points.setdefault((name, across), {x: across, "system": name})
        value = value_of(row)
        point[row.operation] = value and float(f"{value:.3g}")
    operations = tuple(dict.fromkeys(row.operation for row in rows))
    kind: Kind = "bar" if len({across for _, across in points}) <= 3 else "line"
    title = f"{rows[0].benchmark}: {title}"
    return Plot(
        Table(points.values()),
        x,
        operations,
        "system",
        kind,
        title,
        log_x=x != "size",
        log_y=is_log,
    )
