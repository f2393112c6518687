"""The invariants of the systems above the kernel API. Mirrors agent/inspect/check_systems.cc."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.walker.allocators import bootalloc, buddy, mimalloc, tinyalloc, tlsf
from pagewalk.walker.allocators.heap import Heap, Ledger, heap
from pagewalk.walker.allocators.links import DamageError
from pagewalk.walker.frames import LentFrames
from pagewalk.walker.invariants.violation import Violation
from pagewalk.walker.kernel import WORD_MASK, Kernel
from pagewalk.walker.paging import page_entries
from pagewalk.walker.systems.btree import BTreeNode, btree, btree_node
from pagewalk.walker.systems.exmap import Exmap, exmap, interfaces
from pagewalk.walker.systems.files import PageCache, UseFinder, cached_pages, page_cache
from pagewalk.walker.systems.snapshots import share_counts, views
from pagewalk.walker.systems.vmcache import (
    EVICTED,
    Page,
    VmCache,
    holders,
    resident_set,
    vmcache,
    vmcache_pages,
)

_FREE_MEMORY = {
    "bootalloc": bootalloc.free_memory,
    "buddy": buddy.free_memory,
    "tlsf": tlsf.free_memory,
    "tinyalloc": tinyalloc.free_memory,
    "mimalloc": mimalloc.free_memory,
}


def check_systems(kernel: Kernel) -> Iterator[Violation]:
    lent = LentFrames(kernel)
    if of_files := page_cache(kernel):
        yield from _check_page_cache(kernel, of_files, lent)
    if surface := exmap(kernel):
        yield from _check_exmap(kernel, surface, lent)
    if cache := vmcache(kernel):
        pages = list(vmcache_pages(kernel))
        yield from _check_page_words(kernel, pages)
        yield from _check_resident_set(kernel, cache, pages)
    yield from _check_region(kernel, lent)
    if found := heap(kernel):
        yield from _check_allocator(kernel, found)


def _check_page_cache(kernel: Kernel, cache: PageCache, lent: LentFrames) -> Iterator[Violation]:
    resident, finder = list(cached_pages(kernel)), UseFinder(kernel)
    for page in resident:
        if page.frame not in lent:
            yield Violation("system_frame", page.frame, page.block)
        for use in finder.uses_of(page):
            if use.entry.is_writable and not use.mapping.shared:
                yield Violation("private_page_shared", use.address, page.block)
    counted = cache.misses - cache.evictions & WORD_MASK
    if len(resident) != counted:
        yield Violation("page_cache_count", len(resident), counted)


def _check_exmap(kernel: Kernel, found: Exmap, lent: LentFrames) -> Iterator[Violation]:
    frames = sum(interface.free for interface in interfaces(kernel))
    for entry in page_entries(kernel, found.surface):
        if entry.frame not in lent:
            yield Violation("system_frame", entry.frame, entry.address)
        frames += 1
    if frames & WORD_MASK != found.pool:
        yield Violation("exmap_frames", frames & WORD_MASK, found.pool)


def _check_page_words(kernel: Kernel, pages: list[Page]) -> Iterator[Violation]:
    held = holders(kernel)
    for page in pages:
        if page.is_fixed and page.number not in held:
            yield Violation("page_fixed", page.number, page.state)
        if page.shape and page.is_dirty and page.state == EVICTED:
            yield Violation("dirty_page_lost", page.number)


def _check_resident_set(kernel: Kernel, cache: VmCache, pages: list[Page]) -> Iterator[Violation]:
    tree, resident, frames = btree(kernel), resident_set(kernel), 0
    for slot, page in resident.items():
        node = btree_node(kernel, cache, page) if page < len(pages) else None
        if node is None:
            yield Violation("page_without_frame", page, slot)
            return
        if tree and page < tree.pages and not _is_sound(node, len(pages)):
            yield Violation("btree_node", page, node.key_count)
        frames += pages[page].size // kernel.page_size
    not_evicted = sum(page.state != EVICTED for page in pages)
    if len(resident) != not_evicted or frames & WORD_MASK != cache.used:
        yield Violation("resident_set", len(resident), not_evicted)


def _is_sound(node: BTreeNode, page_count: int) -> bool:
    is_sorted = node.keys == sorted(set(node.keys))
    return node.key_count <= node.capacity and node.next < page_count and is_sorted


def _check_region(kernel: Kernel, lent: LentFrames) -> Iterator[Violation]:
    """A frame is shared only between the same page of the region and of the snapshots."""
    live, counts = list(views(kernel)), share_counts(kernel)
    for view in live:
        for offset, entry in view.entries.items():
            if entry.frame not in lent:
                yield Violation("system_frame", entry.frame, entry.address)
                continue
            alike = (other.entries.get(offset) for other in live)
            users = sum(each is not None and each.frame == entry.frame for each in alike)
            if counts.get(entry.frame, 0) != users - 1:
                yield Violation("share_count", entry.frame, users)
            if entry.is_writable and (users > 1 or view.start != live[0].start):
                yield Violation("shared_frame_writable", entry.address, entry.bits)


def _check_allocator(kernel: Kernel, found: Heap) -> Iterator[Violation]:
    if found.name not in _FREE_MEMORY:  # the user's own
        return
    region, ledger = found.region, Ledger(kernel, found.region)
    try:
        for free in _FREE_MEMORY[found.name](kernel, region):
            if free.start < free.end and (not region.covers(free) or ledger.holds_any_of(free)):
                yield Violation("free_block_in_use", free.start, free.size)
    except DamageError as damage:
        yield Violation("allocator_list", damage.address)
