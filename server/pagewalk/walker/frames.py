"""`vms::PhysicalMemory`: which frames are used, whichever allocator the design has."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from pagewalk.walker.kernel import Kernel, Range
from pagewalk.walker.llfree import children, llfree
from pagewalk.walker.pooled import pooled_frames


class BootRange(NamedTuple):
    """Physical memory that was never free."""

    range: Range
    use: str  # hole, kernel or metadata


def boot_ranges(kernel: Kernel) -> Iterator[BootRange]:
    end_of_previous = 0
    for region in kernel.regions:
        if end_of_previous < region.range.start:
            yield BootRange(Range(end_of_previous, region.range.start), "hole")
        if region.is_kernels:
            yield BootRange(region.range, "kernel")
        end_of_previous = region.range.end
    yield BootRange(kernel.space["memory.metadata_"].range, "metadata")


def used_rows(kernel: Kernel) -> list[int]:
    """Words with a bit for each used frame. LLFree marks a huge block in its child instead."""
    if pooled := pooled_frames(kernel):
        return pooled["used_.rows_"].elements().values()
    allocator = llfree(kernel)
    return allocator["lower_.bits_.rows_"].elements().values() if allocator else []


def lent_rows(kernel: Kernel) -> list[int]:
    """Words with a bit for each frame that the application holds through the kernel API."""
    return kernel.space["memory.lent.rows_"].elements().values()


def lent_frames(kernel: Kernel) -> Iterator[int]:
    """Their numbers."""
    rows, row_frames = lent_rows(kernel), kernel.constant("vms::row_frames")
    for row, bits in compress(enumerate(rows), rows):
        yield from (row * row_frames + bit for bit in range(row_frames) if bits >> bit & 1)


class LentFrames:
    """`physical in LentFrames(kernel)`: whether the application had the frame at that address."""

    def __init__(self, kernel: Kernel) -> None:
        self._rows = lent_rows(kernel)
        self._row_frames = kernel.constant("vms::row_frames")
        self._page_size = kernel.page_size

    def __contains__(self, physical: int) -> bool:
        row, bit = divmod(physical // self._page_size, self._row_frames)
        return row < len(self._rows) and bool(self._rows[row] >> bit & 1)


class UsedFrames:
    """`number in UsedFrames(kernel)`: whether the allocator had a frame as used."""

    def __init__(self, kernel: Kernel) -> None:
        self._rows = used_rows(kernel)
        self._huge = {child.number for child in children(kernel) if child.huge}
        self._row_frames = kernel.constant("vms::row_frames")
        self._child_frames = kernel.constant("vms::child_frames")

    def __contains__(self, number: int) -> bool:
        row, bit = divmod(number, self._row_frames)
        if row >= len(self._rows):
            return False
        return bool(self._rows[row] >> bit & 1) or number // self._child_frames in self._huge
