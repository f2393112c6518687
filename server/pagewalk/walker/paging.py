"""The four-level page table. Level 4 is the root, and level 1 maps pages of 4 KiB."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import compress
from typing import NamedTuple

from pagewalk.walker.buckets import managed_ranges
from pagewalk.walker.kernel import WORD_MASK, Kernel, Range, words
from pagewalk.wire.schema import CONSTANTS

PRESENT = CONSTANTS["PTE_PRESENT"]
WRITABLE = CONSTANTS["PTE_WRITABLE"]
HUGE = CONSTANTS["PTE_HUGE"]
HIDDEN = CONSTANTS["PTE_HIDDEN"]
RETIRED = CONSTANTS["PTE_RETIRED"]
FRAME = CONSTANTS["PTE_FRAME"]
NO_EXECUTE = CONSTANTS["PTE_NX"]

# No sound table is reached twice. Tables that name each other would be, billions of times.
_MOST_VISITS = 4


class Entry(NamedTuple):
    """A `vms::Entry` in its place."""

    slot: int  # its own physical address
    level: int
    address: int  # the first virtual address that it stands for
    size: int  # and how many follow
    bits: int

    @property
    def frame(self) -> int:
        """The physical address that it names."""
        return self.bits & FRAME

    @property
    def is_present(self) -> bool:
        return bool(self.bits & PRESENT)

    @property
    def is_writable(self) -> bool:
        return self.is_present and bool(self.bits & WRITABLE)

    @property
    def is_page(self) -> bool:
        """Whether it stands for a page, and not for a table."""
        return self.level == 1 or bool(self.bits & HUGE)


def with_protection(bits: int, prot: int) -> int:
    """What an entry becomes in a VMA that has these PROT_ bits."""
    kept = bits & ~(PRESENT | HIDDEN | WRITABLE | NO_EXECUTE)
    if not prot:
        return kept | HIDDEN
    writable = WRITABLE if prot & CONSTANTS["PROT_WRITE"] else 0
    return kept | PRESENT | writable | (0 if prot & CONSTANTS["PROT_EXEC"] else NO_EXECUTE)


def root_table(kernel: Kernel) -> int:
    return kernel.platform["page_table_root"].value


def entry_span(kernel: Kernel, level: int) -> int:
    """How many bytes of the address space one entry of this level stands for."""
    return int(kernel.page_size * kernel.constant("vms::entries_per_table") ** (level - 1))


def _lower_half(kernel: Kernel) -> int:
    return entry_span(kernel, kernel.constant("vms::root_level") + 1) // 2


def is_canonical(kernel: Kernel, address: int) -> bool:
    half = _lower_half(kernel)
    return address + half & WORD_MASK < 2 * half


def walk(kernel: Kernel, address: int) -> Iterator[Entry]:
    """The entries that the MMU reads for an address, from the root down."""
    if not is_canonical(kernel, address):
        return
    table, entry_size = root_table(kernel), kernel.layout.types["vms::Entry"].size
    is_platforms = not any(each.contains(address) for each in managed_ranges(kernel))
    for level in range(kernel.constant("vms::root_level"), 0, -1):
        span = entry_span(kernel, level)
        slot = table + address // span % kernel.constant("vms::entries_per_table") * entry_size
        data = kernel.try_read(slot, entry_size, or_foreign=is_platforms)
        if data is None:
            return
        entry = Entry(slot, level, address - address % span, span, int.from_bytes(data, "little"))
        yield entry
        if entry.is_page or not entry.is_present:
            return
        table = entry.frame


def page_entry(kernel: Kernel, address: int) -> Entry | None:
    """That of the page at an address, whatever its size. None if it is empty or has no table."""
    return next((entry for entry in walk(kernel, address) if entry.is_page and entry.bits), None)


def translate(kernel: Kernel, address: int) -> int | None:
    """The physical address behind a virtual one, or None if an access would fault."""
    for entry in walk(kernel, address):
        if entry.is_page and entry.is_present and entry.level < kernel.constant("vms::root_level"):
            return entry.frame - entry.frame % entry.size + address % entry.size
    return None


def entries(kernel: Kernel, descend: Callable[[Entry], bool] | None = None) -> Iterator[Entry]:
    """Every entry that is not empty, each followed by its table unless `descend` says no."""
    half, entry_size = _lower_half(kernel), kernel.layout.types["vms::Entry"].size
    visits: Counter[tuple[int, int]] = Counter()

    def entries_of(table: int, level: int, base: int) -> Iterator[Entry]:
        visits[table, level] += 1
        data = kernel.try_read(table, kernel.page_size)
        if data is None or visits[table, level] > _MOST_VISITS:
            return
        span, values = entry_span(kernel, level), words(data, entry_size)
        for index, bits in compress(enumerate(values), values):
            address = base + index * span
            if address >= half:
                address |= -half & WORD_MASK
            entry = Entry(table + index * entry_size, level, address, span, bits)
            yield entry
            if level > 1 and not entry.is_page and (descend is None or descend(entry)):
                yield from entries_of(entry.frame, level - 1, address)

    return entries_of(root_table(kernel), kernel.constant("vms::root_level"), 0)


def leads_to_foreign_tables(kernel: Kernel, entry: Entry) -> bool:
    """Such as OSv's, which the agent does not report."""
    if entry.level != kernel.constant("vms::root_level") or kernel.is_ram(entry.frame):
        return False
    end = entry.address + entry.size & WORD_MASK
    return not any(each.overlaps(entry.address, end) for each in managed_ranges(kernel))


def managed_entries(kernel: Kernel, within: Range | None = None) -> Iterator[Entry]:
    """The same without the platform's entries, which map the kernel and the linear map."""
    managed = managed_ranges(kernel)
    if within:
        managed = [within] if any(each.overlaps(*within) for each in managed) else []

    def is_managed(entry: Entry) -> bool:
        # The last entry's range wraps to 0, and then overlaps nothing.
        start, end = entry.address, entry.address + entry.size & WORD_MASK
        return any(each.overlaps(start, end) for each in managed)

    return filter(is_managed, entries(kernel, descend=is_managed))


def page_entries(kernel: Kernel, within: Range | None = None) -> Iterator[Entry]:
    """Those of them that stand for pages, and not for tables."""
    return (entry for entry in managed_entries(kernel, within) if entry.is_page)


def pages(kernel: Kernel, within: Range | None = None) -> Iterator[Entry]:
    """The entries of the pages that have a frame: present, or hidden by PROT_NONE."""
    return (entry for entry in page_entries(kernel, within) if entry.bits & (PRESENT | HIDDEN))
