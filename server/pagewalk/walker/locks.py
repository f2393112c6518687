"""`vms::RwLock`: the reader-writer locks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.buckets import buckets
from pagewalk.walker.kernel import Kernel, Object
from pagewalk.walker.pooled import pooled_frames

# In the order of `apps::SystemLock`.
_OF_SYSTEMS = ("the files", "the heap allocator", "the region's tables", "the region's transfers")


class Lock(NamedTuple):
    key: int
    guards: str
    word: int
    readers: int
    writer: int | None
    reader_cores: int  # a bit for each core
    by_hand: int  # the cores that keep it between calls

    @property
    def holders(self) -> int:
        # The CPU takes the count of a shift modulo 64, which matters only for a damaged word.
        return self.reader_cores | (0 if self.writer is None else 1 << self.writer % 64)


def read_lock(lock: Object, guards: str = "") -> Lock:
    state = lock["state_"]
    writer_plus_one = state["writer_plus_one"].value
    return Lock(
        lock["key_"].value,
        guards,
        state.value,
        state["readers"].value,
        writer_plus_one - 1 if writer_plus_one else None,
        lock["reader_cores_"].value,
        lock["by_hand_"].value,
    )


def locks(kernel: Kernel) -> Iterator[Lock]:
    """Every lock, held or not."""
    for bucket in buckets(kernel):
        for tree in bucket.trees:
            yield read_lock(tree.object["lock_"], f"the {tree.holds} of bucket {bucket.number}")
    yield read_lock(kernel.space["page_table.shared_tables_lock_"], "the shared page tables")
    yield read_lock(kernel.space["heap.lock_"], "the heap")
    if pooled := pooled_frames(kernel):
        yield read_lock(pooled["lock_"], "the list of free frames")
    if kernel.has_systems:
        for pointer, guards in zip(kernel.symbol("exhibits")["locks"].elements(), _OF_SYSTEMS):
            if lock := kernel.follow(pointer):
                yield read_lock(lock, guards)
