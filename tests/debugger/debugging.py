"""A real gdb, typed at through pipes, on a machine of a pool in this process."""

import os
import re
import select
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from serving import PATIENCE

from pagewalk.debugger.attachment import attach
from pagewalk.debugger.program import find_gdb, gdb_arguments, gdb_environment
from pagewalk.debugger.symbols import image_file
from pagewalk.guest.assets import ASSETS

PROMPT = "(the-prompt)"
# gdb says in one line that Ctrl-C has ended a printer. Nothing else of Python's may show.
TROUBLE = re.compile("Traceback|internal-error|Python Exception (?!<class 'KeyboardInterrupt'>)")
_sockets = count()


class Gdb:
    """`greeting` is what it printed on attaching."""

    def __init__(self, command, env=None):
        settings = [f"set prompt {PROMPT}", "set confirm off", "set width 0", "set height 0"]
        self.process = subprocess.Popen(
            [*command, "-nx", *(word for each in settings for word in ("-iex", each))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=env or gdb_environment(),
        )
        self._unread = ""
        self.greeting = self.output()

    def __call__(self, line):
        self.type(line)
        return self.output()

    def type(self, line):
        """Does not wait for the prompt."""
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def output(self, until=PROMPT):
        while until not in self._unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], self._unread
            data = os.read(self.process.stdout.fileno(), 2**16)
            assert data, self._unread
            self._unread += data.decode(errors="replace")
        text, _, self._unread = self._unread.partition(until)
        assert not TROUBLE.search(text), text
        return text

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.output()

    def kill(self):
        self.process.kill()
        self.process.communicate()


class AttachedGdb(Gdb):
    """`session` is the machine that it has, which for a `step` is a new one."""

    def __init__(self, pool, session, folder, step=None):
        self.socket = folder / f"gdb-{next(_sockets)}"
        self.attachment = attach(
            pool, session, client="terminal", socket_path=self.socket, step=step
        )
        self.session = self.attachment.session
        assert self.attachment.wait_until_ready(PATIENCE)
        super().__init__(
            [find_gdb(), *gdb_arguments(self.socket, image=image_file(session.machine.build))]
        )

    def close(self):
        self.kill()
        self.attachment.close()


def line_with(file, text):
    """As gdb names it, such as `guest/vms/x.cc:12`."""
    lines = (ASSETS / "source" / file).read_text().splitlines()
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


def source_at(file, line):
    return (ASSETS / "source" / file).read_text().splitlines()[line - 1]


def in_background(work, *args, **options):
    """Gives a future."""
    worker = ThreadPoolExecutor(max_workers=1)
    future = worker.submit(work, *args, **options)
    worker.shutdown(wait=False)
    return future


def seeds(quick, long):
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.long) for n in range(quick, long))]
