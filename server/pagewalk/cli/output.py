"""Writing to the terminal. Users' text is printed as it is, never as markup."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from pagewalk.errors import PagewalkError

if TYPE_CHECKING:
    from pagewalk.builds.build import Build

_LABEL_WIDTH = 4
_QUIET_SECONDS = 3


def say(text: str, *, label: str = "", colour: str | None = None) -> None:
    styled = f"{typer.style(label.ljust(_LABEL_WIDTH), fg=colour, bold=True)} " if label else ""
    typer.echo(styled + _harmless(text, sys.stdout.encoding))


def complain(message: str) -> None:
    typer.echo(f"pagewalk: {_harmless(message, sys.stderr.encoding)}", err=True)


def complain_about(error: PagewalkError) -> None:
    _pass_on(error.output)
    complain(str(error))


def show_warnings(build: "Build") -> None:
    _pass_on(build.application.warnings if build.application else "")


def _pass_on(output: str) -> None:
    """The compiler's, line by line."""
    for line in output.splitlines():
        typer.echo(_harmless(line.expandtabs(), sys.stderr.encoding), err=True)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _harmless(text: str, encoding: str) -> str:
    """One line, with no control character and nothing that the terminal cannot encode."""
    line = " ".join(text.splitlines())
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
    return line.encode(encoding, errors="backslashreplace").decode(encoding)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """A bar that leaves nothing behind, and only on a terminal. Call it with the amount done."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    label = _harmless(label, sys.stderr.encoding)
    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done)


@contextmanager
def long_progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """The same, but a log gets a line for each tenth, if that has taken a while."""
    if sys.stderr.isatty():
        with progress(label, total) as show:
            yield show
        return
    began = time.monotonic()

    def log(done: int) -> None:
        if (
            done * 10 // total > (done - 1) * 10 // total
            and time.monotonic() - began > _QUIET_SECONDS
        ):
            typer.echo(f"{label}: {done:,} of {total:,}", err=True)

    yield log


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """The same for work whose total is not known. Call it with a text."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    with Progress(
        SpinnerColumn("line"),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as line:
        task = line.add_task("Booting", total=None)
        yield lambda text: line.update(task, description=text)
