"""The kernel's structures as plain values. A list of any of them makes a Table."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from pagewalk.client.units import format_value, unit_of

_ADDRESS: Any = {"unit": "address"}


class Structure:
    def __repr__(self: Any) -> str:
        shown = []
        for each in fields(self):
            value, unit = getattr(self, each.name), each.metadata.get("unit") or unit_of(each.name)
            if each.repr:
                shown.append(f"{each.name}={format_value(value, unit) if unit else repr(value)}")
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class Span(Structure):
    start: int = field(metadata=_ADDRESS)
    size: int

    @property
    def end(self) -> int:
        """The first address past it."""
        return self.start + self.size

    def __contains__(self, address: int) -> bool:
        return self.start <= address < self.end


@dataclass(frozen=True, repr=False)
class Range(Span):
    """A run of free addresses in a bucket."""

    bucket: int | None
    """A core, or 64 outside the superblocks. None while a call has it in no tree."""


@dataclass(frozen=True, repr=False)
class Vma(Span):
    """A mapping."""

    prot: str
    """Such as "rw-"."""
    flags: tuple[str, ...]
    bucket: int | None
    """A core, or 64 outside the superblocks. None while a call has it in no tree."""
    handle: int = field(repr=False)
    """What `erase` takes."""


@dataclass(frozen=True, repr=False)
class Superblock(Span):
    """A slice of the address space that is not free."""

    index: int
    owner: int | None
    """A core, or None while it is only reserved."""


@dataclass(frozen=True, repr=False)
class Node(Span):
    """A node of a red-black tree."""

    colour: str
    depth: int
    """The root's is 0."""
    left: "Node | None" = field(repr=False)
    right: "Node | None" = field(repr=False)


@dataclass(frozen=True, repr=False)
class Tree(Structure):
    """A red-black tree. Iterating gives its nodes in the order of their addresses."""

    kind: str
    """One of "vmas", "free" and "taken"."""
    bucket: int
    count: int
    height: int
    root: Node | None = field(repr=False)

    def __iter__(self) -> Iterator[Node]:
        above: list[Node] = []
        node = self.root
        while node or above:
            while node:
                above.append(node)
                node = node.left
            node = above.pop()
            yield node
            node = node.right


@dataclass(frozen=True, repr=False)
class Entry(Structure):
    """One level of a page-table walk."""

    level: int
    """From 4, the root, to 1."""
    index: int
    value: int = field(metadata=_ADDRESS)
    frame: int
    """The physical address of the next table, or of the page."""
    flags: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Page(Span):
    """A page that has a frame."""

    frame: int
    flags: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Frames(Structure):
    """Physical memory, counted in frames of 4 KiB."""

    total: int
    free: int
    used: int


@dataclass(frozen=True, repr=False)
class Lock(Structure):
    """A lock that some core holds."""

    name: str
    writer: int | None
    readers: tuple[int, ...]
    handle: int = field(repr=False)
    """What `unlock` takes."""
