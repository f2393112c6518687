"""Tells the subsystem's frames from the machinery around them, which backtraces fold."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

_SUBSYSTEM = ("guest/vms/", "guest/apps/")
_FUNCTION_REF = "guest/platform/function_ref.h"
_BRACKETED = re.compile(r"(?<!operator)(?:<[^<>]*>|\([^()]*\))(?: const)?")
# The machinery is never as deep. A damaged stack may be.
_DEEPEST = 64


def file_of(frame: gdb.Frame) -> str | None:
    """As the build named it, from the top of the repository."""
    symtab = frame.find_sal().symtab
    return symtab.filename if symtab else None


def function_of(frame: gdb.Frame) -> str | None:
    """Without parameters and template arguments."""
    name = frame.name()
    if name is None:
        return None
    name, count = name.replace("(anonymous namespace)::", ""), 1
    while count:
        name, count = _BRACKETED.subn("", name)
    outer, *lambdas = re.split(r"::(?:\$_\d+|\{lambda)", name)
    return f"lambda in {outer}" if lambdas else outer


def is_application(file: str) -> bool:
    """The user's own is the one file that lies in no folder."""
    return bool(file) and "/" not in file


def is_in_subsystem(frame: gdb.Frame) -> bool:
    file = file_of(frame) or ""
    return file.startswith(_SUBSYSTEM) or is_application(file)


def frames() -> Iterator[gdb.Frame]:
    """Of the selected thread, from the innermost out, as far as they can be unwound."""
    try:
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame is not None:
            yield frame
            frame = frame.older()
    except gdb.error:
        return


def subsystem_frame() -> gdb.Frame | None:
    """The innermost."""
    return next(filter(is_in_subsystem, islice(frames(), _DEEPEST)), None)


def is_parked(frame: gdb.Frame) -> bool:
    """A CPU that does not have the turn stands there."""
    return function_of(frame) == "x86::halt"


class _Named(FrameDecorator):
    def function(self) -> str:
        return function_of(self.inferior_frame()) or "??"

    def address(self) -> None:
        return None


class _Folded(_Named):
    def __init__(self, shown: FrameDecorator, run: list[gdb.Frame]) -> None:
        super().__init__(shown)
        self._run = run

    def function(self) -> str:
        has_fault = any(frame.name() == "exception_entry" for frame in self._run[1:])
        name = f"{'page fault in ' if has_fault else ''}{super().function()}"
        return f"{name} [+{len(self._run) - 1} folded]"

    def frame_args(self) -> None:
        return None


class _Folder:
    """Shows each run of frames outside the subsystem as one line."""

    name = "pagewalk"
    priority = 100
    enabled = True

    def filter(self, iterator: Iterator[Any]) -> Iterator[FrameDecorator]:
        selected = gdb.selected_frame()
        if not (is_in_subsystem(selected) or is_parked(selected)) or subsystem_frame() is None:
            yield from map(_Named, iterator)
            return
        for is_ours, grouped in groupby(
            iterator, lambda each: is_in_subsystem(each.inferior_frame())
        ):
            run = [each for each in grouped if file_of(each.inferior_frame()) != _FUNCTION_REF]
            if is_ours or len(run) <= 1:
                yield from map(_Named, run)
                continue
            inside = [each.inferior_frame() for each in run]
            # The frame that touches the subsystem says the most.
            yield _Folded(run[0 if inside[-1].older() is None else -1], inside)


def install() -> None:
    gdb.frame_filters[_Folder.name] = _Folder()
