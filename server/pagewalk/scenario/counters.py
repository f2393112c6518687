"""The counters of `repeat`, filled into the text of a step."""

import re
from collections.abc import Mapping

from pagewalk.errors import InputError
from pagewalk.language import evaluate
from pagewalk.language.spelling import quote
from pagewalk.scenario.nodes import Node

Counters = Mapping[str, int]

_COUNTER = re.compile(r"\$(?:(\w+)|\{([^{}]*)\})")


def fill_in(node: Node, what: str, counters: Counters) -> str:
    """The node's text, with a number for each `$i` and `${2 * i}`."""
    text = node.code(what)
    if not counters or "$" not in text:
        return text

    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            number = evaluate(match[2], counters)
            return str(number if number < 2**63 else number - 2**64)
        if match[1] not in counters:
            known = ", ".join(f"${name}" for name in counters)
            raise InputError(f"{quote(match[0])} is not a counter. Here there is only {known}.")
        return str(counters[match[1]])

    try:
        return _COUNTER.sub(value, text)
    except InputError as error:
        raise node.error(error.message) from None


def whole_number(node: Node, what: str, counters: Counters) -> int:
    text = fill_in(node, what, counters)
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    try:
        return evaluate(text, {})
    except InputError:
        raise node.error(f"{what} must be a whole number, not {quote(text)}.") from None
