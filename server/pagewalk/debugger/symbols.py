"""The files in which gdb finds a build: the package's own if it is that one, or else a copy."""

import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from functools import cache
from pathlib import Path

from pagewalk.builds.build import Build, is_installed
from pagewalk.errors import MachineError
from pagewalk.guest.assets import ASSETS

_copies: weakref.WeakKeyDictionary[Build, Path] = weakref.WeakKeyDictionary()
_copying = threading.Lock()


def image_file(build: Build) -> Path:
    """Its sources are in the folder `source` beside it. A copy lasts as long as the build."""
    if is_installed(build):
        return ASSETS / build.name
    with _copying:
        if build not in _copies:
            try:
                folder = Path(tempfile.mkdtemp(dir=_folder_of_this_process()[0]))
                weakref.finalize(build, shutil.rmtree, folder, ignore_errors=True)
                _copies[build] = build.unpack(folder)
            except OSError as error:
                cause = f"gdb's copy of the kernel cannot be stored: {error.strerror}. Set TMPDIR."
                raise MachineError(cause, kind="storage") from error
        return _copies[build]


@cache
def _folder_of_this_process() -> tuple[str, subprocess.Popen[bytes]]:
    """A shell removes it when this process ends, even by SIGKILL, which closes its input."""
    folder = tempfile.mkdtemp(prefix="pagewalk-builds-")
    return folder, subprocess.Popen(
        ["/bin/sh", "-c", 'read line; rm -rf "$0"', folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={"PATH": os.defpath},
        process_group=0,
    )
