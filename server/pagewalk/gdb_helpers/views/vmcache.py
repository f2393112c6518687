"""vmcache's pages, and the B+tree in them."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import below, evaluate
from pagewalk.gdb_helpers.output import facts, long_table, paint, sentence
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.btree import draw_btree, draw_node
from pagewalk.gdb_helpers.views.files import describe_file
from pagewalk.walker import Kernel
from pagewalk.walker.systems import vmcache as walker_vmcache
from pagewalk.walker.systems.btree import btree, btree_node
from pagewalk.walker.systems.vmcache import (
    EVICTED,
    Page,
    VmCache,
    frame_of,
    holders,
    resident_set,
    vmcache_pages,
)

NO_VMCACHE = "There is no vmcache. `vmcache_create` starts one."


def describe_page(kernel: Kernel, number: int) -> str:
    page = next((each for each in vmcache_pages(kernel) if each.number == number), None)
    state = f", which is {wording.page_state(page.state)}" if page else ""
    cores = holders(kernel).get(number)
    return f"vmcache's page {number}{state}" + (f" by {wording.core_set(cores)}" if cores else "")


def vmcache(text: str) -> Iterator[str]:
    """vm vmcache [PAGE|all]: the buffer manager's pages, and the B+tree.

    Pages that are evicted and clean are left out. With a page's number it shows
    that page, and the records of its node.
    """
    kernel = current_kernel()
    cache = walker_vmcache.vmcache(kernel)
    if cache is None:
        yield NO_VMCACHE
    elif text in ("", "all"):
        yield from _overview(kernel, cache, is_whole=bool(text))
    else:
        pages = list(vmcache_pages(kernel))
        asked = pages[below(len(pages), evaluate(text), "page")]
        first = next((each for each in pages[asked.number :: -1] if not each.is_part), asked)
        if first != asked:
            yield f"Page {asked.number} is part of page {first.number}."
        yield from _page(kernel, cache, first)


def _overview(kernel: Kernel, cache: VmCache, *, is_whole: bool) -> Iterator[str]:
    yield from sentence(
        f"vmcache has the {wording.plural(cache.pages, 'page')} of "
        f"{describe_file(kernel, cache.file)} from {cache.start:#x} on, backed by "
        f"{'exmap' if cache.on_exmap else 'plain calls'}."
    )
    yield from facts(
        [
            ("pool", f"{cache.used:,} of {wording.plural(cache.pool, 'frame')} used"),
            ("clock", f"at slot {cache.hand}, evicting in batches of {cache.batch}"),
            ("misses", f"{cache.misses:,}"),
            ("evictions", f"{cache.evictions:,}"),
        ]
    )
    slots, held = _slots(kernel), holders(kernel)
    rows = (
        (
            str(page.number),
            wording.page_state(page.state),
            str(page.version),
            wording.size(page.size),
            "yes" if page.is_dirty else "no",
            slots.get(page.number, "-"),
            _frame(kernel, cache, page) or "-",
            wording.core_set(held[page.number]) if page.number in held else "",
        )
        for page in vmcache_pages(kernel)
        if page.state != EVICTED or page.is_dirty or page.number in slots
    )
    headings = (">Page", "State", ">Version", ">Size", "Dirty", ">Slot", ">Frame", "Fixed by")
    yield from long_table(headings, rows, is_whole=is_whole)
    if tree := btree(kernel):
        yield ""
        yield from draw_btree(kernel, cache, tree, is_whole=is_whole)


def _slots(kernel: Kernel) -> dict[int, str]:
    return {page: str(slot) for slot, page in resident_set(kernel).items()}


def _frame(kernel: Kernel, cache: VmCache, page: Page) -> str:
    frame = frame_of(kernel, cache, page.number)
    return "" if frame is None else str(frame // kernel.page_size)


def _page(kernel: Kernel, cache: VmCache, page: Page) -> Iterator[str]:
    state, cores = paint(wording.page_state(page.state), "bold"), holders(kernel).get(page.number)
    yield f"Page {page.number} is {state}, in version {page.version}."
    yield from facts(
        [
            ("address", f"{cache.address_of(page.number):#x}"),
            ("size", wording.size(page.size)),
            ("dirty", "yes" if page.is_dirty else "no"),
            ("slot", _slots(kernel).get(page.number, "")),
            ("frame", _frame(kernel, cache, page)),
            ("fixed by", wording.core_set(cores) if cores else ""),
        ]
    )
    tree, node = btree(kernel), btree_node(kernel, cache, page.number)
    if tree and node and page.number < tree.pages:
        yield ""
        yield from draw_node(node)
