"""A plot as a matplotlib figure, for a notebook or a file. The page never imports this."""

import math
from itertools import cycle
from typing import BinaryIO

import matplotlib
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from pagewalk.client.plot import Plot
from pagewalk.client.table_formats import printable
from pagewalk.client.units import Unit, format_value

# Okabe and Ito's colours, which stay apart for the colour-blind.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#555555")
MARKERS = "os^Dv<>P"
CHARTS_IN_A_ROW = 3
MOST_MARKED_POINTS = 30
MOST_LABELLED_BARS = 16


def draw(plot: Plot) -> Figure:
    columns = min(len(plot.y), CHARTS_IN_A_ROW if len(plot.y) != 4 else 2)
    rows = math.ceil(len(plot.y) / columns)
    figure = Figure((max(6.4, 4.2 * columns), 0.5 + 3.2 * rows), layout="constrained")
    for number, y in enumerate(plot.y, 1):
        _chart(figure.add_subplot(rows, columns, number), plot, y)
    if plot.title:
        figure.suptitle(_text(plot.title), fontweight="bold")
    if plot.color:
        handles, _ = figure.axes[0].get_legend_handles_labels()
        figure.legend(
            handles,
            [_text(name) for name in plot._series(plot.y[0])],
            title=_text(plot.color),
            loc="outside right center",
            frameon=False,
        )
    return figure


def write(figure: Figure, file: BinaryIO, kind: str) -> None:
    """The same data gives the same bytes."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with matplotlib.rc_context({"svg.hashsalt": "pagewalk", "svg.fonttype": "none"}):
        figure.savefig(file, format=kind, dpi=150, metadata=undated)


def _text(text: str) -> str:
    """matplotlib would read what stands between dollar signs as a formula."""
    return printable(text).replace("$", r"\$")


def _chart(axes: Axes, plot: Plot, y: str) -> None:
    series, units = plot._series(y), plot.table.units
    styles = zip(series.values(), cycle(COLOURS), cycle(MARKERS), strict=False)
    for index, (points, colour, marker) in enumerate(styles):
        xs, ys = [float(x) for x, _ in points], [float(value) for _, value in points]
        if plot.kind == "bar":
            width = 0.8 / len(series)
            centres = [x - 0.4 + width * (index + 0.5) for x in xs]
            bars = axes.bar(centres, ys, width * 0.92, color=colour, label=str(index))
            if len(plot.table) <= MOST_LABELLED_BARS:
                labels = [format_value(value, units[y]) for _, value in points]
                axes.bar_label(bars, labels, fontsize=7, padding=2)
        else:
            is_marked = plot.kind == "dot" or len(points) <= MOST_MARKED_POINTS
            line = "-" if plot.kind == "line" else ""
            shape = marker if is_marked else ""
            (drawn,) = axes.plot(xs, ys, line + shape, color=colour, markersize=4, label=str(index))
            drawn.set(clip_on=False, zorder=3)  # A series of zeros would hide behind the axis.
    has_points = any(series.values())
    if plot.log_y and has_points:
        axes.set_yscale("log", base=2 if units[y] else 10)
    elif units[y] != "address" and all(v >= 0 for points in series.values() for _, v in points):
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    if plot.log_x and has_points:
        axes.set_xscale("log", base=2)
    _label(axes.yaxis, plot, y)
    if plot._has_categories():
        labels = [_text(label) for label in plot._categories().values()]
        is_crowded = sum(map(len, labels)) > 40
        axes.set_xticks(
            range(len(labels)),
            labels,
            rotation=30 * is_crowded,
            ha="right" if is_crowded else "center",
        )
    else:
        _label(axes.xaxis, plot, plot.x)
    axes.set(xlabel=_text(plot.x), ylabel=_text(y), axisbelow=True)
    axes.grid(axis="y", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)


def _label(axis: Axis, plot: Plot, column: str) -> None:
    unit: Unit | None = plot.table.units[column]
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log":
        axis.set_minor_formatter(ticker.NullFormatter())
    elif unit:
        axis.set_major_locator(
            ticker.MultipleLocator(2.0 ** math.ceil(math.log2(max(1, (high - low) / 6))))
        )
    elif all(isinstance(value, int | None) for value in plot.table[column]):
        axis.set_major_locator(ticker.MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(
        lambda value, _: format_value(int(value) if value % 1 == 0 else value, unit)
    )
