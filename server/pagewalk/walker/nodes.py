"""`vms::Node`: a VMA, a free range or a taken range."""

from __future__ import annotations

import struct
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from pagewalk.walker.kernel import WORD_MASK, Kernel, Range

NODE = "vms::Node"


class Node(NamedTuple):
    """Links are addresses, and 0 for none."""

    address: int
    kind: str  # spare, vma, free, taken or loose
    colour: str  # red or black
    start: int
    size: int
    prot: int
    flags: int
    parent: int
    left: int
    right: int
    largest: int = 0  # with `gap-tree`, of the free ranges in its subtree

    @property
    def end(self) -> int:
        return self.start + self.size & WORD_MASK

    @property
    def range(self) -> Range:
        return Range(self.start, self.end)


MEMBERS = Node._fields[1:]


@lru_cache(maxsize=1)
def node_reader(kernel: Kernel) -> Callable[[int], Node | None]:
    """`read_node` with the layout looked up once, for loops."""
    types = kernel.layout.types
    members, size = types[NODE].members, types[NODE].size
    in_memory = sorted(MEMBERS, key=lambda name: members[name].offset)
    pattern = "<"
    for name in in_memory:
        padding = members[name].offset - struct.calcsize(pattern)
        pattern += f"{padding}x" + {1: "B", 2: "H", 4: "I", 8: "Q"}[types[members[name].type].size]
    unpack = struct.Struct(pattern).unpack_from
    in_order = itemgetter(*map(in_memory.index, MEMBERS))
    kind_name = lru_cache(types[members["kind"].type].name_of)
    colour_name = lru_cache(types[members["colour"].type].name_of)

    def read(address: int) -> Node | None:
        physical = kernel.physical(address)
        data = None if physical % size else kernel.try_read(physical, size)
        if data is None:
            return None
        kind, colour, *rest = in_order(unpack(data))
        return Node(address, kind_name(kind), colour_name(colour), *rest)

    return read


def read_node(kernel: Kernel, address: int) -> Node | None:
    """None if no node can lie at this address, as for a null pointer."""
    return node_reader(kernel)(address)


def flag_names(kernel: Kernel, flags: int) -> list[str]:
    parts = kernel.layout.types["vms::VmaFlags"].parts(flags)
    return [name for name, is_set in parts.items() if is_set]
