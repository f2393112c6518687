"""A table as text, HTML, CSV and JSON. In each of them, a user's text stays text."""

import csv
import html
import io
import math
import numbers
import unicodedata
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pagewalk.client.units import format_value

if TYPE_CHECKING:
    from pagewalk.client.table import Table

GLANCE_ROWS = 60
EXACT_IN_JAVASCRIPT = 2**53
_FORMULA_STARTS = ("=", "+", "-", "@")

Cell = int | float | str | None


def plain(value: object) -> Cell:
    """Any value as a number, a text or nothing."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value)
        case numbers.Integral():
            return int(value)
        case numbers.Real():
            return float(value) if math.isfinite(value) else None
        case tuple() | list():
            return ", ".join(map(str, value))
    return str(value)


def printable(text: str) -> str:
    """On one line, and without anything that a terminal would obey."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def width_of(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def pad(text: str, width: int, *, right: bool = False) -> str:
    spaces = " " * (width - width_of(text))
    return spaces + text if right else text + spaces


def cell_text(table: "Table", row: Mapping[str, Any], column: str) -> str:
    return format_value(plain(row[column]), table.units[column])


def holds_numbers(table: "Table", column: str) -> bool:
    return not any(isinstance(plain(value), str) for value in table[column])


def as_text(table: "Table", most: int | None = None) -> str:
    columns = []
    for name in table.columns:
        cells = [printable(cell_text(table, row, name)) for row in table.rows[:most]]
        width = max(map(width_of, [printable(name), *cells]))
        is_number = holds_numbers(table, name)
        lines = [printable(name), "-" * width, *cells]
        columns.append([pad(line, width, right=is_number) for line in lines])
    lines = [printable(table.title)] if table.title else []
    lines += ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if most is not None and len(table) > most:
        lines.append(f"and {len(table) - most:,} more rows")
    return "\n".join(lines if table.rows else [*lines, "no rows"])


def as_html(table: "Table") -> str:
    sides = {name: "right" if holds_numbers(table, name) else "left" for name in table.columns}

    def line(tag: str, texts: Mapping[str, str]) -> str:
        cells = (
            f'<{tag} style="text-align: {sides[name]}">{html.escape(text)}</{tag}>'
            for name, text in texts.items()
        )
        return f"<tr>{''.join(cells)}</tr>"

    caption = f"<caption>{html.escape(table.title)}</caption>" if table.title else ""
    head = line("th", {name: name for name in table.columns})
    body = "".join(
        line("td", {name: cell_text(table, row, name) for name in table.columns})
        for row in table.rows[:GLANCE_ROWS]
    )
    rest = f"<p>and {len(table) - GLANCE_ROWS:,} more rows</p>" if len(table) > GLANCE_ROWS else ""
    # The class keeps Jupyter from reading dollar signs as mathematics.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{caption}'
        f"<thead>{head}</thead><tbody>{body}</tbody></table>{rest}"
    )


def as_csv(table: "Table") -> str:
    def field(value: object, is_address: bool = False) -> Cell:
        cell = plain(value)
        if isinstance(cell, str):
            is_formula = cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
            return f"'{cell}" if is_formula else cell
        return hex(cell) if is_address and isinstance(cell, int) and cell >= 0 else cell

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(field, table.columns))
    for row in table:
        writer.writerow(field(row[name], table.units[name] == "address") for name in table.columns)
    return text.getvalue()


def as_json(table: "Table") -> dict[str, Any]:
    def exact(cell: Cell) -> Cell:
        return str(cell) if isinstance(cell, int) and abs(cell) > EXACT_IN_JAVASCRIPT else cell

    return {
        "title": table.title,
        "columns": [{"name": name, "unit": table.units[name]} for name in table.columns],
        "rows": [[exact(plain(row[name])) for name in table.columns] for row in table],
        "csv": as_csv(table),
    }
