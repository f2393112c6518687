"""A kernel's memory, read through its layout.

Users corrupt the kernel on purpose, so no pointer is trusted: each is checked against the memory
map before it is followed. Everything is read by physical address, which needs no page table.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from pagewalk.walker.layout import Layout

WORD_MASK = 2**64 - 1

_FORMATS: dict[int, Literal["B", "H", "I", "Q"]] = {1: "B", 2: "H", 4: "I", 8: "Q"}
# Many times what the largest machine's longest array has. Only a damaged span is longer.
_LONGEST_SPAN = 2**21


class UnreadableError(Exception):
    """There is no RAM at a physical address."""


class Range(NamedTuple):
    """The addresses from `start` up to, but not including, `end`."""

    start: int
    end: int

    @classmethod
    def of(cls, start: int, size: int) -> Range:
        return cls(start, start + size & WORD_MASK)

    @property
    def size(self) -> int:
        return self.end - self.start & WORD_MASK

    def contains(self, address: int) -> bool:
        return self.start <= address < self.end

    def covers(self, other: Range) -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Region(NamedTuple):
    range: Range
    is_kernels: bool


class Object:
    """A typed place in RAM: `bucket["vmas.tree_.count_"].value`."""

    __slots__ = ("kernel", "physical", "type")

    def __init__(self, kernel: Kernel, type_name: str, physical: int) -> None:
        self.kernel = kernel
        self.type = kernel.layout.types[type_name]
        self.physical = physical

    def __getitem__(self, path: str) -> Object:
        found = self
        for name in path.split("."):
            member = found.type.members[name]
            found = Object(self.kernel, member.type, found.physical + member.offset)
        return found

    @property
    def address(self) -> int:
        """Where it appears in the linear map."""
        return self.kernel.linear_base + self.physical & WORD_MASK

    @property
    def value(self) -> int:
        """A number, a pointer or a packed word."""
        return int.from_bytes(self.kernel.read(self.physical, self.type.size), "little")

    @property
    def name(self) -> str:
        """The enumerator that it holds."""
        return self.type.name_of(self.value)

    @property
    def range(self) -> Range:
        return Range(self["start"].value, self["end"].value)

    def if_engaged(self) -> Object | None:
        """What a `std::optional` holds."""
        return self["value"] if self["engaged"].value else None

    def elements(self) -> Elements:
        """Those of an array or a `std::span`. A span that leaves RAM has none."""
        if self.type.count is not None:
            return Elements(self.kernel, str(self.type.target), self.physical, self.type.count)
        data, count = self["data"], self["size"].value
        target, first = str(data.type.target), self.kernel.physical(data.value)
        size = count * self.kernel.layout.types[target].size
        is_sound = count <= _LONGEST_SPAN and self.kernel.can_read(first, size)
        return Elements(self.kernel, target, first, count if is_sound else 0)


class Elements:
    """Objects of one type, side by side."""

    def __init__(self, kernel: Kernel, type_name: str, physical: int, count: int) -> None:
        self.kernel = kernel
        self.type_name = type_name
        self.stride = kernel.layout.types[type_name].size
        self.physical = physical
        self._count = count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Object:
        if not 0 <= index < self._count:
            raise IndexError(index)
        return Object(self.kernel, self.type_name, self.physical + index * self.stride)

    def __iter__(self) -> Iterator[Object]:
        return map(self.__getitem__, range(self._count))

    def first(self, count: int) -> Elements:
        return Elements(self.kernel, self.type_name, self.physical, min(count, self._count))

    def read(self) -> bytes:
        return self.kernel.read(self.physical, self._count * self.stride) if self._count else b""

    def values(self) -> list[int]:
        """All of them as numbers, in one read."""
        return words(self.read(), self.stride)


def words(data: bytes, size: int, offset: int = 0, stride: int | None = None) -> list[int]:
    """The word of `size` bytes at `offset`, and one for every `stride` bytes after it."""
    return (
        memoryview(data).cast(_FORMATS[size])[offset // size :: (stride or size) // size].tolist()
    )


class Kernel:
    """Keeps only what is fixed at boot, so it stays true while the machine moves on.

    `read_physical(address, size)` gives bytes of RAM, or raises UnreadableError. The kernel's own
    memory begins at the physical address `start`, which is 0 unless it runs inside OSv.
    """

    def __init__(
        self, layout: Layout, read_physical: Callable[[int, int], bytes], start: int = 0
    ) -> None:
        self.start = start
        self.layout = layout
        self.read = read_physical
        self.page_size = layout.constants["page_size"]
        self.space = self.symbol("space")
        self.platform = self.symbol("machine_layout")

    def symbol(self, name: str) -> Object:
        type_name, offset = self.layout.symbols[name]
        return Object(self, type_name, self.start + offset)

    def constant(self, name: str) -> int:
        return self.layout.constants[name]

    @property
    def has_systems(self) -> bool:
        """Those of guest/apps. A kernel that was built with an earlier release may not."""
        return "exhibits" in self.layout.symbols

    @cached_property
    def design(self) -> str:
        return self.space["design"].name

    @cached_property
    def core_count(self) -> int:
        return min(self.symbol("cores").value, self.constant("max_cores"))

    @cached_property
    def linear_base(self) -> int:
        return self.platform["linear_base"].value

    @cached_property
    def regions(self) -> list[Region]:
        """The memory map, ascending. The gaps are holes."""
        in_use = self.symbol("regions").elements().first(self.platform["ram.size"].value)
        return [Region(each["range"].range, each["use"].name == "kernel") for each in in_use]

    @property
    def ram_bytes(self) -> int:
        return sum(region.range.size for region in self.regions) & WORD_MASK

    @property
    def frame_count(self) -> int:
        """Up to the highest address, holes included."""
        return self.regions[-1].range.end // self.page_size if self.regions else 0

    def physical(self, in_linear_map: int) -> int:
        return in_linear_map - self.linear_base & WORD_MASK

    def physical_of_pointer(self, pointer: int) -> int:
        """For one that may lead to a global, or into the linear map."""
        in_image = pointer - self.layout.image_base
        return self.start + in_image if in_image >= 0 else self.physical(pointer)

    def follow(self, pointer: Object, type_name: str | None = None) -> Object | None:
        """What a pointer leads to, unless it is null or that does not lie in RAM."""
        target = type_name or str(pointer.type.target)
        physical = self.physical_of_pointer(pointer.value)
        is_sound = pointer.value and self.can_read(physical, self.layout.types[target].size)
        return Object(self, target, physical) if is_sound else None

    def image_address(self, physical: int) -> int:
        """The address by which the kernel writes a global. A watchpoint must have that one."""
        return self.layout.image_base + physical - self.start

    def is_ram(self, physical: int) -> bool:
        for (start, end), _ in self.regions:  # noqa: SIM110 (every node and entry asks this)
            if start <= physical < end:
                return True
        return False

    def try_read(self, physical: int, size: int, *, or_foreign: bool = False) -> bytes | None:
        """None unless the machine has RAM there, and the memory map too or it may be OSv's."""
        try:
            return self.read(physical, size) if or_foreign or self.is_ram(physical) else None
        except UnreadableError:
            return None

    def can_read(self, physical: int, size: int) -> bool:
        last = physical + size - 1
        if self.try_read(physical, 1) is None or self.try_read(last, 1) is None:
            return False
        return all(self.is_ram(end) for (_, end), _ in self.regions if physical < end <= last)

    def column(self, data: bytes, type_name: str, member: str) -> list[int]:
        """One member of each of the objects that `data` holds."""
        types = self.layout.types
        found = types[type_name].members[member]
        return words(data, types[found.type].size, found.offset, types[type_name].size)
