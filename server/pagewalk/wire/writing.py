"""Writes calls that nobody has typed, as lines of the call language."""

import operator
from collections.abc import Sequence
from functools import lru_cache

from pagewalk.wire.names import unpack_name
from pagewalk.wire.schema import CONSTANTS, FUNCTIONS, WORD_MASK, Parameter


def spell_call(function: str, args: Sequence[int | str]) -> str:
    """A call as a line that can be pasted into the console. A text stands as it is."""
    parameters = FUNCTIONS[function].parameters
    words = (_spell(parameter, value) for parameter, value in zip(parameters, args, strict=False))
    return f"{function}({', '.join(words)})"


def _spell(parameter: Parameter, value: int | str) -> str:
    if isinstance(value, str):
        return value
    value = operator.index(value)
    if parameter.choices:
        return _spell_flags(parameter.choices, value & WORD_MASK)
    if parameter.type == "name":
        return f'"{unpack_name(value & WORD_MASK)}"'
    if parameter.type == "address":
        return hex(value) if value else "NULL"
    return hex(value) if parameter.type in ("node", "lock_handle") else _spell_size(value)


def _spell_size(size: int) -> str:
    for unit, shift in (("G", 30), ("M", 20), ("K", 10)):
        if size and size % (1 << shift) == 0:
            return f"{size >> shift}{unit}"
    return str(size)


@lru_cache(maxsize=256)
def _spell_flags(prefix: str, value: int) -> str:
    names = {v: name for name, v in reversed(CONSTANTS.items()) if name.startswith(prefix)}
    if prefix == "MADV_" or value == 0:
        return names.get(value, str(value))
    if prefix == "PTE_":  # Most of its bits are a frame's address.
        return hex(value)
    bits = [1 << bit for bit in range(value.bit_length()) if value >> bit & 1]
    return "|".join(names.get(bit, hex(bit)) for bit in bits)
