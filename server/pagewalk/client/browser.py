"""Runs a script for the page's worker, and reports what it does as JSON messages."""

import io
import json
import linecache
import sys
import traceback
import types
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn

from pagewalk.client import remote, table_formats
from pagewalk.client.display import Display, use_display
from pagewalk.client.plot import Plot
from pagewalk.client.server import Server, use
from pagewalk.client.table import Table
from pagewalk.errors import PagewalkError

CLIENT = str(Path(__file__).parent)

Emit = Callable[[str], object]


class Page(Display):
    def __init__(self, emit: Emit) -> None:
        self._emit = emit

    def send(self, kind: str, /, **message: object) -> None:
        self._emit(json.dumps({"type": kind, **message}))

    def table(self, table: Table) -> None:
        self.send("table", **table_formats.as_json(table))

    def plot(self, plot: Plot) -> None:
        self.send("plot", **plot._as_json())

    def progress(self, label: str, done: int, total: int) -> None:
        self.send("progress", label=label, done=done, total=total)


class Output(io.TextIOBase):
    """Unbuffered, since the page ends an endless loop without warning."""

    encoding = "utf-8"

    def __init__(self, page: Page, stream: str) -> None:
        self._page, self._stream = page, stream

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if text:
            self._page.send("text", stream=self._stream, text=text)
        return len(text)


class NoInput(io.TextIOBase):
    def read(self, size: int | None = -1) -> NoReturn:
        raise EOFError("A script in the page has no input. Put the values in the script.")

    def readline(self, size: int | None = -1) -> NoReturn:
        self.read()


def run(source: str, filename: str, base_url: str, lease: str | None, emit: Emit) -> None:
    """Never raises. The last message is `done` or `error`."""
    page = Page(emit)
    try:
        _execute(source, filename, page, Server(base_url, lease=lease or None))
    except BaseException as error:
        if not (isinstance(error, SystemExit) and error.code in (None, 0)):
            page.send("error", **_describe(error, filename))
            return
    page.send("done")


def _execute(source: str, filename: str, page: Page, server: Server) -> None:
    source = source.removeprefix("\ufeff")
    linecache.cache[filename] = (len(source), None, io.StringIO(source, None).readlines(), filename)
    script = types.ModuleType("__main__")  # dataclasses and pickle look it up by that name
    script.__file__ = filename
    with ExitStack() as stack:
        stack.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        stack.callback(vars(sys).update, stdin=sys.stdin, argv=sys.argv)
        stack.callback(use_display, None)
        stack.callback(remote.forget_all)
        stack.enter_context(use(server))
        stack.enter_context(redirect_stdout(Output(page, "stdout")))
        stack.enter_context(redirect_stderr(Output(page, "stderr")))
        use_display(page)
        sys.modules["__main__"], sys.stdin, sys.argv = script, NoInput(), [filename]
        exec(compile(source, filename, "exec", dont_inherit=True), vars(script))


def _describe(error: BaseException, filename: str) -> dict[str, Any]:
    report = traceback.TracebackException.from_exception(error)
    ours = [frame for frame in report.stack if frame.filename == filename]
    line, column = (ours[-1].lineno, _column_of(ours[-1])) if ours else (None, None)
    message = str(report)
    if isinstance(error, SyntaxError) and not ours:
        line, column, message = error.lineno, error.offset, error.msg
    elif isinstance(error, KeyError | NameError | AttributeError | ImportError):
        message = _last_words(report, error)
    _hide_the_client(
        report, ours[0] if ours else None, keep_rest=not isinstance(error, PagewalkError)
    )
    return {
        "name": type(error).__name__,
        "message": message,
        "line": line,
        "column": column,
        "traceback": "".join(report.format()),
    }


def _last_words(report: traceback.TracebackException, error: BaseException) -> str:
    """With Python's own guess at what was meant, and without the quotes around a sentence."""
    if isinstance(error, KeyError) and error.args and str(error.args[0]).endswith("."):
        return str(error.args[0])
    return next(report.format_exception_only()).partition(": ")[2].strip()


def _column_of(frame: traceback.FrameSummary) -> int | None:
    """Python counts bytes from 0, and an editor characters from 1."""
    if frame.colno is None or frame.lineno is None:
        return None
    before = linecache.getline(frame.filename, frame.lineno).encode(errors="replace")[: frame.colno]
    return len(before.decode(errors="replace")) + 1


def _hide_the_client(
    report: traceback.TracebackException, first: traceback.FrameSummary | None, *, keep_rest: bool
) -> None:
    frames = report.stack[report.stack.index(first) :] if first else []
    report.stack[:] = [f for f in frames if keep_rest or not f.filename.startswith(CLIENT)]
