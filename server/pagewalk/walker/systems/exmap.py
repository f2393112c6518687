"""`apps::Exmap`: a surface, and the interfaces whose lists hold the rest of its pool."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.walker.exhibits import only_record, records
from pagewalk.walker.kernel import Kernel, Range


class Exmap(NamedTuple):
    key: int
    start: int
    size: int
    pool: int
    file: int

    @property
    def surface(self) -> Range:
        return Range.of(self.start, self.size)


class Interface(NamedTuple):
    number: int
    free: int
    waiting: int  # frames that will be free after a shootdown
    last_victim: int
    steals: int


def exmap(kernel: Kernel) -> Exmap | None:
    return only_record(kernel, "exmap", Exmap)


def interfaces(kernel: Kernel) -> Iterator[Interface]:
    return records(kernel, "exmap_interface", Interface)
