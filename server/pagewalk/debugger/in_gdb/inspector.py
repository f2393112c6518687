"""Reads the panel out of gdb: stacks, locals, registers and breakpoints. See docs/gdb.md."""

from __future__ import annotations

import re
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import gdb

from pagewalk.gdb_helpers.stack import frames, function_of, is_application
from pagewalk.gdb_helpers.target import core_count

Json = dict[str, Any]

SOURCE_NAME = re.compile(r"(?:.*/)?((?:guest/(?:vms|apps|platform)|agent)/.+)")
FRAME_LIMIT = 64
VALUE_LIMIT = 400
PIECE_SECONDS = 0.005
REGISTERS = (
    *("rip", "rsp", "rbp", "rax", "rbx", "rcx", "rdx", "rsi", "rdi"),
    *(f"r{number}" for number in range(8, 16)),
    *("eflags", "cr0", "cr2", "cr3", "cr4"),
)
WATCHPOINTS = (
    gdb.BP_WATCHPOINT,
    gdb.BP_HARDWARE_WATCHPOINT,
    gdb.BP_READ_WATCHPOINT,
    gdb.BP_ACCESS_WATCHPOINT,
)


def is_running() -> bool:
    thread = gdb.selected_thread()
    return thread is not None and thread.is_running()


def selection() -> Json:
    with suppress(gdb.error):  # There is no frame while the machine runs, or without one.
        return {"frame": gdb.selected_frame().level(), "thread": gdb.selected_thread().num}
    return {}


def empty_panel(state: str) -> Json:
    return {
        "type": "panel",
        "state": state,
        "thread": None,
        "frame": 0,
        "threads": [],
        "locals": [],
        "registers": [],
        "breakpoints": [_breakpoint(each) for each in gdb.breakpoints() if each.visible],
    }


def stopped_panel() -> Generator[None, None, Json]:
    """Yields wherever gdb may do something else."""
    threads = sorted(gdb.selected_inferior().threads(), key=lambda thread: thread.num)
    stacks: list[Json] = []
    while len(stacks) < len(threads):
        with _selection_kept():
            deadline = time.monotonic() + PIECE_SECONDS
            for core, thread in islice(enumerate(threads), len(stacks), None):
                thread.switch()
                stack = [_frame(each) for each in islice(frames(), FRAME_LIMIT)]
                is_agent = core >= core_count()
                stacks.append(
                    {"id": thread.num, "core": None if is_agent else core, "frames": stack}
                )
                if time.monotonic() > deadline:
                    break
        yield
    frame = gdb.selected_frame()
    return empty_panel("stopped") | {
        "thread": gdb.selected_thread().num,
        "frame": frame.level(),
        "threads": stacks,
        "locals": [_variable(symbol, frame) for symbol in _symbols(frame)],
        "registers": list(_registers(frame)),
    }


@contextmanager
def _selection_kept() -> Iterator[None]:
    """By level, since a frame of a damaged stack may not be found again by its id."""
    thread, level = gdb.selected_thread(), gdb.selected_frame().level()
    try:
        yield
    finally:
        thread.switch()
        for frame in islice(frames(), level, level + 1):
            frame.select()


def _frame(frame: gdb.Frame) -> Json:
    return {
        "level": frame.level(),
        "function": function_of(frame) or "??",
        **_place(frame.find_sal()),
        "pc": hex(frame.pc()),
    }


def _place(place: gdb.Symtab_and_line) -> Json:
    """Only the kernel's own files, since the page can show no other."""
    file = place.symtab.filename if place.symtab else ""
    if file.startswith(("guest/", "agent/")) or is_application(file):
        return {"file": file, "line": place.line or None}
    return {"file": None, "line": None}


def _symbols(frame: gdb.Frame) -> list[gdb.Symbol]:
    """The arguments, then the locals in scope from the outermost inwards."""
    try:
        block: gdb.Block | None = frame.block()
    except RuntimeError:  # There is no debug information here.
        return []
    symbols: list[gdb.Symbol] = []
    while block is not None and not (block.is_static or block.is_global):
        symbols[:0] = [each for each in block if each.is_argument or each.is_variable]
        block = None if block.function else block.superblock
    return sorted(symbols, key=lambda symbol: not symbol.is_argument)


def _variable(symbol: gdb.Symbol, frame: gdb.Frame) -> Json:
    try:
        text = symbol.value(frame).format_string(max_elements=32, max_depth=3, deref_refs=True)
    except (gdb.error, UnicodeError) as error:
        text = f"<{error}>"
    return {
        "name": symbol.print_name,
        "type": str(symbol.type),
        "value": text if len(text) <= VALUE_LIMIT else f"{text[:VALUE_LIMIT]}...",
        "is_argument": symbol.is_argument,
    }


def _registers(frame: gdb.Frame) -> Iterator[Json]:
    for name in REGISTERS:
        with suppress(gdb.error, ValueError):
            yield {"name": name, "value": hex(int(frame.read_register(name)) % 2**64)}


def _breakpoint(point: gdb.Breakpoint) -> Json:
    is_watchpoint = point.type in WATCHPOINTS
    return {
        "number": point.number,
        "kind": "watchpoint" if is_watchpoint else "breakpoint",
        "enabled": point.enabled,
        **({"file": None, "line": None} if is_watchpoint else _first_place(point)),
        "what": point.location or point.expression or "",
        "condition": point.condition,
        "hits": point.hit_count,
    }


def _first_place(point: gdb.Breakpoint) -> Json:
    with suppress(gdb.error, IndexError, TypeError):
        if hasattr(point, "locations"):  # since gdb 13
            file, line = point.locations[0].source or ("", 0)
            if name := SOURCE_NAME.fullmatch(file):  # gdb 18 gives the whole path
                return {"file": name[1], "line": line}
            if file:
                return _place(gdb.find_pc_line(point.locations[0].address))
        else:
            return _place((gdb.decode_line(point.location or "")[1] or ())[0])
    return {"file": None, "line": None}
