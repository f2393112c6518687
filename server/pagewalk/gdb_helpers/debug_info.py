"""Makes the walker's Layout from the debug information that gdb has loaded."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import gdb

from pagewalk.walker.kernel import WORD_MASK
from pagewalk.walker.layout import Layout, Member, Symbol, Type
from pagewalk.wire.generated import MAILBOX

# The agent keeps the subsystem in an array of bytes, whose symbol does not tell the type.
_SPACE = "agent::(anonymous namespace)::space_storage"
_SYMBOLS = {
    "space": _SPACE,
    "all_cores": "agent::all_cores",
    "chunk_sizes": "vms::chunk_sizes",
    "cores": "(anonymous namespace)::cores",
    "machine_layout": "(anonymous namespace)::machine_layout",
    "regions": "(anonymous namespace)::regions",
    "tunings": "vms::chosen_tunings",
}
_CONSTANTS = (
    "max_cores",
    "page_size",
    "vms::Entry::by_hand",
    "vms::Entry::set_by_mmu",
    "vms::PooledFrames::pool_capacity",
    "vms::Superblocks::free",
    "vms::Superblocks::reserved",
    "vms::child_frames",
    "vms::entries_per_table",
    "vms::outside_bucket",
    "vms::root_level",
    "vms::row_frames",
    "vms::tree_frames",
)
# No member has these types.
_OTHER_TYPES = ("vms::Entry", "vms::TreeKind")
_HOLDERS = ("Tracked", "TrackedAtomic", "std::atomic")
_RENAMED = {
    "std::span": {"data": "__data_", "size": "__size_"},
    "std::optional": {"value": "__val_", "engaged": "__engaged_"},
}


def plain(type_: gdb.Type) -> gdb.Type:
    return type_.strip_typedefs().unqualified()


def family(type_: gdb.Type) -> str:
    """A class's name without template arguments: `std::span` for `std::__1::span<int>`."""
    name = plain(type_).tag or ""
    if name.endswith(">"):
        depth = 0
        for at in reversed(range(len(name))):
            depth += (name[at] == ">") - (name[at] == "<")
            if depth == 0:
                name = name[:at]
                break
    return name.replace("std::__1::", "std::")


def data_members(type_: gdb.Type, base: int = 0) -> Iterator[tuple[gdb.Field, int]]:
    """Each with its position in bits, those of base classes and anonymous unions included."""
    for field in plain(type_).fields():
        position = getattr(field, "bitpos", None)  # a static member has none
        if position is None or field.artificial or field.type is None:
            continue
        if field.is_base_class or not field.name:
            yield from data_members(field.type, base + position)
        else:
            yield field, base + position


def lookup(name: str) -> gdb.Symbol:
    symbol = gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)
    if symbol is None:
        raise gdb.GdbError(f"The debug information has no {name}. Is this pagewalk's kernel?")
    return symbol


class _Types:
    def __init__(self) -> None:
        self.found: dict[str, Type] = {}

    def add(self, type_: gdb.Type) -> str:
        """Describes a type and all that it leads to. Returns its name."""
        type_ = plain(type_)
        kind = family(type_)
        if kind in _HOLDERS:
            return self.add(type_.template_argument(0))
        if kind in ("Address", "std::array"):
            return self.add(next(data_members(type_))[0].type)  # type: ignore[arg-type]
        name = type_.tag or str(type_)
        if name not in self.found:
            described = self.found[name] = Type(type_.sizeof)
            self._describe(type_, described)
        return name

    def _describe(self, type_: gdb.Type, described: Type) -> None:
        if type_.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_ARRAY):
            described.target = self.add(type_.target())
        if type_.code == gdb.TYPE_CODE_ARRAY:
            described.count = type_.range()[1] + 1
        elif type_.code == gdb.TYPE_CODE_ENUM:
            described.enumerators = {
                str(field.name).rpartition("::")[2]: field.enumval for field in type_.fields()
            }
        elif type_.code == gdb.TYPE_CODE_STRUCT:
            members = {}
            for field, position in data_members(type_):
                assert field.name
                assert field.type is not None
                offset = position if field.bitsize else position // 8
                members[field.name] = Member(self.add(field.type), offset, field.bitsize)
            if renamed := _RENAMED.get(family(type_)):
                members = {new: members[old] for new, old in renamed.items() if old in members}
            described.members = members


@cache
def read_layout() -> Layout:
    """Needs the kernel's file, but no machine."""
    types = _Types()
    image_base = MAILBOX["constants"]["kernel_base"] & WORD_MASK
    symbols = {}
    for name, in_kernel in _SYMBOLS.items():
        value = lookup(in_kernel).value()
        type_ = value.type.template_argument(0) if in_kernel == _SPACE else value.type
        assert value.address is not None
        symbols[name] = Symbol(types.add(type_), int(value.address) - image_base)
    for name in _OTHER_TYPES:
        types.add(gdb.lookup_type(name))
    constants = {name: int(lookup(name).value()) for name in _CONSTANTS}
    return Layout(types.found, symbols, constants, image_base)
