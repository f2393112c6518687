"""A plot for a terminal: bars as rows, and lines and dots as marks on a grid, without colour."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle, pairwise

from pagewalk.client.plot import Plot, Points
from pagewalk.client.table_formats import pad, printable, width_of
from pagewalk.client.units import Unit, format_value

BAR_WIDTH = 44
WIDTH, HEIGHT = 64, 13
MARKS = "●○▲△■□◆◇"
OVERLAP, TRAIL = "*", "·"
EIGHTHS = " ▏▎▍▌▋▊▉"
IN_ASCII = str.maketrans(f"{MARKS}{TRAIL}█{EIGHTHS}│┤└─┬", "xo^v#=%&.#    ####|++-+")


def draw(plot: Plot) -> str:
    charts = ["\n".join((_bars if plot.kind == "bar" else _grid)(plot, y)) for y in plot.y]
    return "\n\n".join([*([printable(plot.title)] if plot.title else []), *charts])


def _bars(plot: Plot, y: str) -> Iterator[str]:
    series, categories = plot._series(y), list(plot._categories().values())
    values = {name: dict(points) for name, points in series.items()}
    every = [value for points in series.values() for _, value in points]
    # On a logarithmic scale, the shortest bar still needs a length.
    floor = min(every, default=1) / 2

    def length(value: float) -> float:
        return math.log(value / floor) if plot.log_y else abs(value)

    longest = max(map(length, every), default=0) or 1
    rows = []
    for number, category in enumerate(categories):
        present = [(name, each[number]) for name, each in values.items() if number in each]
        for index, (name, value) in enumerate(present):
            whole, eighths = divmod(round(8 * BAR_WIDTH * length(value) / longest), 8)
            bar = ("-" if value < 0 else "█") * whole + EIGHTHS[eighths].strip()
            text = f"{bar} {format_value(value, plot.table.units[y])}".strip()
            rows.append((printable("" if index else category), printable(name), text))
    yield printable(f"{y} by {plot.x}{f' and {plot.color}' if plot.color else ''}") + _log(
        plot.log_y
    )
    first, second = (max((width_of(row[i]) for row in rows), default=0) for i in (0, 1))
    for category, name, text in rows:
        yield f"  {pad(category, first)}{'  ' if second else ''}{pad(name, second)} │{text}"


def _log(is_logarithmic: bool) -> str:
    return " (logarithmic)" if is_logarithmic else ""


class _Axis:
    def __init__(self, values: list[float], cells: int, *, log: bool, from_zero: bool) -> None:
        self._there: Callable[[float], float] = math.log2 if log else float
        self._back: Callable[[float], float] = math.exp2 if log else float
        self._is_whole = all(isinstance(value, int) for value in values)
        ends = [self._there(value) for value in values] + [0.0] * (from_zero and not log)
        self._low, self._last = min(ends), cells - 1
        self._span = max(ends) - self._low

    def cell_of(self, value: float) -> int:
        return round((self._there(value) - self._low) / (self._span or 1) * self._last)

    def label(self, cell: int, unit: Unit | None) -> str:
        value = self._back(self._low + self._span * cell / self._last)
        is_near_whole = abs(value) >= 100 or abs(value - round(value)) < 1e-6
        return format_value(round(value) if self._is_whole and is_near_whole else value, unit)


def _grid(plot: Plot, y: str) -> Iterator[str]:
    series = plot._series(y)
    points = [point for each in series.values() for point in each]
    yield printable(y) + _log(plot.log_y)
    if not points:
        yield "  no values"
        return
    units = plot.table.units
    across = _Axis([p[0] for p in points], WIDTH, log=plot.log_x, from_zero=False)
    up = _Axis([p[1] for p in points], HEIGHT, log=plot.log_y, from_zero=units[y] != "address")
    marks = dict(zip(series, cycle(MARKS), strict=False))
    cells = _marked(series, marks, across, up, joined=plot.kind == "line")
    labels = {row: up.label(row, units[y]) for row in range(0, HEIGHT, 3)}
    margin = max(map(len, labels.values())) + 2
    for row in reversed(range(HEIGHT)):
        line = "".join(cells.get((column, row), " ") for column in range(WIDTH))
        yield f"{labels.get(row, ''):>{margin}} {'┤' if row in labels else '│'}{line}".rstrip()
    ticks = _ticks(plot, across, sorted({x for x, _ in points}))
    yield f"{'':{margin}} └" + "".join("┬" if column in ticks else "─" for column in range(WIDTH))
    line = ""
    for column, label in ticks.items():
        start = max(0, margin + 2 + column - width_of(label) // 2)
        if start > width_of(line):
            line = pad(line, start) + label
    yield line
    yield f"{'':{margin + 2}}{printable(plot.x) + _log(plot.log_x):^{WIDTH}}".rstrip()
    if plot.color:
        legend = [f"{mark} {printable(name)}" for name, mark in marks.items()]
        legend += [f"{OVERLAP} several"] * (OVERLAP in cells.values())
        yield f"{'':{margin + 2}}{printable(plot.color)}: {'   '.join(legend)}"


def _marked(
    series: dict[str, Points], marks: dict[str, str], across: _Axis, up: _Axis, *, joined: bool
) -> dict[tuple[int, int], str]:
    trails: dict[tuple[int, int], str] = {}
    cells: dict[tuple[int, int], str] = {}
    for name, points in series.items():
        places = [(across.cell_of(x), up.cell_of(y)) for x, y in points]
        for place in set(places):
            cells[place] = OVERLAP if place in cells else marks[name]
        for (left, low), (right, high) in pairwise(places if joined else ()):
            for column in range(left + 1, right):
                trails[column, round(low + (high - low) * (column - left) / (right - left))] = TRAIL
    return trails | cells


def _ticks(plot: Plot, across: _Axis, values: list[float]) -> dict[int, str]:
    """At the data's own values, as far apart as their labels need."""
    categories = list(plot._categories().values()) if plot._has_categories() else None
    ticks: dict[int, str] = {}
    for value in values:
        label = (
            categories[int(value)] if categories else format_value(value, plot.table.units[plot.x])
        )
        column = across.cell_of(value)
        if not ticks or column - max(ticks) >= max(width_of(label) + 3, 7):
            ticks[column] = printable(label)
    return ticks
