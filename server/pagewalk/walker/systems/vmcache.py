"""`apps::VmCache`: the buffer manager, with a state word for each page of its file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.exhibits import column, only_record, records
from pagewalk.walker.kernel import WORD_MASK, Kernel
from pagewalk.walker.paging import HIDDEN, PRESENT, page_entry
from pagewalk.wire.schema import FIELDS, PAGE_SIZE

# Between the first two, the state counts the readers.
UNLOCKED, LOCKED, MARKED, EVICTED = 0, 253, 254, 255

_WORD, _SHAPE = FIELDS["vmcache_page.word"], FIELDS["vmcache_page.shape"]


class VmCache(NamedTuple):
    key: int
    start: int
    pages: int
    pool: int
    batch: int
    file: int
    on_exmap: int
    used: int  # frames
    hand: int
    misses: int
    evictions: int

    def address_of(self, page: int) -> int:
        return self.start + page * PAGE_SIZE & WORD_MASK


class Page(NamedTuple):
    number: int
    word: int
    shape: int

    @property
    def state(self) -> int:
        return _WORD.part(self.word, "state")

    @property
    def version(self) -> int:
        return _WORD.part(self.word, "version")

    @property
    def is_fixed(self) -> bool:
        return UNLOCKED < self.state <= LOCKED

    @property
    def is_dirty(self) -> bool:
        return bool(_SHAPE.part(self.shape, "dirty"))

    @property
    def is_part(self) -> bool:
        """Of a larger page before it."""
        return bool(_SHAPE.part(self.shape, "is_part"))

    @property
    def size(self) -> int:
        return (1 + _SHAPE.part(self.shape, "more_pages")) * PAGE_SIZE & WORD_MASK


def vmcache(kernel: Kernel) -> VmCache | None:
    return only_record(kernel, "vmcache", VmCache)


def vmcache_pages(kernel: Kernel) -> Iterator[Page]:
    """Resident or not."""
    return records(kernel, "vmcache_page", Page)


def resident_set(kernel: Kernel) -> dict[int, int]:
    """The page in each slot that has one."""
    slots = column(kernel, "vmcache_slot.page_plus_one")
    return {slot: page_plus_one - 1 for slot, page_plus_one in enumerate(slots) if page_plus_one}


def holders(kernel: Kernel) -> dict[int, int]:
    """For each page that is fixed by hand, a bit for each core that keeps it between calls."""
    holds = column(kernel, "vmcache_hold.page_plus_one")
    per_core = len(holds) // kernel.constant("max_cores")
    found: defaultdict[int, int] = defaultdict(int)
    for index, page_plus_one in enumerate(holds[: kernel.core_count * per_core]):
        if page_plus_one:
            found[page_plus_one - 1] |= 1 << index // per_core
    return dict(found)


def frame_of(kernel: Kernel, cache: VmCache, page: int) -> int | None:
    """The physical address behind the start of a page."""
    address = cache.address_of(page)
    entry = page_entry(kernel, address)
    if entry is None or not entry.bits & (PRESENT | HIDDEN):
        return None
    return entry.frame + address % entry.size
