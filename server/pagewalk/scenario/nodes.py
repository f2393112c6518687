"""YAML values that know their place in the file. Every scalar stays source text."""

from collections.abc import Collection
from dataclasses import dataclass

from pagewalk.errors import InputError
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import nearest, quote

_SMART_QUOTES = "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb"
_OTHER_WORDS = {
    **dict.fromkeys(["cpus", "smp", "threads"], "cores"),
    **dict.fromkeys(["cpu", "thread"], "core"),
    **dict.fromkeys(["call", "run", "cmd", "command"], "do"),
    **dict.fromkeys(["result", "returns"], "expect"),
    **dict.fromkeys(["note", "comment", "text"], "say"),
    "ram": "memory",
    "name": "title",
    "calls": "steps",
}


@dataclass(slots=True)
class Node:
    """A scalar, a list, or a mapping from each key to the key's node and the value's."""

    value: "str | list[Node] | dict[str, tuple[Node, Node]]"
    line: int
    column: int
    is_block: bool = False  # a scalar after `|`, whose lines are the file's

    def error(self, message: str) -> InputError:
        return InputError(message, line=self.line)

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise self.error(f"{what} must be text, not a list or mapping. Put it in quotes.")
        return self.value.strip()

    def code(self, what: str) -> str:
        """Text that must be there, less the curly quotes that a word processor put around it."""
        text = self.text(what)
        if not text:
            raise self.error(f"{what} has no value. Give one, or remove it.")
        if text[0] in _SMART_QUOTES and text[-1] in _SMART_QUOTES:
            return text[1:-1].strip()
        return text

    def word(self, what: str) -> str:
        """One of pagewalk's own words, which are all in lower case and ASCII."""
        return self.code(what).translate(PLAIN_CHARACTERS).lower()

    def choice(self, what: str, choices: Collection[str]) -> str:
        if (word := self.word(what)) not in choices:
            text = quote(self.code(what))
            raise self.error(f"{what} cannot be {text}. Choose from {', '.join(choices)}.")
        return word

    def items(self, what: str) -> "list[Node]":
        if not isinstance(self.value, list):
            raise self.error(f"{what} must be a list. Begin each item with `- `.")
        return self.value

    def fields(self, what: str, known: Collection[str]) -> "dict[str, Node]":
        """The values of a mapping whose keys must all be known."""
        if self.value == "":
            return {}
        if not isinstance(self.value, dict):
            raise self.error(f"{what} must be `key: value` pairs. Its keys are {', '.join(known)}.")
        for name, (key, _) in self.value.items():
            if name not in known:
                raise key.error(unknown_key(name, known))
        return {name: value for name, (_, value) in self.value.items()}


def unknown_key(name: str, known: Collection[str]) -> str:
    if name.partition(":")[0].lower() in known:
        return f"Unknown key {quote(name)}. Put a space after the colon."
    guess = _OTHER_WORDS.get(name.lower())
    if guess in known or (guess := nearest(name, known, cutoff=0.5)):
        return f"Unknown key {quote(name)}. Did you mean `{guess}`?"
    guess, keys = nearest(name, known, cutoff=0), ", ".join(known)
    return f"Unknown key {quote(name)}. The nearest is `{guess}`; the keys here are {keys}."
