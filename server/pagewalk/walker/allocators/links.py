"""The allocators' lists lie in the heap itself, where any overflow can damage them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from pagewalk.walker.exhibits import WORD_SIZE, record_at, record_size
from pagewalk.walker.kernel import Kernel, Range


class DamageError(Exception):
    """A list or a header is wrong. If only a total is, `address` is the start of the region."""

    def __init__(self, address: int) -> None:
        super().__init__(f"the heap is damaged at {address:#x}")
        self.address = address


class _HasNext(Protocol):
    @property
    def next(self) -> int: ...


Record = TypeVar("Record", bound=_HasNext)


def linked(
    first: int, read: Callable[[int], Record | None], size: int, within: Range
) -> Iterator[Record]:
    """Records of `size` bytes. Brent's cycle test, as in the guest, so both blame one pointer."""
    address, remembered, count = first, 0, 0
    while address:
        is_inside = within.contains(address) and within.contains(address + size - 1)
        is_sound = is_inside and address != remembered and address % WORD_SIZE == 0
        record = read(address) if is_sound else None
        if record is None:
            raise DamageError(address)
        yield record
        count += 1
        if count & count - 1 == 0:
            remembered = address
        address = record.next


def linked_records(
    kernel: Kernel, first: int, entity: str, row: Callable[..., Record], within: Range
) -> Iterator[Record]:
    return linked(first, lambda at: record_at(kernel, at, entity, row), record_size(entity), within)
