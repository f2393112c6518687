"""The region, its snapshots, and the frames that they share."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import wants_all
from pagewalk.gdb_helpers.output import facts, long_table, paint
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.walker import Kernel
from pagewalk.walker.kernel import Range
from pagewalk.walker.systems.snapshots import Region, View, region, share_counts, views


def snapshots(text: str) -> Iterator[str]:
    """vm snapshots [all]: the frame of each page, in the region and its snapshots.

    `w` marks an entry that permits writes. `+N` is the frame's count: N more
    entries lead to it.
    """
    kernel, is_whole = current_kernel(), wants_all(text, "snapshots")
    primary = region(kernel)
    if primary is None:
        yield "There is no region. `region_create` makes one."
        return
    live, counts = list(views(kernel)), share_counts(kernel)
    yield f"The region is {wording.span(*Range.of(primary.start, primary.size))}."
    yield from facts(
        [
            ("flags", " ".join(wording.flags_in("region.flags", primary.flags)) or "none"),
            ("copied", f"{wording.plural(primary.copies, 'page')}, on write"),
            ("helped with", wording.plural(primary.helped, "page table") if primary.helped else ""),
            ("kept", f"{wording.plural(primary.kept, 'frame')} for copies" if primary.kept else ""),
            ("under way", paint(_job(primary), "yellow")),
        ]
    )
    totals = (
        (
            _name(view),
            f"{view.start:#x}",
            str(len(view.entries)),
            str(sum(entry.frame in counts for entry in view.entries.values())),
        )
        for view in live
    )
    yield from long_table(("View", ">Start", ">Frames", ">Shared"), totals, is_whole=True)

    rows = (
        [str(offset // kernel.page_size), *(_cell(kernel, view, offset, counts) for view in live)]
        for offset in sorted({offset for view in live for offset in view.entries})
    )
    yield from long_table((">Page", *map(_name, live)), rows, is_whole=is_whole)


def _name(view: View) -> str:
    return "Region" if view.snapshot is None else f"Snapshot {view.snapshot}"


def _job(primary: Region) -> str:
    if not primary.job:
        return ""
    tables = f"{wording.plural(primary.unfinished, 'page table')} unfinished"
    return (
        f"{wording.name_in('region.job', primary.job)}, {tables}, {primary.unclaimed:,} unclaimed"
    )


def _cell(kernel: Kernel, view: View, offset: int, counts: dict[int, int]) -> str:
    entry = view.entries.get(offset)
    if entry is None:
        return "-"
    others = f" +{counts[entry.frame]}" if entry.frame in counts else ""
    return f"{entry.frame // kernel.page_size}{' w' if entry.is_writable else ''}{others}"
