"""The kernel's layout for the server, which has no reader of debug information but gdb."""

import subprocess
import threading
from pathlib import Path
from weakref import WeakKeyDictionary

from pagewalk.builds.build import Build, installed_build
from pagewalk.debugger.program import HELPERS, find_gdb, gdb_environment
from pagewalk.debugger.symbols import image_file
from pagewalk.errors import MachineError
from pagewalk.walker import Layout

_LOADER = HELPERS / "load.py"
_PRINT_LAYOUT = (
    "python from pagewalk.gdb_helpers.debug_info import read_layout; print(read_layout().to_json())"
)
_PATIENCE_SECONDS = 60
_asking = threading.Lock()
_layouts: WeakKeyDictionary[Build, Layout] = WeakKeyDictionary()


def kernel_layout(build: Build | None = None) -> Layout:
    """The first call for a build runs gdb, for about half a second. Raises MachineError."""
    build = build or installed_build()
    with _asking:
        if build not in _layouts:
            _layouts[build] = _ask_gdb(image_file(build))
        return _layouts[build]


def _ask_gdb(image: Path) -> Layout:
    command = [find_gdb(), "-nx", "-batch", str(image), "-x", str(_LOADER), "-ex", _PRINT_LAYOUT]
    try:
        finished = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            env=gdb_environment(),
            timeout=_PATIENCE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _failure(str(error)) from error
    for line in finished.stdout.splitlines():
        if line.startswith("{"):
            return Layout.from_json(line)
    raise _failure(" ".join(finished.stderr.splitlines()[-2:]))


def _failure(cause: str) -> MachineError:
    message = f"gdb could not read the kernel's debug information: {cause.rstrip('.')}."
    return MachineError(f"{message} Run `pagewalk doctor`.", kind="missing")
