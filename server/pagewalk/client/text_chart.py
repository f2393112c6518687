"""A plot for a terminal: bars as rows, and lines and dots as marks on a grid, without colour."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle, pairwise

from pagewalk.client.plot import Plot, Points
from pagewalk.client.table_formats import pad, printable, width_of
from pagewalk.client.units import Unit, format_value

BAR_WIDTH = 44
WIDTH, HEIGHT = 64, 12
MOST_INTERVALS = 6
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
    def __init__(self, low: float, high: float, cells: int, *, log: bool) -> None:
        self._scale: Callable[[float], float] = math.log2 if log else float
        self._low, self._last = self._scale(low), cells - 1
        self._span = self._scale(high) - self._low or 1

    def cell_of(self, value: float) -> int:
        return round((self._scale(value) - self._low) / self._span * self._last)


def _round_values(values: list[float], unit: Unit | None, *, log: bool) -> list[float]:
    """A few, evenly spaced, from below the least of the values to above the greatest."""
    if log:
        base = 2 if unit else 10
        logarithm = math.log2 if unit else math.log10
        first, last = math.floor(logarithm(min(values))), math.ceil(logarithm(max(values)))
        stride = max(1, math.ceil((last - first) / MOST_INTERVALS))
        return [base**power for power in range(first, max(last, first + 1) + stride, stride)]
    ends = values if unit == "address" else [0, *values]
    low, high = min(ends), max(ends)
    least = (high - low) / MOST_INTERVALS or 1
    if all(isinstance(value, int) for value in values):
        least = max(1, least)
    magnitude = 2 ** math.floor(math.log2(least)) if unit else 10 ** math.floor(math.log10(least))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= least)
    first = math.floor(low / step)
    return [step * number for number in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def _grid(plot: Plot, y: str) -> Iterator[str]:
    series = plot._series(y)
    points = [point for each in series.values() for point in each]
    yield printable(y) + _log(plot.log_y)
    if not points:
        yield "  no values"
        return
    units = plot.table.units
    xs, levels = (
        sorted({x for x, _ in points}),
        _round_values([p[1] for p in points], units[y], log=plot.log_y),
    )
    height = (len(levels) - 1) * max(2, HEIGHT // (len(levels) - 1)) + 1
    across = _Axis(xs[0], xs[-1], WIDTH, log=plot.log_x)
    up = _Axis(levels[0], levels[-1], height, log=plot.log_y)
    marks = dict(zip(series, cycle(MARKS), strict=False))
    cells = _marked(series, marks, across, up, joined=plot.kind == "line")
    labels = {up.cell_of(level): format_value(level, units[y]) for level in levels}
    margin = max(map(len, labels.values())) + 2
    for row in reversed(range(height)):
        line = "".join(cells.get((column, row), " ") for column in range(WIDTH))
        yield f"{labels.get(row, ''):>{margin}} {'┤' if row in labels else '│'}{line}".rstrip()
    ticks = _ticks(plot, across, xs)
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
