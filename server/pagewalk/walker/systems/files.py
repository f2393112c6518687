"""`apps::Files`: the disk, its files, their mappings and the page cache."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.exhibits import only_record, records
from pagewalk.walker.kernel import WORD_MASK, Kernel, Range
from pagewalk.walker.paging import Entry, page_entry


class Disk(NamedTuple):
    key: int
    blocks: int
    reads: int
    writes: int
    errors: int
    failing: int


class File(NamedTuple):
    descriptor: int
    name: int  # for pagewalk.wire.names.unpack_name
    first_block: int
    blocks: int
    user: int

    def has_block(self, block: int) -> bool:
        return block - self.first_block & WORD_MASK < self.blocks


class FileMapping(NamedTuple):
    slot: int
    start: int
    size: int
    file: int
    offset: int
    shared: int

    @property
    def range(self) -> Range:
        return Range.of(self.start, self.size)


class PageCache(NamedTuple):
    key: int
    limit: int
    policy: int
    hand: int
    misses: int
    evictions: int


class CachedPage(NamedTuple):
    slot: int
    block: int
    frame: int  # its physical address
    arrival: int
    dirty: int  # the bit of entries that have been cleared; those in use have their own


class Use(NamedTuple):
    """A page whose entry leads to a frame of the page cache."""

    address: int
    entry: Entry
    mapping: FileMapping


def disk(kernel: Kernel) -> Disk | None:
    return only_record(kernel, "disk", Disk)


def files(kernel: Kernel) -> Iterator[File]:
    return (file for file in records(kernel, "file", File) if any(file[1:]))


def file_mappings(kernel: Kernel) -> Iterator[FileMapping]:
    return (each for each in records(kernel, "file_mapping", FileMapping) if each.size)


def page_cache(kernel: Kernel) -> PageCache | None:
    return only_record(kernel, "page_cache", PageCache)


def cached_pages(kernel: Kernel) -> Iterator[CachedPage]:
    return (page for page in records(kernel, "cached_page", CachedPage) if page.block)


class UseFinder:
    """For many searches while the machine stands still."""

    def __init__(self, kernel: Kernel) -> None:
        self._kernel = kernel
        self._files = {file.descriptor: file for file in files(kernel)}
        self._mappings = list(file_mappings(kernel))

    def uses_of(self, page: CachedPage) -> Iterator[Use]:
        for mapping in self._mappings:
            file = self._files.get(mapping.file)
            if file is None or not file.has_block(page.block):
                continue
            in_file = (page.block - file.first_block) * self._kernel.page_size
            in_mapping = in_file - mapping.offset & WORD_MASK
            address = mapping.start + in_mapping & WORD_MASK
            entry = page_entry(self._kernel, address) if in_mapping < mapping.size else None
            if entry and entry.frame == page.frame:
                yield Use(address, entry, mapping)
