"""Draws a student's own numbers from `params`.

Stored progress and submissions depend on these draws, so the hashing may never change.
"""

import hashlib
import re
import unicodedata

from pagewalk.errors import InputError
from pagewalk.language import check_line, evaluate
from pagewalk.language.spelling import quote
from pagewalk.scenario.counters import Counters, fill_in, signed
from pagewalk.scenario.nodes import Node

_RANGE = re.compile(r"(.+?)(?:\.\.\.?|\u2026)(.+?)(?:\sby\s(.+))?", re.DOTALL | re.IGNORECASE)


def plain_id(student: str) -> str:
    """The same for every way to type one id, as in ` Ada ` and `ada`."""
    text = unicodedata.normalize("NFKC", student).casefold()
    return " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())


def draw_params(node: Node | None, seed: str, student: str) -> Counters:
    """Each draw depends on its own name, so a new param leaves the others as they were."""
    if node is None or node.value == "":
        return {}
    if not isinstance(node.value, dict):
        raise node.error("`params` must be `name: values` pairs, such as `pages: 5..40`.")
    params: dict[str, int] = {}
    for name, (key, values) in node.value.items():
        if not is_free_name(name):
            raise key.error(f"{quote(name)} cannot name a param. Choose a word, such as `pages`.")
        digest = hashlib.sha256(f"{seed}\0{plain_id(student)}\0{name}".encode(errors="replace"))
        params[name] = _draw(values, int.from_bytes(digest.digest()), params)
    return params


def is_free_name(name: str) -> bool:
    """Whether a line could bind it."""
    try:
        return name.isidentifier() and check_line(f"{name} = 1", {}).name == name
    except InputError:
        return False


def _draw(node: Node, dice: int, params: Counters) -> int:
    if isinstance(node.value, list):
        choices = [_draw(each, dice // len(node.value), params) for each in node.value]
        if not choices:
            raise node.error("This list is empty. Give the values to choose from.")
        return choices[dice % len(choices)]
    text = fill_in(node, "A param", params)
    try:
        if not (bounds := _RANGE.fullmatch(text)):
            return signed(evaluate(text, params))
        low, high, step = (signed(evaluate(part or "1", params)) for part in bounds.groups())
    except InputError as error:
        raise node.error(error.message) from None
    if low > high or step < 1:
        raise node.error(f"{quote(text)} has no values. Write a range like `16K..64K by 4K`.")
    return low + dice % ((high - low) // step + 1) * step
