"""Who uses a frame. Nothing in the kernel records that, so every structure is asked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.allocators.heap import heap
from pagewalk.walker.buckets import buckets, slabs
from pagewalk.walker.frames import boot_ranges, lent_frames
from pagewalk.walker.heap import HeapPage, heap_pages, heap_slabs
from pagewalk.walker.kernel import Kernel
from pagewalk.walker.paging import Entry, managed_entries, root_table
from pagewalk.walker.pooled import free_blocks, page_pools
from pagewalk.walker.systems.files import cached_pages


class FrameUser(NamedTuple):
    """`role` is hole, kernel, metadata, root_table, table, page, slab, heap_slab, heap_page, lent,
    page_cache, heap_region, or for the global design's free frames page_pool or free_list."""

    role: str
    entry: Entry | None = None  # of a table or a page
    heap_page: HeapPage | None = None
    number: int | None = None  # of a slab's bucket, of a pool, or of a cached block


def frame_users(kernel: Kernel, number: int) -> Iterator[FrameUser]:
    """The linear map, which shows every frame, does not count."""
    frame = number * kernel.page_size
    yield from (FrameUser(use) for frames, use in boot_ranges(kernel) if frames.contains(frame))
    if frame == root_table(kernel):
        yield FrameUser("root_table")
    for entry in managed_entries(kernel):
        if 0 <= frame - entry.frame < (entry.size if entry.is_page else 1):
            yield FrameUser("page" if entry.is_page else "table", entry)
    for bucket in buckets(kernel):
        if any(slab.physical == frame for slab in slabs(bucket)):
            yield FrameUser("slab", number=bucket.number)
    if any(slab.physical == frame for slab in heap_slabs(kernel)):
        yield FrameUser("heap_slab")
    for page in heap_pages(kernel):
        if kernel.physical(page.start) == frame:
            yield FrameUser("heap_page", heap_page=page)
    if number in lent_frames(kernel):
        yield FrameUser("lent")
    for cached in cached_pages(kernel):
        if cached.frame == frame:
            yield FrameUser("page_cache", number=cached.block)
    if (found := heap(kernel)) and found.region.contains(kernel.linear_base + frame):
        yield FrameUser("heap_region")
    for pool in page_pools(kernel):
        if number in pool.frames():
            yield FrameUser("page_pool", number=pool.key)
    if any(block.contains(frame) for block in free_blocks(kernel)):
        yield FrameUser("free_list")
