"""`apps::heaps::mimalloc::Mimalloc`: segments, their pages, and each page's three lists."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from pagewalk.walker.allocators.heap import backend
from pagewalk.walker.allocators.links import DamageError, linked, linked_records
from pagewalk.walker.exhibits import records
from pagewalk.walker.kernel import WORD_MASK, Kernel, Object, Range

_PAGE = "apps::heaps::mimalloc::Page"


class Segment(NamedTuple):
    address: int
    size: int
    owner: int
    pages: int  # a bit for each that is in use
    large: int  # the size of its one block, or 0


class Page(NamedTuple):
    address: int  # of its record
    start: int
    block_size: int
    cut: int
    used: int
    free: int
    local_free: int
    thread_free: int
    next: int


class Block(NamedTuple):
    address: int
    next: int


def segments(kernel: Kernel) -> Iterator[Segment]:
    return records(kernel, "mi_segment", Segment)


def _mimalloc(kernel: Kernel, region: Range) -> Object:
    found = kernel.follow(backend(kernel), "apps::heaps::mimalloc::Mimalloc")
    if found is None:
        raise DamageError(region.start)
    return found


def _page_at(kernel: Kernel, address: int) -> Page | None:
    page = Object(kernel, _PAGE, kernel.physical(address))
    if not kernel.can_read(page.physical, page.type.size):
        return None
    return Page(address, *(page[name].value for name in Page._fields[1:]))


def pages(kernel: Kernel, region: Range) -> Iterator[tuple[int, Page]]:
    """Each with its core, by size, and then in the order in which malloc tries them."""
    mimalloc, size = _mimalloc(kernel, region), kernel.layout.types[_PAGE].size
    for core, heap in enumerate(mimalloc["heaps_"].elements()):
        for first in filter(None, heap["pages"].elements().values()):
            for page in linked(first, partial(_page_at, kernel), size, mimalloc["region_"].range):
                yield core, page


def blocks(kernel: Kernel, page: Page, first: int) -> Iterator[Block]:
    """Those in one of a page's lists. Any damage is blamed on the page."""
    try:
        yield from linked_records(kernel, first, "mi_block", Block, _cut_part(page))
    except DamageError:
        raise DamageError(page.address) from None


def _cut_part(page: Page) -> Range:
    return Range.of(page.start, page.cut * page.block_size)


def unused_segments(kernel: Kernel, region: Range) -> Iterator[Range]:
    mimalloc = _mimalloc(kernel, region)
    whole, size = mimalloc["region_"].range, kernel.constant("apps::heaps::mimalloc::segment_size")
    slots = mimalloc["is_slot_used_"].elements().first(whole.size // size).values()
    return (Range.of(whole.start + at * size, size) for at, used in enumerate(slots) if not used)


def free_memory(kernel: Kernel, region: Range) -> Iterator[Range]:
    whole = _mimalloc(kernel, region)["region_"].range
    for _, page in pages(kernel, region):
        if not whole.covers(_cut_part(page)):
            raise DamageError(page.address)
        listed = 0
        for first in (page.free, page.local_free):
            for block in blocks(kernel, page, first):
                listed += 1
                yield Range.of(block.address, page.block_size)
        if listed + page.used & WORD_MASK != page.cut:
            raise DamageError(page.address)
        for block in blocks(kernel, page, page.thread_free):
            yield Range.of(block.address, page.block_size)
    yield from unused_segments(kernel, region)
