"""What the cores do, hold and wait for."""

from __future__ import annotations

from collections.abc import Iterator

import gdb

from pagewalk.gdb_helpers import relay, stack, wording
from pagewalk.gdb_helpers.output import facts, paint, table
from pagewalk.gdb_helpers.stops import threads
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.vmcache import describe_page
from pagewalk.walker import Kernel
from pagewalk.walker import cores as walker_cores
from pagewalk.walker import locks as walker_locks

_WAITS = {
    "superblock": "superblock {}, which is reserved",
    "frame_tree": "LLFree's tree {}, which another core is changing",
    "node_pool": "the spare nodes of bucket {}",
    "page_pool": "a pool of frames",
    "fault": "the end of the fault of core {}",
    "disk": "its turn at the disk",
    "eviction": "the end of another core's eviction from vmcache",
    "interface": "an interface of exmap, on which another core is freeing",
}
# For these two kinds, the key says which.
_WAITS_BY_KEY = {
    ("snapshot", 0): "the latch of a page of the region",
    ("snapshot", 1): "the moment at which a new snapshot is fixed",
    ("snapshot", 2): "the cores that help with a snapshot's page tables",
    ("snapshot", 3): "the end of another core's copy on write",
    ("snapshot", 4): "another core to start making or destroying a snapshot",
    ("table", 0): "the list of the systems' records",
    ("table", 1): "the table of file mappings",
    ("table", 2): "a free list of exmap",
    ("table", 3): "mimalloc's table of segments",
    ("table", 4): "the heap's ledger",
}


def _state(lock: walker_locks.Lock) -> str:
    return wording.lock_state(lock.readers, lock.writer, lock.reader_cores, lock.by_hand)


def locks(_: str) -> Iterator[str]:
    """vm locks: the locks that are held or waited for."""
    kernel = current_kernel()
    waiting = [core for core in walker_cores.cores(kernel) if core.waits_for == "lock"]
    rows = []
    for lock in walker_locks.locks(kernel):
        waiters = sum(1 << core.number for core in waiting if core.wait_key == lock.key)
        if lock.word or lock.reader_cores or waiters:
            who = wording.core_set(waiters) if waiters else ""
            rows.append((str(lock.key), lock.guards, _state(lock), who))
    yield from table((">Key", "Guards", "State", "Waiting"), rows) if rows else ["No lock is held."]


def cores(_: str) -> Iterator[str]:
    """vm cores: each core's call, its place, and what it waits for.

    Core N is gdb's thread N + 1.
    """
    kernel, calls = current_kernel(), relay.ask("status")["calls"]
    idle = 0
    for core in walker_cores.cores(kernel):
        call = calls.get(str(core.number))
        if core.state == "idle" and call is None:
            idle |= 1 << core.number
            continue
        held_at = call and call["held_at"]
        state = "is held" if held_at and core.state != "waiting" else f"is {core.state}"
        yield f"{paint(f'Core {core.number}', 'bold')} (thread {core.number + 1}) {state}."
        held = (lock for lock in walker_locks.locks(kernel) if lock.holders >> core.number & 1)
        yield from facts(
            [
                ("call", call["text"] if call else "a workload"),
                ("before", held_at if core.state != "waiting" else ""),
                *_place(core.number),
                *(("holds", f"lock {lock.key}, of {lock.guards}") for lock in held),
                ("waits for", _awaited(kernel, core)),
            ]
        )
    if idle:
        yield f"{wording.core_set(idle).capitalize()} {'are' if idle & idle - 1 else 'is'} idle."


def _place(core: int) -> list[tuple[str, str]]:
    thread, selected = gdb.selected_thread(), gdb.selected_frame()
    try:
        threads()[core].switch()
        frame = stack.subsystem_frame()
        if frame is None:
            return []
        line = f"{stack.file_of(frame)}:{frame.find_sal().line}"
        return [("in", stack.function_of(frame) or ""), ("at", line)]
    finally:
        thread.switch()
        selected.select()


def _awaited(kernel: Kernel, core: walker_cores.Core) -> str:
    if core.waits_for == "lock":
        wanted = (lock for lock in walker_locks.locks(kernel) if lock.key == core.wait_key)
        return ", ".join(f"lock {lock.key}, of {lock.guards}: {_state(lock)}" for lock in wanted)
    if core.waits_for == "shootdown":
        pending = list(walker_cores.shootdowns(kernel))[core.number].pending
        return f"the answer of {wording.core_set(pending)} to its shootdown"
    if core.waits_for == "page":
        return describe_page(kernel, core.wait_key)
    by_kind = _WAITS.get(core.waits_for, "").format(core.wait_key)
    return _WAITS_BY_KEY.get((core.waits_for, core.wait_key), by_kind)
