"""`apps::exhibits`: where the systems above the kernel API keep their records.

A record is consecutive words: the fields of one entity of agent/wire/system_entities.toml.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from pagewalk.walker.kernel import WORD_MASK, Kernel, Object, words
from pagewalk.wire.schema import FIELD_BY_ID, FIELDS, Field

WORD_SIZE = 8
_ROW_BITS = 64


# A named tuple that has a record's key first, and then any of its fields by their names.
Row = TypeVar("Row")


class Exhibit(NamedTuple):
    """Places for records of one entity, `stride` bytes apart."""

    kernel: Kernel
    fields: Sequence[Field]
    word_size: int
    first: int  # the address by which the kernel writes the first place
    places: int
    stride: int
    first_key: int
    key_step: int
    occupied: int | None  # the physical address of a bit for each place, unless all have a record

    @property
    def entity(self) -> str:
        return self.fields[0].name.partition(".")[0]

    def read(self) -> tuple[Sequence[int], list[list[int]]]:
        """The records' keys, and the values of each field."""
        physical, size = self.kernel.physical_of_pointer(self.first), self.word_size
        keys: Sequence[int]
        if self.occupied is None:
            keys = range(self.first_key, self._key(self.places), self.key_step)
            data, stride = self.kernel.read(physical, self.places * self.stride), self.stride
        else:
            places, stride = list(self._occupied_places(self.occupied)), len(self.fields) * size
            keys = [self._key(place) & WORD_MASK for place in places]
            data = b"".join(self.kernel.read(physical + at * self.stride, stride) for at in places)
        return keys, [words(data, size, index * size, stride) for index in range(len(self.fields))]

    def _key(self, place: int) -> int:
        return self.first_key + place * self.key_step

    def _occupied_places(self, bitmap: int) -> Iterator[int]:
        rows = words(self.kernel.read(bitmap, _bitmap_size(self.places)), WORD_SIZE)
        for row, bits in compress(enumerate(rows), rows):
            places = range(row * _ROW_BITS, min((row + 1) * _ROW_BITS, self.places))
            yield from (place for place in places if bits >> place % _ROW_BITS & 1)


def exhibits(kernel: Kernel) -> Iterator[Exhibit]:
    """Leaves out one that is damaged, or that a halted core has only half written."""
    listed = kernel.symbol("exhibits")["list"].elements() if kernel.has_systems else ()
    for each in listed:
        if each["first"].value and _is_sound(exhibit := _read_exhibit(each)):
            yield exhibit


def _read_exhibit(listed: Object) -> Exhibit:
    kernel, occupied = listed.kernel, listed["occupied"].value
    return Exhibit(
        kernel,
        FIELD_BY_ID[listed["fields.first"].value : listed["fields.last"].value + 1],
        listed["fields.word_size"].value,
        listed["first"].value,
        listed["count"].value,
        listed["stride"].value,
        listed["keys.first"].value,
        listed["keys.step"].value,
        kernel.physical_of_pointer(occupied) if occupied else None,
    )


def _is_sound(exhibit: Exhibit) -> bool:
    kernel, size, places = exhibit.kernel, exhibit.word_size, exhibit.places
    return (
        size in (1, WORD_SIZE)
        and 0 < len(exhibit.fields) * size <= exhibit.stride
        and exhibit.stride % size == 0
        and exhibit.fields == _fields_of(exhibit.entity)
        and places > 0
        and exhibit.key_step > 0
        and kernel.can_read(kernel.physical_of_pointer(exhibit.first), places * exhibit.stride)
        and (exhibit.occupied is None or kernel.can_read(exhibit.occupied, _bitmap_size(places)))
    )


def _bitmap_size(places: int) -> int:
    return -(-places // _ROW_BITS) * WORD_SIZE


def exhibits_of(kernel: Kernel, entity: str) -> Iterator[Exhibit]:
    return (each for each in exhibits(kernel) if each.entity == entity)


def records(kernel: Kernel, entity: str, row: Callable[..., Row]) -> Iterator[Row]:
    """Every place that has one, unused slots included."""
    for exhibit in exhibits_of(kernel, entity):
        keys, columns = exhibit.read()
        yield from map(row, keys, *(columns[index] for index in _indices(entity, row)))


def only_record(kernel: Kernel, entity: str, row: Callable[..., Row]) -> Row | None:
    """That of a system itself. None if the machine does not have it now."""
    return next(records(kernel, entity, row), None)


def column(kernel: Kernel, field: str) -> list[int]:
    """One field of the records whose keys count from 0."""
    for exhibit in exhibits_of(kernel, field.partition(".")[0]):
        return exhibit.read()[1][exhibit.fields.index(FIELDS[field])]
    return []


def record_at(kernel: Kernel, address: int, entity: str, row: Callable[..., Row]) -> Row | None:
    """Reads the words at an address of the linear map as a record, whether or not one is there."""
    physical, size = kernel.physical(address), record_size(entity)
    if not kernel.is_ram(physical + size - 1) or not (data := kernel.try_read(physical, size)):
        return None
    values = words(data, WORD_SIZE)
    return row(address, *(values[index] for index in _indices(entity, row)))


def record_size(entity: str) -> int:
    return len(_fields_of(entity)) * WORD_SIZE


@cache
def _fields_of(entity: str) -> tuple[Field, ...]:
    return tuple(field for field in FIELD_BY_ID if field.name.startswith(f"{entity}."))


@cache
def _indices(entity: str, row: Any) -> list[int]:
    return [FIELDS[f"{entity}.{name}"].id - _fields_of(entity)[0].id for name in row._fields[1:]]
