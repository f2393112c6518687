"""`apps::heaps::tlsf::Tlsf`: blocks with headers, and a list for each range of sizes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.allocators.links import DamageError, linked_records
from pagewalk.walker.exhibits import column, record_at, record_size
from pagewalk.walker.kernel import Kernel, Range

_FREE_BIT = 1
_HEADER_SIZE = record_size("tlsf_block")


class Header(NamedTuple):
    address: int
    size: int  # with the free bit
    below: int

    @property
    def is_free(self) -> bool:
        return bool(self.size & _FREE_BIT)

    @property
    def payload(self) -> Range:
        return Range.of(self.address + _HEADER_SIZE, self.size & ~_FREE_BIT)


class _Links(NamedTuple):
    address: int
    next: int


def columns(kernel: Kernel) -> int:
    """A list's index is `columns * row + column`."""
    return kernel.constant("apps::heaps::tlsf::columns")


def sizes_of_list(kernel: Kernel, index: int) -> Range:
    row, place = divmod(index, columns(kernel))
    width = kernel.constant("apps::heaps::least_alignment") << max(row - 1, 0)
    return Range.of((place + (columns(kernel) if row else 0)) * width, width)


def _header_at(kernel: Kernel, address: int) -> Header:
    header = record_at(kernel, address, "tlsf_block", Header)
    if header is None:
        raise DamageError(address)
    return header


def headers(kernel: Kernel, region: Range) -> Iterator[Header]:
    """From the lowest up, without the empty block that ends them."""
    alignment = kernel.constant("apps::heaps::least_alignment")
    below, block = Header(0, 0, 0), _header_at(kernel, region.start)
    while size := block.payload.size:
        if (
            block.below != below.address
            or (block.is_free and below.is_free)
            or size % alignment
            or size >= region.end - block.payload.start
        ):
            raise DamageError(block.address)
        yield block
        below, block = block, _header_at(kernel, block.payload.end)
    if block.payload.start != region.end:
        raise DamageError(block.address)


def free_lists(kernel: Kernel, region: Range) -> Iterator[tuple[int, Iterator[Header]]]:
    """The index of each list that is not empty, and its blocks."""
    payloads = Range(region.start + _HEADER_SIZE, region.end)
    bitmaps = column(kernel, "tlsf_bitmap.bits")
    for index, first in enumerate(column(kernel, "tlsf_list.first")):
        row, place = divmod(index, columns(kernel))
        if row >= len(bitmaps) or bool(bitmaps[row] >> place & 1) != bool(first):
            raise DamageError(region.start)
        if first:
            links = linked_records(kernel, first, "tlsf_links", _Links, payloads)
            yield index, (_header_at(kernel, each.address - _HEADER_SIZE) for each in links)


def free_memory(kernel: Kernel, region: Range) -> Iterator[Range]:
    unlisted = sum(header.is_free for header in headers(kernel, region))
    for index, blocks in free_lists(kernel, region):
        for block in blocks:
            yield block.payload
            unlisted -= 1
            if not block.is_free or not sizes_of_list(kernel, index).contains(block.payload.size):
                raise DamageError(block.payload.start)
    if unlisted:
        raise DamageError(region.start)
