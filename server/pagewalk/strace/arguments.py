"""The arguments of Linux's memory calls, as strace spells them in any of its styles."""

import re
from functools import lru_cache

from pagewalk.wire.schema import CONSTANTS

UNKNOWN_ADVICE = -1
_CLONE_THREAD = 0x10000

_NUMBER = r"(NULL|0x[0-9a-fA-F]{1,16}|\d{1,20})"
_FLAGS = r"((?:[A-Z\d]\w*+(?:<<\w++)?\|?)++)"
_COMMENT = re.compile(r"\s?/\*[^*]*\*/")
_CLONE_FLAGS = re.compile(r"flags=(0x[0-9a-f]+)")

# Only the arguments that matter, with nothing required after them: program output may follow.
_FORMS = {
    "mmap": [_NUMBER, _NUMBER, _FLAGS, _FLAGS, ""],
    "munmap": [_NUMBER, _NUMBER],
    "mprotect": [_NUMBER, _NUMBER, _FLAGS],
    "madvise": [_NUMBER, _NUMBER, _FLAGS],
    "mremap": [_NUMBER, _NUMBER, _NUMBER, _FLAGS],
    "brk": [_NUMBER],
}
_PATTERNS = {name: re.compile(r",\s*".join(form), re.ASCII) for name, form in _FORMS.items()}
MEMORY_CALLS = frozenset(_PATTERNS)


def read_arguments(name: str, text: str) -> tuple[int, ...] | None:
    """The leading arguments of a memory call, from the text after its parenthesis."""
    match = _PATTERNS[name].match(_COMMENT.sub("", text) if "/*" in text else text)
    if match is None:
        return None
    words = match.groups()
    numbers = _FORMS[name].count(_NUMBER)
    read_flags = _advice if name == "madvise" else _flags
    return (*map(_number, words[:numbers]), *map(read_flags, words[numbers:]))


def creates_thread(text: str) -> bool:
    """Whether a clone, from the text after its parenthesis, has CLONE_THREAD."""
    raw = _CLONE_FLAGS.search(text)
    return "CLONE_THREAD" in text or (raw is not None and bool(int(raw[1], 16) & _CLONE_THREAD))


def _number(text: str) -> int:
    return 0 if text == "NULL" else int(text, 16 if "x" in text else 10)


def _advice(text: str) -> int:
    advice = _word(text)
    return UNKNOWN_ADVICE if advice is None else advice


@lru_cache(maxsize=1024)
def _flags(text: str) -> int:
    """Flags of other architectures and of later kernels are left out."""
    value = 0
    for part in text.split("|"):
        word, _, shift = part.partition("<<")
        value |= (_word(word) or 0) << (CONSTANTS["MAP_HUGE_SHIFT"] if shift else 0)
    return value


def _word(word: str) -> int | None:
    """The number or constant that a word begins with."""
    if number := re.match(r"0x[0-9a-f]{1,16}|\d{1,20}", word):  # strace's hex is lower case
        return _number(number[0])
    for length in range(min(len(word), 32), 0, -1):
        if word[:length] in CONSTANTS and word[length : length + 1] != "_":
            return CONSTANTS[word[:length]]
    return None
