"""The gdb program: finding one that will do, and how to start it."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from pagewalk.errors import MachineError
from pagewalk.guest.assets import ASSETS, KERNEL

HELPERS = ASSETS.parent / "gdb_helpers"
CLONE = ASSETS.parents[2]

ANSWER_SECONDS = 20
NAMES = ("gdb", "gdb-multiarch")
INSTALL_COMMANDS = {
    "apt-get": "sudo apt-get install gdb gdb-multiarch",
    "dnf": "sudo dnf install gdb",
    "brew": "brew install gdb",
}
# The token is the server's alone, and debuginfod would ask the network about this kernel.
WITHHELD_VARIABLES = ("PAGEWALK_TOKEN", "DEBUGINFOD_URLS")

Connect = Literal["aloud", "quietly", "later"]


@cache
def find_gdb() -> str:
    """The first gdb that has Python and knows x86-64."""
    chosen = os.environ.get("PAGEWALK_GDB")
    found = [path for name in ([chosen] if chosen else NAMES) if (path := shutil.which(name))]
    flaws = []
    for path in found:
        if not (flaw := _flaw_of(path)):
            return path
        flaws.append(f"{path} {flaw}")
    if chosen:
        cause = flaws[0] if flaws else f"{chosen} is not a program"
        raise MachineError(f"{cause}. Correct or unset PAGEWALK_GDB.", kind="missing")
    commands = (command for tool, command in INSTALL_COMMANDS.items() if shutil.which(tool))
    mend = next((f"Run `{each}`" for each in commands), "Install one with Python and x86-64")
    cause = ", and ".join(flaws) or "gdb is not installed"
    raise MachineError(f"{cause}. {mend}, or name another in PAGEWALK_GDB.", kind="missing")


def _flaw_of(gdb: str) -> str | None:
    questions = ("show version", "python print('has', 'python')", "set architecture i386:x86-64")
    try:
        answer = subprocess.run(
            [gdb, "-nx", "-batch", *_commands(*questions)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=gdb_environment(),
            timeout=ANSWER_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        answer = None
    if answer is None or b"gdb" not in answer.stdout.lower():
        return "does not answer as gdb does"
    if answer.returncode:  # It is that of the last command.
        return "cannot debug x86-64"
    if b"has python" not in answer.stdout:
        return "has no Python, which pagewalk's helpers need"
    return None


def gdb_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in WITHHELD_VARIABLES}


def gdb_arguments(
    socket: Path | None, *, connect: Connect = "aloud", image: Path = KERNEL
) -> list[str]:
    """Loads the symbols, the sources and the helpers, and then attaches if there is a socket."""
    return [
        *("-quiet", "-se", str(image)),
        *_source_arguments(image.with_name("source")),
        *("-x", str(HELPERS / "load.py")),
        *(_commands(*_connecting(socket, connect)) if socket else ()),
    ]


def _connecting(socket: Path, connect: Connect) -> Iterator[str]:
    """Also defines `target pagewalk`, for editors and for coming back after `detach`."""
    remote = f"target remote {socket}"
    definition = f"define target pagewalk\n{remote}\nend"
    yield f"python gdb.execute({definition!r})"
    if connect == "aloud":
        yield remote
    elif connect == "quietly":
        yield "set confirm off"
        yield "set print inferior-events off"
        yield "set suppress-cli-notifications on"
        yield f"python gdb.execute({remote!r}, to_string=True)"
        yield "set suppress-cli-notifications off"


def in_gdb(module: str, *numbers: int) -> list[str]:
    """Arguments that call `start` of a module in in_gdb/. They follow `gdb_arguments`."""
    name = f"pagewalk.debugger.in_gdb.{module}"
    return _commands(f"python import {name}; {name}.start(*{numbers})")


def _source_arguments(built: Path) -> list[str]:
    """gdb takes the files that an editor has open, so that their breakpoints bind.

    Those are the clone's, and an application in the current folder. A file that was edited since
    the build has other line numbers. For that one, gdb takes the copy in `built`.
    """
    names = [copy.relative_to(built).as_posix() for copy in built.rglob("*.*")]
    homes = {name: CLONE if "/" in name else Path() for name in names}
    unchanged = {name for name in names if _is_same(homes[name] / name, built / name)}
    if not unchanged:
        return ["-directory", str(built)]
    folders = sorted({str(homes[name].absolute()) for name in unchanged})
    rules = (
        f"set substitute-path {_quoted(name)} {_quoted(built / name)}"
        for name in names
        if name not in unchanged
    )
    return [*(word for folder in folders for word in ("-directory", folder)), *_commands(*rules)]


def _is_same(own: Path, copy: Path) -> bool:
    return own.is_file() and own.read_bytes() == copy.read_bytes()


def _quoted(path: Path | str) -> str:
    escaped = str(path).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def _commands(*commands: str) -> list[str]:
    return [word for command in commands for word in ("-ex", command)]
