"""`vms::Superblocks`: one byte for each slice of the address space says which core owns it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pagewalk.walker.kernel import WORD_MASK, Elements, Kernel, Range


class SuperblockRun(NamedTuple):
    """Neighbours that hold the same byte: a core's number, or else free or reserved."""

    first: int
    length: int
    byte: int
    range: Range


def superblock_area(kernel: Kernel) -> Range:
    """Empty in the global design."""
    return kernel.space["superblocks.area_"].range


def superblock_size(kernel: Kernel) -> int:
    return kernel.space["superblocks.size_"].value


def owner_bytes(kernel: Kernel) -> Elements:
    size = superblock_size(kernel)
    count = superblock_area(kernel).size // size if size else 0
    return kernel.space["superblocks.owners_"].elements().first(count)


def superblock_runs(kernel: Kernel) -> Iterator[SuperblockRun]:
    """All superblocks, ascending."""
    base, size = superblock_area(kernel).start, superblock_size(kernel)
    first = 0
    for byte, run in groupby(owner_bytes(kernel).read()):
        length = len(bytes(run))
        start, end = base + first * size, base + (first + length) * size
        yield SuperblockRun(first, length, byte, Range(start & WORD_MASK, end & WORD_MASK))
        first += length


def superblock_at(kernel: Kernel, address: int) -> int | None:
    """The number of the superblock that holds an address."""
    area, size = superblock_area(kernel), superblock_size(kernel)
    if not size or not area.contains(address):
        return None
    index = (address - area.start) // size
    return index if index < len(owner_bytes(kernel)) else None


def overflow_zone(kernel: Kernel) -> Range:
    """What small superblocks leave of the platform's area. Empty in the global design."""
    end = kernel.platform["superblock_area"].range.end
    return Range(end if kernel.design == "global" else superblock_area(kernel).end, end)
