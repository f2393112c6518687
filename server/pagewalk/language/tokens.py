"""Cuts a line into words, and reduces it to its shape: one character for each word.

`munmap(a + 4K, 4K)` has the shape `n(n+0,0)`. The parser sees only shapes, so a scenario of
100,000 lines costs as many parses as it has shapes, which is a handful.
"""

import re
from functools import lru_cache
from itertools import islice

from pagewalk.errors import InputError
from pagewalk.language.literals import TYPE_WORDS
from pagewalk.language.pasted import clean
from pagewalk.language.spelling import as_known
from pagewalk.wire.schema import Functions

MAX_LINE_BYTES = 4096
MAX_NESTING = 64

NAME, NUMBER, TYPE, SIZEOF, UPDATE, UNKNOWN = "n", "0", "t", "s", "u", "?"

_WORD = re.compile(
    r"""
      [0-9] (?: [\w.] | '(?=\w) )*+ (?: \s+ (?i: [kmgt] (?:i?b)? ) \b )?
    | (?: (?<= \b(?i:open) \( ) | (?<= \b(?i:open) \s\( ) ) \s* (?: "[^"]*" | '[^']*' )
    | \w+ | '(?:\\.|[^'\\])' | (?: << | >> | [-+*/%|&=!<>] ) = | << | >> | && | \|\| | \S
    """,
    re.VERBOSE,
)
_CALL = re.compile(rf"{NAME}\(")
_FROM_C = ("sizeof", "getpagesize", "sysconf")
_FIXED_KINDS = {
    **{symbol: symbol for symbol in "()[],;=+-*/%|&~"},
    **{f"{operator}=": UPDATE for operator in ["+", "-", "*", "/", "%", "|", "&", "<<", ">>"]},
    **dict.fromkeys(TYPE_WORDS, TYPE),
    "<<": "<",
    ">>": ">",
    "sizeof": SIZEOF,
}


@lru_cache(maxsize=4096)
def _kind(word: str) -> str:
    if word in _FIXED_KINDS:
        return _FIXED_KINDS[word]
    if word[0] in "0123456789" or (word[0] in "'\"" and len(word) > 1):
        return NUMBER
    return NAME if word.isidentifier() else UNKNOWN


class Tokens:
    """The words of one line. `shape[i]` is the kind of `words[i]`.

    `functions` are the words that name a call on the line's machine.
    """

    __slots__ = ("functions", "shape", "text", "words")

    def __init__(self, text: str, functions: Functions) -> None:
        if len(text) > MAX_LINE_BYTES or len(text.encode(errors="replace")) > MAX_LINE_BYTES:
            raise InputError("The line is longer than the limit of 4 KiB. Split it, using names.")
        self.functions = functions
        self.text = clean(text)
        self.words: list[str] = _WORD.findall(self.text)
        if "'" in self.text or '"' in self.text:
            self._quote_file_names()
        self.shape = "".join(map(_kind, self.words))
        self._respell_calls()
        if self.shape.count("(") + self.shape.count("[") > MAX_NESTING:
            self._check_nesting()

    def error(self, index: int, message: str) -> InputError:
        return InputError(message, column=self.column(index))

    def column(self, index: int) -> int:
        """Where a word begins, or just past the last one."""
        return self._offset(index) + 1

    def source(self, start: int, stop: int) -> str:
        """The text of some words, as it was typed."""
        return self.spaced(start, stop).strip()

    def spaced(self, start: int, stop: int) -> str:
        """The same, with the space that follows the last of them."""
        return self.text[self._offset(start) : self._offset(stop)]

    def space_before(self, index: int) -> str:
        return " " if self.text[self._offset(index) - 1].isspace() else ""

    def _offset(self, index: int) -> int:
        word = next(islice(_WORD.finditer(self.text), index, None), None)
        return word.start() if word else len(self.text.rstrip())

    def _quote_file_names(self) -> None:
        """The one place for a string. Its quotes become double, or 'a' would be a character."""
        for at, word in enumerate(map(str.lstrip, self.words)):
            is_first_argument = "".join(self.words[max(at - 2, 0) : at]).lower() == "open("
            if is_first_argument and word[0] in "'\"" and len(word) > 1:
                self.words[at] = f'"{word[1:-1]}"'

    def _respell_calls(self) -> None:
        """`MMAP(` can only be `mmap(`, unless the application has a function of just that name."""
        for call in _CALL.finditer(self.shape):
            at = call.start()
            if self.words[at] not in self.functions:
                self.words[at] = as_known(self.words[at], (*self.functions, *_FROM_C))
            if self.words[at] == "sizeof":
                its_type = slice(at, self.shape.find(")", at))
                self.words[its_type] = map(str.lower, self.words[its_type])
                self.shape = "".join(map(_kind, self.words))

    def _check_nesting(self) -> None:
        depth = 0
        for index, kind in enumerate(self.shape):
            depth += (kind in "([") - (kind in ")]")
            if depth > MAX_NESTING:
                message = f"Parentheses nest deeper than the limit of {MAX_NESTING}. Use names."
                raise self.error(index, message)
