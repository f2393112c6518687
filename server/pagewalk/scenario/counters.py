"""The counters of `repeat` and the values of `params`, filled into a scenario's text."""

import re
from collections.abc import Callable, Mapping

from pagewalk.errors import InputError
from pagewalk.guest.config import format_size
from pagewalk.language import evaluate
from pagewalk.language.spelling import quote
from pagewalk.scenario.nodes import Node
from pagewalk.wire.schema import WORD_MASK

Counters = Mapping[str, int]

_PLACEHOLDER = re.compile(r"\$(?:(\$)|(\w+)|\{([^{}]*?)(?::\s*(\w+)\s*)?\})")
UNITS: dict[str, Callable[[int], str]] = {
    "number": str,
    "size": format_size,
    "hex": lambda number: hex(number & WORD_MASK),
}


def signed(word: int) -> int:
    return word if word < 2**63 else word - 2**64


def spell(number: int, unit: str) -> str:
    if unit not in UNITS:
        raise InputError(f"There is no unit {quote(unit)}. Choose from {', '.join(UNITS)}.")
    return UNITS[unit](number)


def substitute(
    text: str, counters: Counters, value_of: Callable[[str], int], *, is_prose: bool
) -> str:
    """Prose keeps a `$word` that is no counter, as gdb's `$rip` is."""

    def replacement(match: re.Match[str]) -> str:
        dollar, name, expression, unit = match.groups()
        if expression is not None:
            return spell(value_of(expression), unit or "number")
        if name in counters:
            return str(counters[name])
        if is_prose:
            return dollar or match[0]
        known = ", ".join(f"${name}" for name in counters)
        raise InputError(f"{quote(match[0])} is not a counter. Here there is only {known}.")

    return _PLACEHOLDER.sub(replacement, text)


def fill_in(node: Node, what: str, counters: Counters, *, is_prose: bool = False) -> str:
    """The node's text, with a number for each `$i`, `${2 * i}` and `${i * 4K:size}`."""
    text = node.text(what) if is_prose else node.code(what)
    if not counters or "$" not in text:
        return text
    try:
        return substitute(
            text, counters, lambda formula: signed(evaluate(formula, counters)), is_prose=is_prose
        )
    except InputError as error:
        raise node.error(error.message) from None


def prose(fields: Mapping[str, Node], key: str, params: Counters) -> str | None:
    """None if the key is missing or empty."""
    return (
        fill_in(fields[key], f"`{key}`", params, is_prose=True) or None if key in fields else None
    )


def whole_number(node: Node, what: str, counters: Counters) -> int:
    text = fill_in(node, what, counters).removesuffix(".0")  # as a program may write JSON
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    try:
        return evaluate(text, {})
    except InputError:
        raise node.error(f"{what} must be a whole number, not {quote(text)}.") from None
