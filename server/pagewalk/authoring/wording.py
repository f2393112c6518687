"""The `do` and the `expect` of a call that has been made."""

import re
from collections.abc import Mapping

from pagewalk.errors import InputError
from pagewalk.language import parse_line
from pagewalk.machine.journal.entries import Ended, Evaluated, Started
from pagewalk.machine.replay import call_of
from pagewalk.scenario.counters import signed
from pagewalk.scenario.expectation import is_keyword
from pagewalk.wire.schema import Functions
from pagewalk.wire.writing import spell_call

Names = Mapping[str, int]

# Their results hold wherever the kernel puts a mapping, and whichever frames it takes.
_STABLE = {"load", "mincore", "malloc_usable_size", "validate", "find_intersecting_vmas"}
_STABLE |= {"page_present", "region_read", "snapshot_sum"}
# So do these, which take no address.
_CONTENTS = {"disk_load", "vmcache_read", "btree_insert", "btree_lookup", "btree_scan"}
_LINEAR_MAP = 0x4000_0000_0000
_POINTERS = range(2**40, 2**47)
_USED_NAME = re.compile(r"\b[^\W\d]\w*\b(?!\s*[(=])")


def means_the_same(
    text: str, made: Started | Evaluated, names: Names, functions: Functions
) -> bool:
    try:
        line = parse_line(text, names, functions)
    except InputError:
        return False
    if isinstance(made, Evaluated):
        return line == (made.name, None, (), made.value)
    return line == (made.name, made.function, call_of(made).args, None)


def text_of(made: Started | Evaluated, seen: Names, then: Names, functions: Functions) -> str:
    """As it was typed, with a number for each name that was worth something else `then`."""

    def pinned(word: re.Match[str]) -> str:
        value = then.get(word[0])
        return word[0] if value is None or value == seen.get(word[0]) else _number(value)

    for text in (made.text, _USED_NAME.sub(pinned, made.text)) if made.text else ():
        if means_the_same(text, made, seen, functions):
            return text
    if isinstance(made, Evaluated):
        text = _number(made.value or 0)
    elif not functions[made.function].entry:
        text = spell_call(made.function, made.args)
    else:
        text = f"{made.function}({', '.join(map(_number, made.args))})"
    return f"{made.name} = {text}" if made.name else text


def expectation_of(start: Started, end: Ended, seen: Names, functions: Functions) -> str | None:
    if end.error or end.value is None or end.stale:
        return end.error
    if not _is_stable(start, functions):
        return None
    if end.value not in _POINTERS:
        return _number(end.value)
    pointers = (name for name, value in seen.items() if value == end.value and not is_keyword(name))
    return next(pointers, None)


def _is_stable(start: Started, functions: Functions) -> bool:
    if functions[start.function].entry:
        return functions[start.function].returns in ("number", "size")
    if start.function in _CONTENTS:
        return True
    return start.function in _STABLE and start.args[0] < _LINEAR_MAP


def _number(word: int) -> str:
    return str(signed(word)) if -4096 < signed(word) < 2**32 else hex(word)
