"""Tables and sentences on gdb's console: in colour on a terminal, and in ASCII without UTF-8."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from threading import Event

import gdb

from pagewalk.gdb_helpers import hooks
from pagewalk.gdb_helpers.interrupts import shielded_action

WIDTH = 80
MOST_ROWS = 100
_COLOURS = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33}
_ESCAPE = re.compile("\x1b\\[[0-9]*m")
_ASCII = str.maketrans("┌└├│─…█·", ",`||-:#.")
# gdb does not tell Python that `pipe` has taken the output.
_is_piped = Event()


def paint(text: str, colour: str) -> str:
    """`show` takes the colour out again where it does not belong."""
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[m" if text else ""


def sentence(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """A heading that begins with `>` has its column aligned to the right."""
    lines = [[heading.lstrip(">") for heading in headings], *rows]
    columns = []
    for heading, cells in zip(headings, zip(*lines)):
        hidden = [len(cell) - len(_ESCAPE.sub("", cell)) if "\x1b" in cell else 0 for cell in cells]
        width = max(len(cell) - extra for cell, extra in zip(cells, hidden))
        pad = str.rjust if heading.startswith(">") else str.ljust
        if width:
            columns.append([pad(cell, width + extra) for cell, extra in zip(cells, hidden)])
    texts = ("  ".join(cells).rstrip() for cells in zip(*columns))
    if top := next(texts, ""):
        yield paint(top, "dim")
    yield from texts


def long_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, is_whole: bool
) -> Iterator[str]:
    """After an empty line, and only if there are rows. It is cut short unless `is_whole`."""
    rest = iter(rows)
    if shown := list(islice(rest, None if is_whole else MOST_ROWS)):
        yield ""
        yield from table(headings, shown)
    if next(rest, None) is not None:
        yield paint(f"These are the first {MOST_ROWS}. Add `all` for the rest.", "dim")


def facts(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    return table(("", ""), ((f"  {paint(label, 'dim')}", text) for label, text in rows if text))


def show(lines: Iterable[str], *, from_tty: bool = False) -> None:
    is_terminal = (
        from_tty and not _is_piped.is_set() and os.isatty(1) and os.environ.get("TERM") != "dumb"
    )
    in_colour = is_terminal and gdb.parameter("style enabled") and not os.environ.get("NO_COLOR")
    is_unicode = "UTF-8" in gdb.execute("show host-charset", to_string=True)
    for line in lines:
        text = line if in_colour else _ESCAPE.sub("", line)
        if not is_unicode:
            text = text.translate(_ASCII).encode("ascii", "replace").decode()
        gdb.write(text + "\n")


def install() -> None:
    hooks.define("hook-pipe", _is_piped.set)
    gdb.events.before_prompt.connect(shielded_action(_is_piped.clear))
