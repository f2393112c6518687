"""Gives a log that has been through a slide or a word processor strace's own spelling back."""

import re

from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.strace.syntax import KNOWN_CALLS

_HEAD_CHARACTERS = 256 << 10
_CALLS = "|".join(KNOWN_CALLS)
_CONSTANT = r"(?:prot|map|madv|mremap|clone)_[a-z]\w*+"
_UNUSUAL = re.compile("[^\0-\x7f]+")
_OTHER_CASE = re.compile(rf"(?<![\w/])(?:(?=[A-Z])(?i:{_CALLS})\(|(?=[a-z]){_CONSTANT}[|,)])")
_WORDS = re.compile(
    rf"""\b(?:
        (?P<upper> null\b | {_CONSTANT} | (?<=-1\ )e[a-z]++ )
      | (?P<title> process(?=\ \d+\ attached) )
      | (?:{_CALLS})(?=\(|\ resumed>) | 0x[0-9a-f]++
      | (?:flags|child_stack)= | (?:resumed|pid|attached)\b
      | unfinished | detached | changed\ to | exited\ with | killed\ by | superseded\ by\ execve\ in
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def _as_strace_has_it(word: re.Match[str]) -> str:
    return (
        word[0].upper() if word["upper"] else word[0].title() if word["title"] else word[0].lower()
    )


def _in_ascii(characters: re.Match[str]) -> str:
    return "".join(" " if c.isspace() else c for c in characters[0].translate(PLAIN_CHARACTERS))


class Respeller:
    """It mends letter case only if the head of the log has another, so a long log costs little."""

    def __init__(self) -> None:
        self._has_other_case = False
        self._seen = 0

    def respell(self, text: str) -> str:
        if not text.isascii():
            text = _UNUSUAL.sub(_in_ascii, text)
        if not self._has_other_case and self._seen < _HEAD_CHARACTERS:
            self._seen += len(text)
            self._has_other_case = bool(_OTHER_CASE.search(text))
        return _WORDS.sub(_as_strace_has_it, text) if self._has_other_case else text
