"""Where each probe stands, by the sources that the kernel was built from."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import gdb

from pagewalk.gdb_helpers.arguments import suggestion
from pagewalk.wire.generated import PROBES

_FOLDERS = ("guest/vms", "guest/apps", "agent")
_CALL = re.compile(r"^ +(?P<guard>if \(.*\) )?probe\((?P<first>[^,)]+)", re.MULTILINE)
_OWN_CALL = re.compile(r"(?:(?!//).)*\bprobe\s*\(")
_DEFINITION = re.compile(r"^\w[^(\n]*?(\w+)\(", re.MULTILINE)
_NAME = re.compile(r"\bProbe::(\w+)")


class Site(NamedTuple):
    file: str
    line: int
    is_guarded: bool  # the line begins with an `if`, so reaching it is not passing the probe
    choice: str | None  # what names the probe, if that is decided at run time

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@cache
def all_sites() -> dict[str, list[Site]]:
    source = Path(gdb.progspaces()[0].filename or "").with_name("source")
    files = (path for folder in _FOLDERS for path in (source / folder).rglob("*"))
    applications = list(source.glob("*.c*"))
    is_linked = (path for path in files if applications or path.parent.name != "application")
    paths = sorted(path for path in is_linked if path.suffix in (".cc", ".h"))
    texts = {path.relative_to(source).as_posix(): path.read_text("utf-8") for path in paths}
    sites = defaultdict(list)
    for file, text in texts.items():
        for call in _CALL.finditer(text):
            fixed = _NAME.fullmatch(call["first"])
            line = text.count("\n", 0, call.start()) + 1
            site = Site(file, line, bool(call["guard"]), None if fixed else call["first"])
            for name in [fixed[1]] if fixed else dict.fromkeys(_choices(call, texts)):
                sites[name].append(site)
    for application in applications:
        for line, text in enumerate(application.read_text("utf-8").split("\n"), 1):
            if _OWN_CALL.match(text):
                sites["app_probe"].append(Site(application.name, line, False, None))
    return dict(sites)


def _choices(call: re.Match[str], texts: dict[str, str]) -> Iterator[str]:
    """The probes that the function chooses between, or that its callers pass it."""
    *_, function = _DEFINITION.finditer(call.string, 0, call.start())
    for line in call.string[function.start() : call.end()].splitlines():
        if "probe(Probe::" not in line:
            yield from _NAME.findall(line)
    for text in texts.values():
        for arguments in re.findall(rf"\b{function[1]}\(([^;{{]*);", text):
            yield from _NAME.findall(arguments)


def sites_of(name: str) -> list[Site]:
    if name not in PROBES:
        hint = suggestion(name, all_sites()) or " `vm probes` lists them."
        raise gdb.GdbError(f"There is no probe {name}.{hint}")
    if name not in all_sites():
        whose = "of the user's application" if name.startswith("app_") else "that pagewalk adds"
        raise gdb.GdbError(f"{name} is a step {whose}. No line of this kernel has it.")
    return all_sites()[name]


def location(site: Site) -> str:
    """For gdb's `break`."""
    if not site.is_guarded:
        return str(site)
    start = (gdb.decode_line(str(site))[1] or ())[0].pc
    architecture = gdb.selected_inferior().architecture()
    while True:
        (instruction,) = architecture.disassemble(start)
        if "pass_probe" in str(instruction["asm"]):
            return f"*{start:#x}"
        start += int(instruction["length"])
