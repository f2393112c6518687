"""Turns text from slides and word processors into YAML, line for line.

Only a file that cannot be read as it stands comes here, so mending changes no valid file.
"""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

BULLET = re.compile("[\u2010-\u2015\u2212\u2022\u2023\u25aa\u25cf\u25e6\uf0b7](?=[ \t])")
TAB_WIDTHS = (2, 4, 8)

# A word processor may curl only the first of two quotes. An apostrophe ends no quotation.
QUOTATION = re.compile(
    r"""(?<![^\s\[{,:]) (?:
        [\u201c\u201d\u201e] (?: [^\u201c-\u201e\n] | \u201c [^\u201c-\u201e\n]*+ \u201d )*?
        (?: [\u201c\u201d](?!\w) | "(?=[ ]*+(?:[,\]}]|$)) )
      | [\u2018\u201a] [^\u2018\u201a\n]*? [\u2018\u2019](?!\w)
      | \u00ab [^\u00ab\u00bb\n]*+ \u00bb
    )""",
    re.VERBOSE | re.MULTILINE,
)

# Between curly quotes, noncharacters stand in for YAML's punctuation until the text is parsed.
_PUNCTUATION, _STAND_INS = ",:#[]{}", "".join(map(chr, range(0xFDD0, 0xFDD7)))
_MASK = str.maketrans(_PUNCTUATION, _STAND_INS)
_UNMASK = str.maketrans(_STAND_INS, _PUNCTUATION)
_INDENT = re.compile(r"[ \t]*+(?:-[ \t]++)*+")
_JSON_COMMENT = re.compile(r"^[ \t]*+//.*", re.MULTILINE)
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})", re.IGNORECASE)


class Text(NamedTuple):
    """`growth` says, by line, how much longer the indentation has become."""

    text: str
    growth: Mapping[int, int] = {}
    has_curly_quoting: bool = False


def mended(text: str, tab_width: int, *, quotes: bool, prose: Container[int] = ()) -> Text:
    """With `quotes`, curly ones act as YAML's. The lines of `prose` keep their bullets."""
    if (json := _JSON_COMMENT.sub("", text)).lstrip().startswith("{"):
        text = _SURROGATE_PAIR.sub(_one_escape, json)
    if quotes:
        text = QUOTATION.sub(lambda quoted: quoted[0].translate(_MASK), text)
    lines, growth = text.split("\n"), {}
    for number, line in enumerate(lines):
        start = len(line) - len(line.lstrip(" \t"))
        if number not in prose and BULLET.match(line, start):
            lines[number] = f"{line[:start]}-{line[start + 1 :]}"
        if "\t" in line and (indent := _INDENT.match(lines[number])):
            lines[number] = indent[0].expandtabs(tab_width) + line[indent.end() :]
            growth[number] = len(lines[number]) - len(line)
    return Text("\n".join(lines), growth, quotes)


def as_meant(scalar: str, *, is_plain: bool) -> str:
    """For a scalar of a text with curly quoting."""
    whole = scalar.translate(_UNMASK)
    quoted = QUOTATION.match(whole) if is_plain else None
    return whole[1:-1] if quoted and quoted.end() == len(whole) else whole


def _one_escape(pair: re.Match[str]) -> str:
    """JSON spells an emoji as two halves, and YAML as one."""
    return f"\\U{ord(bytes.fromhex(pair[1] + pair[2]).decode('utf-16-be')):08x}"
