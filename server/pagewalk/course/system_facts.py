"""The functions of formulas that tell of files, vmcache, snapshots and heaps, as in facts.py."""

from pagewalk.course.blocks import blocks_in_use
from pagewalk.course.observation import Observation
from pagewalk.wire.schema import PAGE_SIZE

_STATE_SHIFT = 56
_EVICTED = 255

# ---- Files ----


def _block(seen: Observation, fd: int, offset: int) -> int | None:
    if not 0 <= offset < seen.state.get("file.blocks", fd) * PAGE_SIZE:
        return None
    return seen.state.get("file.first_block", fd) + offset // PAGE_SIZE


def disk_reads(seen: Observation) -> int:
    return seen.state.get("disk.reads")


def disk_writes(seen: Observation) -> int:
    return seen.state.get("disk.writes")


def on_disk(seen: Observation, fd: int, offset: int) -> int:
    block = _block(seen, fd, offset)
    if block is None or offset % PAGE_SIZE:
        return -1
    return seen.state.get("disk_block.first_word", block)


def in_cache(seen: Observation, fd: int, offset: int) -> int:
    return _block(seen, fd, offset) in seen.state.column("cached_page.block").values()


def misses(seen: Observation) -> int:
    return seen.state.get("page_cache.misses") + seen.state.get("vmcache.misses")


def evictions(seen: Observation) -> int:
    return seen.state.get("page_cache.evictions") + seen.state.get("vmcache.evictions")


# ---- vmcache and snapshots ----


def page_state(seen: Observation, page: int) -> int:
    return seen.state.get("vmcache_page.word", page) >> _STATE_SHIFT


def page_version(seen: Observation, page: int) -> int:
    return seen.state.get("vmcache_page.word", page) & (1 << _STATE_SHIFT) - 1


def in_pool(seen: Observation, page: int) -> int:
    return page_state(seen, page) != _EVICTED


def copies(seen: Observation) -> int:
    return seen.state.get("region.copies")


def is_snapshot(seen: Observation, address: int) -> int:
    return address in seen.state.column("snapshot.start").values()


# ---- Heaps ----


def heap_blocks(seen: Observation) -> int:
    return seen.state.get("heap.blocks")


def block_size(seen: Observation, address: int) -> int:
    return blocks_in_use(seen.state).get(address, 0)


def heap_span(seen: Observation) -> int:
    blocks = blocks_in_use(seen.state)
    return max(blocks) + blocks[max(blocks)] - min(blocks) if blocks else 0


SYSTEM_FACTS = (
    disk_reads,
    disk_writes,
    on_disk,
    in_cache,
    misses,
    evictions,
    page_state,
    page_version,
    in_pool,
    copies,
    is_snapshot,
    heap_blocks,
    block_size,
    heap_span,
)
