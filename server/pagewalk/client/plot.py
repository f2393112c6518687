"""What a chart shows. The page, matplotlib or text_chart.py draws it."""

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from pagewalk.client import table_formats
from pagewalk.client.display import current_display
from pagewalk.client.table_formats import cell_text, holds_numbers, plain
from pagewalk.client.transport import IN_THE_PAGE
from pagewalk.client.units import size_in

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pagewalk.client.table import Table

Kind = Literal["line", "bar", "dot"]
Points = list[tuple[float, float]]


class Plot:
    """A chart, made by `Table.plot`."""

    table: "Table"
    """The columns that it shows."""

    def __init__(
        self,
        table: "Table",
        x: str,
        y: tuple[str, ...],
        color: str | None,
        kind: Kind | None,
        title: str | None,
        *,
        log_x: bool,
        log_y: bool,
    ) -> None:
        if kind is not None and kind not in get_args(Kind):
            raise ValueError(f'There is no kind {kind!r}. Choose "line", "bar" or "dot".')
        if not (table.rows and y):
            raise ValueError(f"There is nothing to plot: no {'column' if table.rows else 'rows'}.")
        self.kind: Kind = kind or ("line" if holds_numbers(table, x) else "bar")
        self.table = table if self.kind == "bar" else _with_sizes_as_numbers(table, x)
        self.x, self.y, self.color, self.title = x, y, color, title
        self.log_x, self.log_y = log_x and self.kind != "bar", log_y
        self.shown_at: object = None
        self._check()

    def __str__(self) -> str:
        from pagewalk.client.text_chart import draw

        return draw(self)

    def __repr__(self) -> str:
        return f"<pagewalk.Plot of {', '.join(self.y)} over {self.x}>"

    def _ipython_display_(self) -> None:
        current_display().plot_once(self)

    def figure(self) -> "Figure":
        """The chart as a matplotlib figure, to adjust for a paper. Not in the page."""
        if IN_THE_PAGE:
            raise RuntimeError("The page has no matplotlib. Use the chart's own SVG button.")
        from pagewalk.client.figure import draw

        return draw(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an .svg, .pdf or .png file. In the page it does nothing: charts have a button."""
        if not IN_THE_PAGE:
            file = Path(path).expanduser()
            file.write_bytes(self._picture(file.suffix.lower().lstrip(".") or "svg"))

    def _picture(self, kind: str) -> bytes:
        from pagewalk.client.figure import write

        write(self.figure(), picture := io.BytesIO(), kind)
        return picture.getvalue()

    def _categories(self) -> dict[Any, str]:
        """The values of `x`, in the order of the rows, with their labels."""
        return {plain(row[self.x]): cell_text(self.table, row, self.x) for row in self.table}

    def _series(self, y: str) -> dict[str, Points]:
        """The points of each colour. For text or bars, x is a category's number."""
        numbers = {value: number for number, value in enumerate(self._categories())}
        has_categories = self._has_categories()
        series: dict[str, Points] = {}
        for row in self.table:
            points = series.setdefault(
                cell_text(self.table, row, self.color) if self.color else "", []
            )
            across, up = plain(row[self.x]), plain(row[y])
            across = numbers[across] if has_categories else across
            if not (isinstance(across, int | float) and isinstance(up, int | float)):
                continue
            if not ((self.log_x and across <= 0) or (self.log_y and up <= 0)):
                points.append((across, up))
        return {name: sorted(points, key=lambda point: point[0]) for name, points in series.items()}

    def _has_categories(self) -> bool:
        return self.kind == "bar" or not holds_numbers(self.table, self.x)

    def _as_json(self) -> dict[str, Any]:
        keys = ("title", "kind", "x", "y", "color", "log_x", "log_y")
        return {key: getattr(self, key) for key in keys} | {
            "table": table_formats.as_json(self.table)
        }

    def _check(self) -> None:
        for name in (*self.y, *([self.x] if self.log_x else [])):
            if not holds_numbers(self.table, name):
                raise ValueError(f"The column {name!r} must hold numbers to be plotted like this.")
        bars = {(plain(row[self.x]), self.color and plain(row[self.color])) for row in self.table}
        if self.kind == "bar" and len(bars) < len(self.table):
            raise ValueError(
                'Several rows would share a bar. Give `color`, use kind="dot", or group them first.'
            )


def _with_sizes_as_numbers(table: "Table", x: str) -> "Table":
    """So that "2M" and "1G" lie where they belong on an axis."""
    if not all(isinstance(value, str) and size_in(value) for value in table[x]):
        return table
    converted = table.derive(**{x: lambda row: int(size_in(row[x]) or 0)})
    converted.units[x] = "bytes"
    return converted
