"""Starts a server for this process alone. pagewalk/http/private.py is its other end."""

import atexit
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from pagewalk.errors import MachineError

ENDING_SECONDS = 10
# The child gets this very package, and nothing from the script's own folder.
_START = (
    "import sys; folder = sys.argv.pop(); folder in sys.path or sys.path.insert(0, folder); "
    "from pagewalk.http.private import main; main()"
)


class PrivateServer:
    """The child makes up the token and tells it through a pipe. It ends when its input closes."""

    def __init__(self) -> None:
        self._parent = os.getpid()
        with tempfile.TemporaryFile() as errors:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(Path(__file__).resolve().parents[2])],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # Ctrl-C is for the script alone.
            )
            try:
                self.url = self._await_address()
            except BaseException:
                self.close()
                raise
            if not self.url:
                self.close()
                errors.seek(0)
                last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise MachineError(last_words or "The server did not start.", kind="missing")
        atexit.register(self.close)
        os.register_at_fork(after_in_child=self._let_go)

    @property
    def has_ended(self) -> bool:
        return os.getpid() == self._parent and self._child.poll() is not None

    def close(self) -> None:
        self._let_go()
        if os.getpid() == self._parent:
            with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                self._child.wait(ENDING_SECONDS)
        if self._child.stdout:
            self._child.stdout.close()

    def _await_address(self) -> str:
        for line in self._child.stdout or ():
            if address := re.search(rb"http://\S+\?token=\S+", line):
                return address[0].decode()
        return ""

    def _let_go(self) -> None:
        """A forked process must not keep the server alive."""
        if self._child.stdin:
            self._child.stdin.close()
