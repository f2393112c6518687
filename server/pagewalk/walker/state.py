"""The whole kernel as the table of agent/wire/entities.toml. Mirrors agent/inspect/snapshot.cc."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import compress

from pagewalk.walker.buckets import buckets, slab_contents, slabs
from pagewalk.walker.cores import cores, shootdowns
from pagewalk.walker.exhibits import exhibits
from pagewalk.walker.frames import boot_ranges, lent_rows, used_rows
from pagewalk.walker.heap import heap_pools, heap_records, heap_slabs
from pagewalk.walker.kernel import Kernel
from pagewalk.walker.llfree import children, frame_trees, histories, reservations
from pagewalk.walker.locks import locks
from pagewalk.walker.nodes import MEMBERS, NODE
from pagewalk.walker.paging import entries, leads_to_foreign_tables, root_table
from pagewalk.walker.pooled import free_blocks, page_pools, pooled_frames
from pagewalk.walker.superblocks import owner_bytes, superblock_size
from pagewalk.wire.state import State


def snapshot(kernel: Kernel) -> State:
    """Equals the agent's snapshot, but needs no help from the guest."""
    state = State()
    for part in (_geometry, _buckets, _paging, _frames, _heap, _systems, _cores):
        part(kernel, state)
    return state


def _put(state: State, entity: str, key: int, /, **fields: int) -> None:
    for field, value in fields.items():
        if value:
            state.column(f"{entity}.{field}")[key] = value


def _fill(state: State, field: str, values: Sequence[int], keys: Iterable[int] = ()) -> None:
    pairs = zip(keys or range(len(values)), values)
    state.column(field).update(compress(pairs, values))


def _geometry(kernel: Kernel, state: State) -> None:
    pool_capacity = kernel.constant("vms::PooledFrames::pool_capacity")
    _put(
        state,
        "geometry",
        0,
        cores=kernel.core_count,
        design=kernel.space["design"].value,
        fit=kernel.space["fit"].value,
        tunings=kernel.symbol("tunings").value,
        host=kernel.platform["host"].value,
        ram_bytes=kernel.ram_bytes,
        linear_base=kernel.linear_base,
        page_table_root=root_table(kernel),
        superblock_base=kernel.platform["superblock_area.start"].value,
        superblock_size=superblock_size(kernel),
        superblock_count=len(owner_bytes(kernel)),
        outside_bucket=kernel.constant("vms::outside_bucket"),
        frame_count=kernel.frame_count,
        tree_frames=kernel.constant("vms::tree_frames"),
        child_frames=kernel.constant("vms::child_frames"),
        page_pool_capacity=pool_capacity if pooled_frames(kernel) else 0,
    )
    for frames, use in boot_ranges(kernel):
        _put(state, "boot_range", frames.start, size=frames.size, hole=int(use == "hole"))


def _buckets(kernel: Kernel, state: State) -> None:
    free, owners = kernel.constant("vms::Superblocks::free"), owner_bytes(kernel).read()
    claimed = enumerate(owners.rstrip(bytes([free])))
    state.column("superblock.owner").update(each for each in claimed if each[1] != free)
    for lock in locks(kernel):
        readers, by_hand = lock.reader_cores, lock.by_hand
        _put(state, "lock", lock.key, state=lock.word, reader_cores=readers, by_hand=by_hand)
    for bucket in buckets(kernel):
        for tree in bucket.trees:
            _put(state, "tree", tree.key, root=tree.root, count=tree.node_count)
        for slab in slabs(bucket):
            _put(state, "slab", slab.physical, nodes=slab["node_count"].value)
        # From the slabs, not through the trees, so a node that is not linked yet shows too.
        addresses, data = slab_contents(bucket)
        for member in MEMBERS if addresses else ():
            _fill(state, f"node.{member}", kernel.column(data, NODE, member), addresses)


def _paging(kernel: Kernel, state: State) -> None:
    marks = kernel.constant("vms::Entry::set_by_mmu")
    own = (entry for entry in entries(kernel) if not leads_to_foreign_tables(kernel, entry))
    found = {entry.slot: entry.bits for entry in own}
    _fill(state, "pte.value", [bits & ~marks for bits in found.values()], found)
    _fill(state, "pte.marks", [bits & marks for bits in found.values()], found)
    for core, start, size, pending in shootdowns(kernel):
        _put(state, "shootdown", core, start=start, size=size, pending=pending)


def _frames(kernel: Kernel, state: State) -> None:
    _fill(state, "frame_row.bits", used_rows(kernel))
    _fill(state, "lent_row.bits", lent_rows(kernel))
    _fill(state, "frame_tree.word", [tree.word for tree in frame_trees(kernel)])
    _fill(state, "frame_child.word", [child.word for child in children(kernel)])
    _fill(state, "reservation.word", [each.word for each in reservations(kernel)])
    _fill(state, "free_history.word", [history.word for history in histories(kernel)])
    _fill(state, "page_pool.count", [pool.frame_count for pool in page_pools(kernel)])
    for block in free_blocks(kernel):
        _put(state, "free_block", block.start, size=block.size)


def _heap(kernel: Kernel, state: State) -> None:
    for number, chunk_size, pages, used in heap_pools(kernel):
        _put(state, "heap_pool", number, chunk_size=chunk_size, pages=pages, chunks_used=used)
    for slab in heap_slabs(kernel):
        _put(state, "slab", slab.physical, nodes=slab["record_count"].value)
        for record, start, chunk_size, words in heap_records(slab):
            bits = {f"used_{index}": word for index, word in enumerate(words)}
            _put(state, "heap_page", record, start=start, chunk_size=chunk_size, **bits)


def _systems(kernel: Kernel, state: State) -> None:
    for exhibit in exhibits(kernel):
        keys, columns = exhibit.read()
        for field, values in zip(exhibit.fields, columns):
            differ = map(field.default.__ne__, values)
            state.columns[field.id].update(compress(zip(keys, values), differ))


def _cores(kernel: Kernel, state: State) -> None:
    for field in ("state", "waits_for", "wait_key"):
        _fill(state, f"core.{field}", [core.object[field].value for core in cores(kernel)])
