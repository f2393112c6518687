"""gdb's values without their wrappers. Nothing here calls into the kernel."""

from __future__ import annotations

import gdb

from pagewalk.gdb_helpers.debug_info import data_members, family, plain
from pagewalk.walker.kernel import WORD_MASK

REFERENCES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
_CONTENTS = {"Tracked": "value_", "std::atomic": "__a_value", "std::array": "__elems_"}


def referent(value: gdb.Value) -> gdb.Value:
    return value.referenced_value() if plain(value.type).code in REFERENCES else value


def find(value: gdb.Value, name: str) -> gdb.Value | None:
    """A member, however deep the standard library has put it."""
    if plain(value.type).code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        return None
    fields = [field for field, _ in data_members(value.type) if field.name]
    if any(field.name == name for field in fields):
        return value[name]
    # `name` may also occur inside the contents, as in an optional of an optional.
    inner = (value[str(field.name)] for field in fields if field.name != "__val_")
    return next((found for each in inner if (found := find(each, name)) is not None), None)


def member(value: gdb.Value, name: str) -> gdb.Value:
    found = find(value, name)
    if found is None:
        raise gdb.error(f"{value.type} has no {name}.")
    return found


def from_bits(bits: int, type_: gdb.Type) -> gdb.Value:
    return gdb.Value((bits % 256**type_.sizeof).to_bytes(type_.sizeof, "little"), type_)


def contents(value: gdb.Value) -> gdb.Value:
    """What a tracked field, an atomic or an array holds. A watchpoint's old value stays old."""
    value = referent(value)
    kind = family(value.type)
    if kind == "TrackedAtomic":
        return from_bits(int(value["bits_"]), plain(value.type).template_argument(0))
    return member(value, _CONTENTS[kind]) if kind in _CONTENTS else value


def place_of_contents(value: gdb.Value) -> gdb.Value:
    """The same as it is in memory now, so that it can be assigned to and watched."""
    value = referent(value)
    if family(value.type) == "TrackedAtomic" and value.address is not None:
        held = plain(value.type).template_argument(0)
        return value.address.reinterpret_cast(held.pointer()).dereference()
    return contents(value)


def number(value: gdb.Value) -> int:
    """Also of an address, an entry or anything else that wraps one number."""
    value = referent(value)
    while plain(value.type).code == gdb.TYPE_CODE_STRUCT:
        fields = [field for field, _ in data_members(value.type)]
        if len(fields) != 1:
            raise gdb.GdbError(f"A {value.type} is not a number. Name one of its members.")
        value = value[str(fields[0].name)]
    if plain(value.type).code in (gdb.TYPE_CODE_VOID, gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_FUNC):
        raise gdb.GdbError(f"A {value.type} is not a number.")
    return int(value) & WORD_MASK


def enumerator(value: gdb.Value) -> str:
    return contents(value).format_string(raw=True).rpartition("::")[2]
