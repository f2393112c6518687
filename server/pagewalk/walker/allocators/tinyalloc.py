"""`apps::heaps::tinyalloc::Tiny`: three lists of descriptors, and the top of the used memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.allocators.links import DamageError, linked_records
from pagewalk.walker.exhibits import only_record, record_size
from pagewalk.walker.kernel import WORD_MASK, Kernel, Range


class Tiny(NamedTuple):
    key: int
    top: int
    fresh: int
    used: int
    free: int


class Descriptor(NamedTuple):
    address: int
    start: int
    size: int
    next: int


def tinyalloc(kernel: Kernel, region: Range) -> Tiny:
    found = only_record(kernel, "tinyalloc", Tiny)
    if found is None:
        raise DamageError(region.start)
    return found


def descriptors(kernel: Kernel, region: Range, first: int) -> Iterator[Descriptor]:
    """Those of one list."""
    return linked_records(kernel, first, "tiny_block", Descriptor, region)


def free_memory(kernel: Kernel, region: Range) -> Iterator[Range]:
    state = tinyalloc(kernel, region)
    unlisted = kernel.constant("apps::heaps::tinyalloc::descriptor_count")
    end = region.start + unlisted * record_size("tiny_block")
    for first in (state.fresh, state.used, state.free):
        for block in descriptors(kernel, region, first):
            unlisted -= 1
            end += block.size
            if first == state.free:
                yield Range.of(block.start, block.size)
    yield Range(state.top, region.end)
    if unlisted or end & WORD_MASK != state.top:
        raise DamageError(region.start)
