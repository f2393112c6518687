"""`apps::heaps::Heap`: the region, and the ledger of what the program holds in it."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

from pagewalk.walker.exhibits import column, only_record
from pagewalk.walker.kernel import WORD_MASK, Kernel, Object, Range
from pagewalk.wire.schema import FIELDS

_KINDS = dict(enumerate(FIELDS["heap.kind"].names))
_ROW_BITS = 64


class Heap(NamedTuple):
    key: int
    kind: int
    start: int
    size: int
    blocks: int
    bytes: int

    @property
    def name(self) -> str:
        return _KINDS.get(self.kind, f"allocator {self.kind}")

    @property
    def region(self) -> Range:
        return Range.of(self.start, self.size)


def heap(kernel: Kernel) -> Heap | None:
    """None while the heap is the kernel's pools."""
    return only_record(kernel, "heap", Heap)


def backend(kernel: Kernel) -> Object:
    """The pointer to the allocator. There must be a `heap`."""
    return kernel.symbol("systems")["heap_.value.backend_"]


class Ledger:
    """Which bytes the program holds, whatever the allocator believes."""

    def __init__(self, kernel: Kernel, region: Range) -> None:
        self._start = region.start
        self._unit = kernel.constant("apps::heaps::least_alignment")
        self._starts = column(kernel, "heap_row.starts")
        self._used = column(kernel, "heap_row.used")
        self._used_bytes = array("Q", self._used).tobytes()

    def holds_any_of(self, part: Range) -> bool:
        """It must lie in the region."""
        first = (part.start - self._start) // self._unit
        count = -((self._start - part.end) // self._unit) - first
        bits = int.from_bytes(self._used_bytes[first // 8 : (first + count) // 8 + 1], "little")
        bits >>= first % 8
        return bits != 0 and (bits & -bits).bit_length() <= count

    def blocks(self) -> Iterator[Range]:
        for row, bits in compress(enumerate(self._starts), self._starts):
            for first in (row * _ROW_BITS + bit for bit in range(_ROW_BITS) if bits >> bit & 1):
                yield Range(*(self._start + at * self._unit for at in (first, self._end(first))))

    def _end(self, first: int) -> int:
        """A block ends where the next one starts, or where nothing is used."""
        row, bit = divmod(first + 1, _ROW_BITS)
        while row < len(self._used):
            if endings := (self._starts[row] | self._used[row] ^ WORD_MASK) >> bit:
                return row * _ROW_BITS + bit + (endings & -endings).bit_length() - 1
            row, bit = row + 1, 0
        return row * _ROW_BITS
