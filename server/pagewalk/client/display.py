"""Where tables, plots and progress go: a terminal or a notebook. browser.py adds the page."""

import dataclasses
import importlib
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagewalk.client.plot import Plot
    from pagewalk.client.table import Table


class Display:
    """A terminal, or whatever else standard output leads to."""

    def table(self, table: "Table") -> None:
        _print(f"{table}\n")

    def plot(self, plot: "Plot") -> None:
        _print(f"{plot}\n")

    def progress(self, label: str, done: int, total: int) -> None:
        """The cursor stays before the count, so that what the script prints covers it."""
        if sys.stderr and sys.stderr.isatty():
            count = f"{label}: {done} of {total}" if done < total else ""
            print(f"\x1b[K{count}\r", end="", file=sys.stderr, flush=True)

    def occasion(self) -> object:
        return self

    def plot_once(self, plot: "Plot") -> None:
        """`plot()` shows its chart, so neither `show` nor a cell's last line may do so again."""
        if plot.shown_at != self.occasion():
            plot.shown_at = self.occasion()
            self.plot(plot)


class Notebook(Display):
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._display = importlib.import_module("IPython.display").display
        self._counter: Any = None

    def table(self, table: "Table") -> None:
        self._display(table)

    def plot(self, plot: "Plot") -> None:
        picture = plot._picture("svg").decode()
        self._display({"image/svg+xml": picture, "text/plain": repr(plot)}, raw=True)

    def progress(self, label: str, done: int, total: int) -> None:
        count = {"text/plain": f"{label}: {done} of {total}" if done < total else ""}
        if done == 0 or self._counter is None:
            self._counter = self._display(count, raw=True, display_id=True)
        else:
            self._counter.update(count, raw=True)

    def occasion(self) -> object:
        return self._shell.execution_count


def _print(text: str) -> None:
    """Also where the locale knows only ASCII."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        from pagewalk.client.text_chart import IN_ASCII

        text = text.translate(IN_ASCII).encode(encoding, "replace").decode(encoding)
    print(text)


_chosen: Display | None = None


def use_display(display: Display | None) -> None:
    global _chosen
    _chosen = display


def current_display() -> Display:
    global _chosen
    if _chosen is None:
        ipython = sys.modules.get("IPython")
        shell = ipython and ipython.get_ipython()
        _chosen = Notebook(shell) if hasattr(shell, "kernel") else Display()
    return _chosen


def show(*things: object, title: str | None = None) -> None:
    """Shows tables, plots, measures and lists of rows as well as it can, and prints the rest."""
    from pagewalk.client.measures import Measures
    from pagewalk.client.plot import Plot
    from pagewalk.client.table import Table

    for thing in things:
        if isinstance(thing, Measures):
            thing = thing._listed()
        elif _is_row(thing):
            thing = Table([thing])
        elif isinstance(thing, list | tuple) and all(map(_is_row, thing)):
            thing = Table(thing)
        if isinstance(thing, Table):
            current_display().table(Table(thing, columns=thing.columns, title=title or thing.title))
        elif isinstance(thing, Plot):
            current_display().plot_once(thing)
        else:
            print(*([f"{title}:"] if title else []), thing)


def _is_row(thing: object) -> bool:
    is_instance = dataclasses.is_dataclass(thing) and not isinstance(thing, type)
    return is_instance or isinstance(thing, Mapping)
