"""Pretty-printers. `print -raw-values` shows a value without them.

Locals hold rubbish until their line has run, so every printer takes any bits.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Union

import gdb

from pagewalk.gdb_helpers import system_printers, wording
from pagewalk.gdb_helpers.debug_info import data_members, family, lookup, plain
from pagewalk.gdb_helpers.values import REFERENCES, contents, enumerator, find, member, number
from pagewalk.wire.generated import CONSTANTS, FIELDS

Shown = Union[str, gdb.Value]
Describe = Callable[[gdb.Value], Shown]

# A reference to anything larger would bury the other locals.
_LARGEST_SHOWN = 256
_FIELD_NAMES = list(FIELDS)


def _address(value: gdb.Value) -> str:
    is_physical = "Physical" in str(plain(value.type).tag)
    return f"{'phys ' if is_physical else ''}{number(value):#x}"


def _range(value: gdb.Value) -> str:
    is_physical = "Physical" in str(plain(value.type).tag)
    text = wording.span(number(value["start"]), number(value["end"]))
    return f"phys {text}" if is_physical else text


def _entry(value: gdb.Value) -> str:
    bits = number(value)
    frame = (bits & CONSTANTS["PTE_FRAME"]) // CONSTANTS["PAGE_SIZE"]
    return f"{bits:#x} <frame {frame}: {wording.entry_bits(bits)}>" if bits else "0x0 <empty>"


def _flags(value: gdb.Value) -> str:
    names = (str(field.name) for field, _ in data_members(value.type))
    return "|".join(name for name in names if value[name]) or "none"


def _attributes(prot: gdb.Value, flags: gdb.Value) -> str:
    return f"{wording.protection(number(prot))} {_flags(contents(flags))}".removesuffix(" none")


def _brief_node(node: gdb.Value) -> str:
    start, size, prot = (number(node[name]) for name in ("start", "size", "prot"))
    return wording.node(enumerator(node["kind"]), start, size, prot)


def _node(node: gdb.Value) -> str:
    flags = _flags(contents(node["flags"]))
    return f"{enumerator(node['colour'])} {_brief_node(node)} {flags}".removesuffix(" none")


def _lock_word(word: gdb.Value, reader_cores: int = 0, by_hand: int = 0) -> str:
    writer = int(word["writer_plus_one"]) - 1
    readers = int(word["readers"])
    return wording.lock_state(readers, None if writer < 0 else writer, reader_cores, by_hand)


def _lock(lock: gdb.Value) -> str:
    holders = number(lock["reader_cores_"]), number(lock["by_hand_"])
    return f"lock {int(lock['key_'])}: {_lock_word(contents(lock['state_']), *holders)}"


def _tree(tree: gdb.Value) -> str:
    return f"tree {int(tree['lock_']['key_'])}: {wording.plural(number(tree['count_']), 'node')}"


def _bucket(bucket: gdb.Value) -> str:
    vmas, free = (number(bucket[name]["tree_"]["count_"]) for name in ("vmas", "free_ranges"))
    counts = f"{wording.plural(vmas, 'VMA')}, {wording.plural(free, 'free range')}"
    return f"bucket {int(bucket['id'])}: {counts}"


def _tree_word(word: gdb.Value) -> str:
    kind = enumerator(word["kind"].cast(gdb.lookup_type("vms::TreeKind")))
    return f"<{int(word['free'])} free, {kind}{', reserved' if word['reserved'] else ''}>"


def _child_word(word: gdb.Value) -> str:
    states = "".join(f", {name}" for name in ("huge", "splitting") if word[name])
    return f"<{int(word['free'])} free{states}>"


def _reservation_word(word: gdb.Value) -> str:
    tree_rows = _constant("vms::tree_frames") // _constant("vms::row_frames")
    free, row = int(word["free"]), int(word["row"])
    return f"<tree {row // tree_rows}: {free} free, row {row}>" if word["present"] else "<no tree>"


def _history_word(word: gdb.Value) -> str:
    return f"<{wording.plural(int(word['count']), 'free')} into tree {int(word['tree'])}>"


def _order(value: gdb.Value) -> str:
    order = number(value)
    size = f" ({wording.size(CONSTANTS['PAGE_SIZE'] << order)})" if order < 40 else ""
    return f"order {order}{size}"


def _constant(name: str) -> int:
    return int(lookup(name).value())


def _tracked(value: gdb.Value) -> Shown:
    """A plain number is shown as agent/wire/entities.toml says of its field."""
    held = contents(value)
    if plain(held.type).code != gdb.TYPE_CODE_INT:
        return held
    bits = number(held)
    field = _FIELD_NAMES[int(plain(value.type).template_argument(1))]  # type: ignore[call-overload]
    meaning = FIELDS[field]["type"]
    if meaning == "owner":
        free, reserved = (_constant(f"vms::Superblocks::{each}") for each in ("free", "reserved"))
        return f"{bits} <{wording.owner(bits, free, reserved)}>"
    if meaning == "named":
        return f"{bits} <{wording.name_in(field, bits)}>"
    if meaning == "cores":
        return _core_set(held)
    return f"{bits:#x}" if meaning == "value" else str(bits)


def _core_set(value: gdb.Value) -> str:
    return f"{number(value):#x} <{wording.core_set(number(value))}>"


def _optional(value: gdb.Value) -> Shown:
    return value["__val_"] if value["__engaged_"] else "none"


def _result(value: gdb.Value) -> str:
    if not member(value, "__has_val_"):
        return f"error {enumerator(member(value, '__unex_')).upper()}"
    held = find(value, "__val_")
    return "ok" if held is None else f"ok {held}"


def _source_location(value: gdb.Value) -> str:
    place = value["__ptr_"].dereference()
    file = place["_M_file_name"].string(errors="replace")
    return f"{PurePosixPath(file).name}:{int(place['_M_line'])}"


_PRINTERS: dict[str, Describe] = {
    "Address": _address,
    "BasicRange": _range,
    "FunctionRef": lambda _: "<lambda>",
    "Tracked": _tracked,
    "TrackedAtomic": _tracked,
    "Word": lambda value: f"{number(value):#x}",
    "std::array": contents,
    "std::atomic": contents,
    "std::expected": _result,
    "std::optional": _optional,
    "std::source_location": _source_location,
    "std::span": lambda span: f"{number(span['__data_']):#x} <{int(span['__size_'])} elements>",
    "apps::ShownLock": lambda lock: f"<{_lock(lock)}>",
    "vms::Attributes": lambda value: _attributes(value["prot"], value["flags"]),
    "vms::ChildWord": _child_word,
    "vms::Entry": _entry,
    "vms::Frame": lambda value: f"frame {number(value)}",
    "vms::HistoryWord": _history_word,
    "vms::LockGuard": lambda guard: f"<guard of {_lock(guard['lock_'].referenced_value())}>",
    "vms::LockWord": lambda word: f"<{_lock_word(word)}>",
    "vms::Node": _node,
    "vms::Order": _order,
    "vms::Protection": lambda value: wording.protection(number(value)),
    "vms::RbTree": _tree,
    "vms::ReservationWord": _reservation_word,
    "vms::RwLock": lambda lock: f"<{_lock(lock)}>",
    "vms::SpinLock": lambda lock: "<locked>" if number(lock["locked_"]) else "<unlocked>",
    "vms::TreeWord": _tree_word,
    "vms::UnlessHeld": lambda value: value["guard_"],
    "vms::VmaFlags": _flags,
    **system_printers.PRINTERS,
}
_ALIASES: dict[str | None, Describe] = {
    **dict.fromkeys(("u8", "unsigned char"), lambda byte: str(int(byte))),
    "CoreSet": _core_set,
}
_CHILDREN = {
    "vms::Node": ("parent", "left", "right"),
    "vms::RbTree": ("root_", "lock_"),
    **system_printers.CHILDREN,
}
# What follows a pointer's address.
_BRIEFS: dict[str, Callable[[gdb.Value], str]] = {
    "vms::Bucket": _bucket,
    "vms::Node": _brief_node,
    "vms::RbTree": _tree,
    "vms::RwLock": _lock,
    "apps::ShownLock": _lock,
    **system_printers.BRIEFS,
}


def _pointer(pointer: gdb.Value) -> str:
    is_reference = plain(pointer.type).code in REFERENCES
    target = pointer.referenced_value()
    address = number(pointer if target.address is None else target.address)
    text = f"{'@' if is_reference else ''}{address:#x}"
    brief = _BRIEFS.get(family(target.type))
    try:
        return f"{text} <{brief(target)}>" if brief and address else text
    except gdb.MemoryError:
        return text


class _Printer:
    def __init__(self, value: gdb.Value, describe: Describe) -> None:
        self._value = value
        self._describe = describe

    def to_string(self) -> Shown:
        try:
            shown = self._describe(self._value)
            if isinstance(shown, gdb.Value):
                shown.fetch_lazy()
        except gdb.error:
            return "<optimized out>" if self._value.is_optimized_out else "<unreadable>"
        return shown


class _PrinterWithChildren(_Printer):
    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        try:
            self._value.fetch_lazy()
        except gdb.error:
            return
        for name in _CHILDREN[family(self._value.type)]:
            yield name, self._value[name]


def _printer_for(value: gdb.Value) -> _Printer | None:
    type_ = plain(value.type)
    if type_.code == gdb.TYPE_CODE_PTR:
        is_ours = family(type_.target()).startswith(("vms::", "apps::"))
        return _Printer(value, _pointer) if is_ours else None
    if type_.code in REFERENCES:
        target = plain(type_.target())
        if target.sizeof > _LARGEST_SHOWN:
            return _Printer(value, _pointer)
        if family(target) not in _PRINTERS:
            return None
        try:
            return _printer_for(value.referenced_value())
        except gdb.error:
            return None
    kind = family(type_)
    describe = _PRINTERS.get(kind) or _ALIASES.get(value.type.unqualified().name)
    printer = _PrinterWithChildren if kind in _CHILDREN else _Printer
    return printer(value, describe) if describe else None


class _Printers:
    """As `info pretty-printer` and `disable pretty-printer` know them."""

    name = "pagewalk"
    enabled = True

    def __call__(self, value: gdb.Value) -> _Printer | None:
        return _printer_for(value)


def install() -> None:
    gdb.pretty_printers.append(_Printers())  # type: ignore[arg-type]
