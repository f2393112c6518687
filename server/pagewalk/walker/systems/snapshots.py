"""`apps::Region`: memory, and the read-only views that share its frames."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from pagewalk.walker.exhibits import column, exhibits_of, only_record
from pagewalk.walker.kernel import Kernel, Range
from pagewalk.walker.paging import Entry, page_entries


class Region(NamedTuple):
    key: int
    start: int
    size: int
    flags: int
    job: int
    unclaimed: int  # page tables, as the next two
    unfinished: int
    helped: int
    copies: int
    kept: int


class View(NamedTuple):
    """The region itself, or a snapshot."""

    snapshot: int | None
    start: int
    entries: dict[int, Entry]  # by their pages' offsets


def region(kernel: Kernel) -> Region | None:
    return only_record(kernel, "region", Region)


def views(kernel: Kernel) -> Iterator[View]:
    """The region first. A snapshot counts only while it can be read."""
    primary = region(kernel)
    if primary is None:
        return
    snapshots = (each for each in enumerate(column(kernel, "snapshot.start")) if each[1])
    for number, start in ((None, primary.start), *snapshots):
        found = page_entries(kernel, Range.of(start, primary.size))
        yield View(number, start, {entry.address - start: entry for entry in found})


def share_counts(kernel: Kernel) -> dict[int, int]:
    """By a shared frame's physical address, how many entries lead to it besides the first."""
    counts: dict[int, int] = {}
    for exhibit in exhibits_of(kernel, "shared_frame"):
        frames, (others,) = exhibit.read()
        counts.update(compress(zip(frames, others), others))
    return counts
