"""Makes the walker's Layout from the debug information that gdb has loaded."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import gdb

from pagewalk.walker.kernel import WORD_MASK
from pagewalk.walker.layout import Layout, Member, Symbol, Type
from pagewalk.wire.generated import MAILBOX

_SYMBOLS = {
    "space": "agent::(anonymous namespace)::space_storage",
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
# A kernel that was built with an earlier release may have none of the systems in guest/apps.
_SYSTEM_SYMBOLS = {
    "exhibits": "apps::exhibits",
    "systems": "agent::(anonymous namespace)::systems_storage",
}
_SYSTEM_CONSTANTS = (
    "apps::heaps::least_alignment",
    "apps::heaps::mimalloc::segment_size",
    "apps::heaps::tinyalloc::descriptor_count",
    "apps::heaps::tlsf::columns",
    "apps::heaps::tlsf::rows",
)
_SYSTEM_TYPES = ("apps::BTreeNode", "apps::heaps::mimalloc::Mimalloc")
# The agent keeps some objects in an array of bytes, and only this wrapper tells their type.
_STORAGE = "agent::(anonymous namespace)::Storage"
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


def _symbol(name: str) -> gdb.Symbol | None:
    return gdb.lookup_global_symbol(name) or gdb.lookup_static_symbol(name)


def lookup(name: str) -> gdb.Symbol:
    symbol = _symbol(name)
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
    has_systems = _symbol(_SYSTEM_SYMBOLS["exhibits"]) is not None
    symbols = {}
    for name, in_kernel in (_SYMBOLS | (_SYSTEM_SYMBOLS if has_systems else {})).items():
        value = lookup(in_kernel).value()
        type_ = value.type.template_argument(0) if family(value.type) == _STORAGE else value.type
        assert value.address is not None
        symbols[name] = Symbol(types.add(type_), int(value.address) - image_base)
    for name in _OTHER_TYPES + (_SYSTEM_TYPES if has_systems else ()):
        types.add(gdb.lookup_type(name))
    names = _CONSTANTS + (_SYSTEM_CONSTANTS if has_systems else ())
    constants = {name: int(lookup(name).value()) for name in names}
    return Layout(types.found, symbols, constants, image_base)
