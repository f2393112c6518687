"""exmap's surface and interfaces."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import wants_all
from pagewalk.gdb_helpers.output import facts, long_table
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.files import describe_file
from pagewalk.walker.kernel import Range
from pagewalk.walker.paging import Entry, pages
from pagewalk.walker.systems import exmap as walker_exmap


def exmap(text: str) -> Iterator[str]:
    """vm exmap [all]: exmap's interfaces, and what is mapped on its surface.

    An interface's waiting frames join its free list after a shootdown.
    """
    kernel, is_whole = current_kernel(), wants_all(text, "exmap")
    found = walker_exmap.exmap(kernel)
    if found is None:
        yield "There is no exmap. `exmap_create` makes one."
        return
    mapped, interfaces = list(pages(kernel, found.surface)), list(walker_exmap.interfaces(kernel))
    listed = sum(each.free + each.waiting for each in interfaces)
    elsewhere = found.pool - len(mapped) - listed
    unaccounted = f"{elsewhere:,}, which a call has in hand or has lost" if elsewhere > 0 else ""
    yield f"exmap's surface is {wording.span(*found.surface)}."
    yield from facts(
        [
            ("file", describe_file(kernel, found.file) if found.file else ""),
            ("pool", wording.plural(found.pool, "frame")),
            ("mapped", f"{len(mapped):,}"),
            ("in lists", f"{listed:,}"),
            ("in neither", unaccounted),
        ]
    )
    rows = (
        [
            *map(str, (each.number, each.free, each.waiting, each.steals)),
            str(each.last_victim) if each.steals else "-",
        ]
        for each in interfaces
    )
    headings = (">Interface", ">Free", ">Waiting", ">Steals", ">Last victim")
    yield from long_table(headings, rows, is_whole=True)

    size = kernel.page_size
    runs = (
        (
            wording.interval(range((start - found.start) // size, (end - found.start) // size)),
            f"{start:#x}",
            f"{end:#x}",
            wording.size(end - start),
        )
        for start, end in _runs(mapped)
    )
    yield from long_table(("Mapped pages", ">Start", ">End", ">Size"), runs, is_whole=is_whole)


def _runs(entries: list[Entry]) -> Iterator[Range]:
    for _, grouped in groupby(enumerate(entries), lambda at: at[1].address // at[1].size - at[0]):
        run = [entry for _, entry in grouped]
        yield Range(run[0].address, run[-1].address + run[-1].size)
