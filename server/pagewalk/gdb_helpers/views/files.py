"""The disk, its files, their mappings and the page cache."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import wants_all
from pagewalk.gdb_helpers.output import long_table, paint, sentence
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.walker import Kernel
from pagewalk.walker.systems import files as walker_files
from pagewalk.walker.systems.files import CachedPage, File, PageCache, UseFinder
from pagewalk.wire.names import unpack_name
from pagewalk.wire.schema import CONSTANTS


def describe_file(kernel: Kernel, descriptor: int) -> str:
    found = (each for each in walker_files.files(kernel) if each.descriptor == descriptor)
    return next((wording.file_name(each.name) for each in found), f"file {descriptor}")


def files(text: str) -> Iterator[str]:
    """vm files [all]: the disk's files, their mappings and the page cache.

    A cached page counts as accessed or dirty if any entry that leads to it says so.
    """
    kernel, is_whole = current_kernel(), wants_all(text, "files")
    disk = walker_files.disk(kernel)
    if disk is None:
        yield "This machine has no disk. The machine's key `disk` gives it one."
        return
    counts = map(wording.plural, (disk.reads, disk.writes, disk.errors), ("read", "write", "error"))
    yield f"The disk of {wording.size(disk.blocks * kernel.page_size)} has had {', '.join(counts)}."
    if failing := wording.flags_in("disk.failing", disk.failing):
        yield paint(f"It is set to fail all {' and '.join(failing)}.", "yellow")

    listed = list(walker_files.files(kernel))
    rows = (
        (
            str(file.descriptor),
            unpack_name(file.name),
            wording.size(file.blocks * kernel.page_size),
            str(file.first_block),
            wording.name_in("file.user", file.user),
        )
        for file in listed
    )
    yield from long_table((">File", "Name", ">Size", ">First block", "User"), rows, is_whole=True)
    yield from _mappings(kernel)
    if cache := walker_files.page_cache(kernel):
        yield from _page_cache(kernel, cache, listed, is_whole=is_whole)


def _mappings(kernel: Kernel) -> Iterator[str]:
    rows = (
        (
            f"{each.range.start:#x}",
            f"{each.range.end:#x}",
            wording.size(each.size),
            "shared" if each.shared else "private",
            str(each.file),
            f"{each.offset:#x}",
        )
        for each in sorted(walker_files.file_mappings(kernel), key=lambda each: each.start)
    )
    headings = (">Start", ">End", ">Size", "Mapping", ">File", ">Offset")
    return long_table(headings, rows, is_whole=True)


def _page_cache(
    kernel: Kernel, cache: PageCache, listed: list[File], *, is_whole: bool
) -> Iterator[str]:
    pages, finder = list(walker_files.cached_pages(kernel)), UseFinder(kernel)
    policy = wording.name_in("page_cache.policy", cache.policy)
    hand = f", whose hand is at slot {cache.hand}" if policy == "clock" else ""
    yield ""
    yield from sentence(
        f"The page cache has {len(pages):,} of at most {cache.limit:,} pages. Its policy is "
        f"{policy}{hand}. Misses: {cache.misses:,}. Evictions: {cache.evictions:,}."
    )
    headings = (">Slot", ">Block", "Page", ">Frame", ">Arrival", "Bits", "Mapped at")
    rows = (_cached_page(kernel, page, listed, finder) for page in pages)
    yield from long_table(headings, rows, is_whole=is_whole)


def _cached_page(
    kernel: Kernel, page: CachedPage, listed: list[File], finder: UseFinder
) -> list[str]:
    uses = list(finder.uses_of(page))
    is_accessed = any(use.entry.bits & CONSTANTS["PTE_ACCESSED"] for use in uses)
    is_dirty = page.dirty or any(use.entry.bits & CONSTANTS["PTE_DIRTY"] for use in uses)
    places = (
        f"{unpack_name(file.name)}[{page.block - file.first_block}]"
        for file in listed
        if file.has_block(page.block)
    )
    return [
        str(page.slot),
        str(page.block),
        next(places, ""),
        str(page.frame // kernel.page_size),
        str(page.arrival),
        f"{'accessed' if is_accessed else ''} {'dirty' if is_dirty else ''}".strip(),
        " ".join(f"{use.address:#x}" for use in uses),
    ]
