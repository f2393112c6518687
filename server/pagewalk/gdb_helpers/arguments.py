"""Numbers as users write them: gdb's expressions, with the page's names and sizes like 4K."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache

import gdb

from pagewalk.gdb_helpers import relay
from pagewalk.gdb_helpers.values import number
from pagewalk.wire.generated import CONSTANTS

_TOKEN = re.compile(
    r"""
      "[^"]*" | '[^']*' | (?: \$ | \. | -> | :: ) \s* \w+
    | (?P<digits> 0x[0-9a-f_]+ | [0-9][0-9_]* ) (?: \s* (?P<unit>[kmgt]) (?:i?b)? )? \b (?!\.)
    | (?P<name> [a-z_]\w*) \b (?! \s* :: )
    | \w+
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def page_names() -> dict[str, int]:
    return {name: int(value, 16) for name, value in relay.ask("status")["names"].items()}


def _is_local(name: str) -> bool:
    try:
        block: gdb.Block | None = gdb.selected_frame().block()
    except RuntimeError:  # no debug information here
        return False
    while block is not None and not block.is_static and not block.is_global:
        if any(symbol.name == name for symbol in block):
            return True
        block = block.superblock
    return False


def evaluate(text: str) -> int:
    """A variable of the selected frame hides a name of the page, which hides a global."""
    names = cache(lambda: {**CONSTANTS, **page_names()})

    def spelt_for_gdb(token: re.Match[str]) -> str:
        if token["digits"]:
            digits = token["digits"].replace("_", "").lower()
            shift = 10 * " kmgt".index((token["unit"] or " ").lower())
            return f"{int(digits, 16 if digits.startswith('0x') else 10) << shift:#x}ul"
        if token["name"] and token["name"] in names() and not _is_local(token["name"]):
            return f"{names()[token['name']]:#x}ul"
        return token[0]

    try:
        return number(gdb.parse_and_eval(_TOKEN.sub(spelt_for_gdb, text)))
    except ValueError:
        raise gdb.GdbError(f"{text} is not a number. Write it like 4096, 0x1000 or 4K.") from None
    except gdb.error as error:
        if unknown := re.match(r'No symbol "(\w+)" in current', str(error)):
            message = f"Neither the page nor this frame has the name {unknown[1]}."
            raise gdb.GdbError(message + suggestion(unknown[1], names())) from None
        raise gdb.GdbError(str(error)) from None


def suggestion(word: str, known: Iterable[str]) -> str:
    matches = get_close_matches(word, list(known), n=1)
    return f" Did you mean {matches[0]}?" if matches else ""


def wants_all(text: str, command: str) -> bool:
    """For a command whose only argument may be `all`."""
    if text not in ("", "all"):
        raise gdb.GdbError(f"Usage: vm {command} [all]")
    return bool(text)


def below(limit: int, value: int, noun: str) -> int:
    if not 0 <= value < limit:
        known = f"They go from 0 to {limit - 1}" if limit else "This design has none"
        raise gdb.GdbError(f"There is no {noun} {value}. {known}.")
    return value
