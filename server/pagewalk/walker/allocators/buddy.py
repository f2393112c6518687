"""`apps::heaps::buddy::Buddy`: a list of free blocks for each order, and a bit for each page."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.allocators.links import DamageError, linked_records
from pagewalk.walker.exhibits import column, record_at
from pagewalk.walker.kernel import Kernel, Range

_ROW_BITS = 64


class FreeBlock(NamedTuple):
    address: int
    size: int
    next: int


def free_lists(kernel: Kernel, region: Range) -> Iterator[tuple[int, Iterator[FreeBlock]]]:
    """Each order whose list is not empty, and its blocks."""
    for order, first in enumerate(column(kernel, "buddy_list.first")):
        if first:
            yield order, linked_records(kernel, first, "buddy_free", FreeBlock, region)


def free_memory(kernel: Kernel, region: Range) -> Iterator[Range]:
    rows = column(kernel, "buddy_row.bits")

    def is_free_block(address: int, size: int) -> bool:
        row, bit = divmod((address - region.start) // kernel.page_size, _ROW_BITS)
        if not region.contains(address) or row >= len(rows) or rows[row] >> bit & 1:
            return False
        block = record_at(kernel, address, "buddy_free", FreeBlock)
        return block is not None and block.size == size

    listed = 0
    for order, blocks in free_lists(kernel, region):
        size = kernel.page_size << order
        for address, *_ in blocks:
            yield Range.of(address, size)
            listed += 1 << order
            is_unmerged = is_free_block(address ^ size, size)
            if address % size or not is_free_block(address, size) or is_unmerged:
                raise DamageError(address)
    if listed != sum(_ROW_BITS - bin(row).count("1") for row in rows):
        raise DamageError(region.start)
