"""Removes what comes along with a line that was pasted from strace, a PDF or a slide.

Everything is blanked or replaced in place, so columns still point into the user's own text.
"""

import re

from pagewalk.wire.schema import FUNCTIONS

PLAIN_CHARACTERS = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
        **dict.fromkeys("\u2018\u2019\u201a\u2032", "'"),
        **dict.fromkeys("\u201c\u201d\u201e", '"'),
        **dict.fromkeys("\u2022\u2023\u25aa\u25cf\u25e6\uf0b7", " "),  # bullets
        "\u2026": "...",
        **dict.fromkeys("\u00d7\u2217\u22c5", "*"),
        **dict.fromkeys("\u00a6\u2223\u2502", "|"),
        **dict.fromkeys("\u02dc\u223c", "~"),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"),
        "\ufb01": "fi",
        "\ufb02": "fl",
        "\ufb00": "ff",
        **{chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)},  # full-width forms
    }
)

_DEFINE = re.compile(r"\A(\s*#\s*define\s+)(\w+)[ \t](?=\s*\S)", re.IGNORECASE)
_IN_QUOTES = re.compile(r"""\s*+(["'`])([^"`]{3,})\1\s*+""")

# Process ids, times, call numbers and instruction pointers, in front of a call.
_STRACE_PREFIX = r"""
    \A \s* (?: (?: \[ [^\]]* \] | \(\+ [\s\d.]+ \) | \d [\d:.]* (?:<[^>]*>)? ) \s++ )++
    (?= \w+ \( )
"""
_NOISE = re.compile(
    rf"""
      {_STRACE_PREFIX}
    | (?P<kept> '(?:\\.|[^'\\])' )
    | /\* .*? \*/ | (?: // | \# ) [^\n]* | \\ \r? \n
    | (?<=\d) < [/\w] .*? > (?: \s? \(deleted\) )? (?= \s* , )   # strace -y: 3</etc/passwd>
    | , \s* \[ [\d\s,.]* \] (?= \s* \) )   # the bytes that mincore wrote
    | (?P<unfinished> <unfinished \s \.\.\.> )
    | \b (?: static | reinterpret ) _cast \s* < [^<>]* > | \b std::
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MAY_HAVE_NOISE = re.compile(r"[/#<\\:\[]|\A\s*\d")
# strace never prints these, so `pte(a) = 0` is an attempt to assign, which must not pass silently.
_TRACED_CALLS = {
    *("mmap", "munmap", "mprotect", "madvise", "mremap", "mincore", "msync", "fsync"),
    *("malloc", "calloc", "realloc", "free"),
}
_OWN_CALLS = "|".join(name for name in FUNCTIONS if name not in _TRACED_CALLS)
_STRACE_RESULT = re.compile(
    rf"\A\s*(?!(?:{_OWN_CALLS})\()\w+\([^=]*\)\s*(=\s*[-\d?<].*)", re.DOTALL | re.IGNORECASE
)


def _blank(match: re.Match[str]) -> str:
    return match["kept"] or (")" if match["unfinished"] else "").ljust(len(match[0]))


def clean(text: str) -> str:
    """The same line in plain characters, without comments or strace's annotations."""
    if not text.isascii():
        text = text.translate(PLAIN_CHARACTERS)
    if (quoted := _IN_QUOTES.fullmatch(text)) and quoted[1] not in quoted[2]:
        text = " " * quoted.start(2) + quoted[2]
    if _MAY_HAVE_NOISE.search(text):
        text = _DEFINE.sub(lambda define: f"{' ' * len(define[1])}{define[2]}=", text)
        text = _NOISE.sub(_blank, text)
    if result := _STRACE_RESULT.match(text):
        text = text[: result.start(1)]
    return text
