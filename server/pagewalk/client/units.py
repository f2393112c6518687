"""How numbers are read and written: sizes such as 16K, and addresses in hex."""

import re
from typing import Literal

from pagewalk.wire.generated import MEASURES

Unit = Literal["bytes", "address"]

_FACTORS = {"P": 2**50, "T": 2**40, "G": 2**30, "M": 2**20, "K": 2**10}
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?([KMGTP])(?:i?B)?", re.IGNORECASE)
_UNIT_OF_LAST_WORD: dict[str, Unit] = {
    **dict.fromkeys(("bytes", "size", "length", "memory", "gap"), "bytes"),
    **dict.fromkeys(("address", "addr", "frame", "handle"), "address"),
}


def format_size(size: float) -> str:
    """Bytes as people write them, such as 16K or 2.97G. Every unit is a power of two."""
    for suffix, factor in _FACTORS.items():
        if abs(size) >= factor:
            scaled = size / factor
            return f"{scaled:.{3 if abs(scaled) < 999.5 else 4}g}{suffix}"
    return f"{size:.4g}"


def size_in(text: str) -> float | None:
    """The bytes that a text such as 16K stands for, if it is one."""
    match = _SIZE.fullmatch(text.strip())
    return float(match[1]) * _FACTORS[match[2].upper()] if match else None


def unit_of(column: str) -> Unit | None:
    """A guess from a column's name."""
    if column in MEASURES:
        return "bytes" if MEASURES[column]["unit"] == "bytes" else None
    return _UNIT_OF_LAST_WORD.get(re.split("[ _]", column.lower())[-1])


def format_value(value: object, unit: Unit | None = None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if unit == "bytes":
        return format_size(value)
    if isinstance(value, int):
        return hex(value) if unit == "address" else f"{value:,}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
