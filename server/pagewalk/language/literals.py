"""Numbers, characters and the sizes of C's types on x86-64."""

import re
from collections.abc import Sequence
from functools import lru_cache

from pagewalk.language.spelling import quote
from pagewalk.wire.names import pack_name
from pagewalk.wire.schema import WORD_MASK

POINTER_SIZE = 8

_NUMBER = re.compile(
    r"""
    (?: 0x (?P<hex>[0-9a-f]+) | 0b (?P<binary>[01]+) | (?P<decimal>[0-9]+) )
    \s* (?: (?P<unit>[kmgt]) (?:i?b)? | b | u?l{0,2} | l{1,2}u )
    """,
    re.VERBOSE | re.IGNORECASE,
)
_UNIT_SHIFTS = {"": 0, "k": 10, "m": 20, "g": 30, "t": 40}
_ESCAPES = {"0": 0, "t": 9, "n": 10, "r": 13, "'": 39, '"': 34, "\\": 92}

# The first of these that a type mentions decides its size, so `long int` has 8 bytes.
_SIZES = {
    **dict.fromkeys(["char", "bool", "_Bool", "int8_t", "uint8_t", "u8"], 1),
    **dict.fromkeys(["short", "int16_t", "uint16_t", "u16"], 2),
    **dict.fromkeys(["long", "double", "int64_t", "uint64_t", "u64", "uint64"], 8),
    **dict.fromkeys(["size_t", "ssize_t", "off_t", "off64_t", "ptrdiff_t", "caddr_t"], 8),
    **dict.fromkeys(["intptr_t", "uintptr_t", "intmax_t", "uintmax_t"], 8),
    **dict.fromkeys(["int", "unsigned", "signed", "float", "int32_t", "uint32_t", "u32"], 4),
}
TYPE_WORDS = frozenset(
    {*_SIZES, "void", "auto", "struct", "union", "enum"}
    | {"const", "constexpr", "volatile", "static", "restrict", "register"}
)


@lru_cache(maxsize=4096)
def number(text: str) -> int:
    """The value of a number, character or name. Raises ValueError with a message for the user."""
    if text[0] == '"':
        return pack_name(text[1:-1])
    if text[0] == "'":
        if text[1] == "\\" and text[2] not in _ESCAPES:
            raise ValueError(f"{quote(text)} is not a known escape. Write the character's code.")
        return _ESCAPES[text[2]] if text[1] == "\\" else ord(text[1])
    match = _NUMBER.fullmatch(text.replace("_", "").replace("'", ""))
    if match is None:
        raise ValueError(
            f"{quote(text)} is not a whole number. Write it like 4096, 0x1000, 4K or 1536M."
        )
    if match["decimal"]:
        value = int(match["decimal"])
        if match["decimal"][0] == "0" and value > 7:
            raise ValueError(f"{quote(text)} could be octal or decimal. Leave out the leading 0.")
    else:
        value = int(match["hex"], 16) if match["hex"] else int(match["binary"], 2)
    value <<= _UNIT_SHIFTS[(match["unit"] or "").lower()]
    if value > WORD_MASK:
        raise ValueError(f"{quote(text)} does not fit in 64 bits. Use a smaller number.")
    return value


def size_of(words: Sequence[str]) -> int:
    """The size of a type. Raises ValueError with a message for the user."""
    if "*" in words:
        return POINTER_SIZE
    if "long" in words and "double" in words:
        return 16
    for word, size in _SIZES.items():
        if word in words:
            return size
    raise ValueError(f"The size of {quote(' '.join(words))} is not known. Write it in bytes.")
