"""The heap: the kernel's pools, or the structure of the allocator that has their place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Union

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import page_names, wants_all
from pagewalk.gdb_helpers.output import long_table, paint, sentence, table
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.walker import Kernel
from pagewalk.walker.allocators import bootalloc, buddy, mimalloc, tinyalloc, tlsf
from pagewalk.walker.allocators import heap as walker_heap
from pagewalk.walker.allocators.links import DamageError
from pagewalk.walker.heap import heap_pools
from pagewalk.walker.kernel import Range


class _Table(NamedTuple):
    """Its rows are read while it is shown, and may end in a DamageError."""

    headings: Sequence[str]
    rows: Iterable[Sequence[object]]


_Part = Union[str, _Table]


def heap(text: str) -> Iterator[str]:
    """vm heap [all]: malloc's pools, or its allocator's lists and blocks.

    It follows the allocator's own links and headers, up to where they are damaged.
    The blocks that the program holds are from a ledger outside the heap.
    """
    kernel, is_whole = current_kernel(), wants_all(text, "heap")
    found = walker_heap.heap(kernel)
    if found is None:
        yield from _pools(kernel)
        return
    whose = "The application's allocator" if found.name == "app" else found.name
    yield f"{whose} manages {wording.span(*found.region)}."
    held = f"{wording.plural(found.bytes, 'byte')} in {wording.plural(found.blocks, 'block')}"
    yield f"The program holds {held}."
    try:
        for part in _PARTS.get(found.name, lambda *_: ())(kernel, found.region):
            yield from [part] if isinstance(part, str) else _show(part, is_whole=is_whole)
    except DamageError as damage:
        yield from _warn(damage)
    yield from _show(_held(kernel, found.region), is_whole=is_whole)


def _show(part: _Table, *, is_whole: bool) -> Iterator[str]:
    rows, warning = [], []
    try:
        for row in part.rows:
            rows.append([str(cell) for cell in row])
    except DamageError as damage:
        warning = _warn(damage)
    yield from long_table(part.headings, rows, is_whole=is_whole)
    yield from warning


def _warn(damage: DamageError) -> list[str]:
    text = f"! A link or header is half changed or damaged at {damage.address:#x}."
    return [paint(line, "red") for line in sentence(text)]


def _pools(kernel: Kernel) -> Iterator[str]:
    rows = (
        [
            str(cell)
            for cell in (number, size, pages, used, pages * (kernel.page_size // size) - used)
        ]
        for number, size, pages, used in heap_pools(kernel)
        if size
    )
    return table((">Pool", ">Chunk size", ">Pages", ">Chunks used", ">Chunks free"), rows)


def _held(kernel: Kernel, region: Range) -> _Table:
    names = {address: name for name, address in page_names().items()}
    blocks = walker_heap.Ledger(kernel, region).blocks()
    rows = ((f"{block.start:#x}", block.size, names.get(block.start, "")) for block in blocks)
    return _Table((">Held block", ">Bytes", ""), rows)


def _bootalloc(kernel: Kernel, region: Range) -> Iterator[_Part]:
    for rest in bootalloc.free_memory(kernel, region):
        yield f"It has never used {wording.span(*rest)}."


def _buddy(kernel: Kernel, region: Range) -> Iterator[_Part]:
    rows = (
        (order, wording.size(block.size), f"{block.address:#x}")
        for order, blocks in buddy.free_lists(kernel, region)
        for block in blocks
    )
    yield _Table((">Order", ">Size", ">Free block"), rows)


def _tlsf(kernel: Kernel, region: Range) -> Iterator[_Part]:
    blocks = (
        (
            f"{each.address:#x}",
            f"{each.payload.start:#x}",
            each.payload.size,
            "free" if each.is_free else "used",
        )
        for each in tlsf.headers(kernel, region)
    )
    yield _Table((">Header", ">Block", ">Bytes", "State"), blocks)
    listed = (
        (
            *divmod(index, tlsf.columns(kernel)),
            wording.interval(range(*tlsf.sizes_of_list(kernel, index))),
            f"{each.payload.start:#x}",
            each.payload.size,
        )
        for index, headers in tlsf.free_lists(kernel, region)
        for each in headers
    )
    yield _Table((">Row", ">Column", "For sizes", ">Free block", ">Bytes"), listed)


def _tinyalloc(kernel: Kernel, region: Range) -> Iterator[_Part]:
    state = tinyalloc.tinyalloc(kernel, region)
    for name, first in (("Used", state.used), ("Free", state.free)):
        rows = (
            (f"{each.address:#x}", f"{each.start:#x}", each.size)
            for each in tinyalloc.descriptors(kernel, region, first)
        )
        yield _Table((f">{name} descriptor", ">Block", ">Bytes"), rows)
    yield ""
    yield f"Above its top lies {wording.span(state.top, region.end)}."
    fresh = sum(1 for _ in tinyalloc.descriptors(kernel, region, state.fresh))
    yield f"It has {wording.plural(fresh, 'fresh descriptor')} left."


def _mimalloc(kernel: Kernel, region: Range) -> Iterator[_Part]:
    unused = len(list(mimalloc.unused_segments(kernel, region)))
    yield f"There is room for {wording.plural(unused, 'more segment')}."
    segments = (
        (f"{at:#x}", wording.size(size), owner, wording.segment_use(pages, large))
        for at, size, owner, pages, large in mimalloc.segments(kernel)
    )
    yield _Table((">Segment", ">Size", ">Core", "Has"), segments)
    pages = (
        (
            f"{page.start:#x}",
            *(core, page.block_size, page.cut, page.used),
            *(
                len(list(mimalloc.blocks(kernel, page, first)))
                for first in (page.free, page.local_free, page.thread_free)
            ),
        )
        for core, page in mimalloc.pages(kernel, region)
    )
    lists = (">free", ">local_free", ">thread_free")
    yield _Table((">Page", ">Core", ">Block size", ">Cut", ">Used", *lists), pages)


_PARTS: dict[str, Callable[[Kernel, Range], Iterable[_Part]]] = {
    "bootalloc": _bootalloc,
    "buddy": _buddy,
    "tlsf": _tlsf,
    "tinyalloc": _tinyalloc,
    "mimalloc": _mimalloc,
}
