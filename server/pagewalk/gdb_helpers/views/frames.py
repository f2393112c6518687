"""Physical memory: who uses a frame, and the two allocators."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

import gdb

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import below, evaluate
from pagewalk.gdb_helpers.output import facts, paint, table
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.space import describe_node
from pagewalk.walker import Kernel
from pagewalk.walker.frames import UsedFrames, used_rows
from pagewalk.walker.llfree import Child, children, frame_trees, histories, reservations
from pagewalk.walker.pooled import free_blocks, page_pools, pooled_frames
from pagewalk.walker.users import FrameUser, frame_users
from pagewalk.walker.vmas import find_vma

_ROLES = {
    "hole": "nothing: there is no RAM here",
    "kernel": "the kernel's image, its stacks or the agent",
    "metadata": "the allocator's own counters and bits",
    "root_table": "the PML4, the root of the page table",
    "heap_slab": "the records of the heap's pages",
    "lent": "the application's, through the kernel API",
    "heap_region": "part of the heap allocator's region",
    "free_list": "part of a run in the list of free frames",
}


def frame(text: str) -> Iterator[str]:
    """vm frame N: what uses a frame, by its number.

    A frame's number is its physical address / 4K.
    """
    kernel, number = current_kernel(), evaluate(text)
    if number >= kernel.frame_count and kernel.is_ram(number):
        meant = f"The physical address {number:#x} is in frame {number // kernel.page_size}."
        raise gdb.GdbError(f"There is no frame {number}. {meant}")
    start = below(kernel.frame_count, number, "frame") * kernel.page_size
    is_used = number in UsedFrames(kernel)
    yield f"Frame {number} is {paint('used' if is_used else 'free', 'bold')}."
    uses = [row for user in frame_users(kernel, number) for row in _use(kernel, user, start)]
    if is_used and not uses:
        uses = [("use", "nothing names it: a call under way has it, or it is lost")]
    yield from facts(
        [
            *uses,
            ("physical", f"{start:#x}"),
            ("linear map", f"{kernel.linear_base + start:#x}"),
            ("LLFree", "" if pooled_frames(kernel) else _place_in_llfree(kernel, number)),
        ]
    )


def _use(kernel: Kernel, user: FrameUser, start: int) -> Iterator[tuple[str, str]]:
    if entry := user.entry:
        address = entry.address + start - entry.frame
        if user.role == "table":
            covered = wording.span(address, address + entry.size)
            yield "use", f"the {wording.LEVELS[entry.level - 1]} for {covered}"
        elif entry.level == 1:
            yield "use", f"the page at {address:#x}"
        else:
            yield (
                "use",
                f"{address:#x}, in the {wording.size(entry.size)} page at {entry.address:#x}",
            )
        yield "entry", f"at {entry.slot:#x}: {wording.entry_bits(entry.bits)}"
        if user.role == "page" and (vma := find_vma(kernel, address)):
            yield "in", describe_node(vma)
    elif page := user.heap_page:
        yield "use", f"a heap page of {page.chunk_size}-byte chunks, {page.chunks_used} in use"
    elif user.role == "slab":
        yield "use", f"a slab of tree nodes for bucket {user.number}"
    elif user.role == "page_cache":
        yield "use", f"the page cache's copy of block {user.number}"
    elif user.role == "page_pool":
        yield "use", f"kept ready in {_pool_name(kernel, user.number)}"
    else:
        yield "use", _ROLES[user.role]


def _place_in_llfree(kernel: Kernel, number: int) -> str:
    tree, child = (number // kernel.constant(f"vms::{each}_frames") for each in ("tree", "child"))
    row, bit = divmod(number, kernel.constant("vms::row_frames"))
    return f"tree {tree}, child {child}, row {row}, bit {bit}"


def _pool_name(kernel: Kernel, key: int | None) -> str:
    return "the shared pool" if key == kernel.constant("max_cores") else f"the pool of core {key}"


def llfree(text: str) -> Iterator[str]:
    """vm llfree [TREE]: the frame allocator's counters, or one tree's bits.

    A reserved tree's free frames are counted partly in its own word, and partly in
    the reservation. The global design has no LLFree, and shows its pools and list.
    """
    kernel = current_kernel()
    if text:
        return _bits(kernel, below(len(list(frame_trees(kernel))), evaluate(text), "LLFree tree"))
    return _pools_and_list(kernel) if pooled_frames(kernel) else _counters(kernel)


def _children_by_tree(kernel: Kernel) -> dict[int, list[Child]]:
    per_tree = kernel.constant("vms::tree_frames") // kernel.constant("vms::child_frames")
    grouped = groupby(children(kernel), lambda child: child.number // per_tree)
    return {tree: list(group) for tree, group in grouped}


def _counter(child: Child) -> str:
    if child.huge and not child.free:
        return "split" if child.splitting else "huge"
    return f"{child.free}{'!' if child.huge or child.splitting else ''}"


def _counters(kernel: Kernel) -> Iterator[str]:
    trees, of_tree = list(frame_trees(kernel)), _children_by_tree(kernel)
    held = [each for each in reservations(kernel) if each.present]
    free = sum(tree.free for tree in trees) + sum(each.free for each in held)
    size = wording.size(free * kernel.page_size)
    yield f"LLFree has {free:,} of {kernel.frame_count:,} frames free ({size})."
    yield ""
    described = {
        tree.number: (
            tree.kind,
            str(tree.free),
            "yes" if tree.reserved else "no",
            " ".join(f"{_counter(child):>5}" for child in of_tree.get(tree.number, ())),
        )
        for tree in trees
    }
    alike = groupby(described, described.__getitem__)
    rows = ((wording.interval(list(numbers)), *cells) for cells, numbers in alike)
    yield from table((">Tree", "Kind", ">Free", "Reserved", "Free in each child"), rows)
    yield ""
    if held:
        cells = ((each.core, each.kind, each.tree, each.free, each.row) for each in held)
        headings = (">Core", "Reservation", ">Tree", ">Free", ">Next row")
        yield from table(headings, ([str(cell) for cell in row] for row in cells))
    else:
        yield "No core has reserved a tree."
    for core, _, tree, frees in histories(kernel):
        if frees:
            yield f"Core {core}'s latest {wording.plural(frees, 'free')} went to tree {tree}."


def _bits(kernel: Kernel, tree: int) -> Iterator[str]:
    row_frames, rows = kernel.constant("vms::row_frames"), used_rows(kernel)
    child_rows = kernel.constant("vms::child_frames") // row_frames
    yield f"Tree {tree}, by rows of {row_frames} frames: █ is used, and · is free."
    for child in _children_by_tree(kernel).get(tree, ()):
        first = child.number * child_rows
        own = rows[first : first + child_rows]
        frames = wording.interval(range(first * row_frames, (first + child_rows) * row_frames))
        state = "used as one huge block" if child.huge else f"{child.free} free"
        yield f"{paint(f'Child {child.number}', 'bold')}, frames {frames}: {state}"
        if set(own) not in ({0}, {2**row_frames - 1}):
            for row, bits in enumerate(own, first):
                marks = "".join("·█"[bits >> bit & 1] for bit in range(row_frames))
                yield f"{paint(f'{row * row_frames:>10}', 'dim')}  {marks}"


def _pools_and_list(kernel: Kernel) -> Iterator[str]:
    yield "The global design has no LLFree. Its free frames are in pools and in one list."
    yield ""
    pools = (
        (_pool_name(kernel, pool.key), str(pool.frame_count))
        for pool in page_pools(kernel)
        if pool.key < kernel.core_count or pool.key == kernel.constant("max_cores")
    )
    yield from table(("Pool", ">Frames"), pools)
    yield ""
    runs = (
        (f"{run.start:#x}", f"{run.end:#x}", str(run.size // kernel.page_size))
        for run in free_blocks(kernel)
    )
    yield from table((">Start", ">End", ">Frames"), runs)
