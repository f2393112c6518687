"""Every command that moved a guest, so that a new guest can be brought to the same point."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.errors import MachineError
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Progress

BATCH = 1024


class Start(NamedTuple):
    """Puts a call on a core, held before its first probe."""

    core: int
    function: str
    args: tuple[int, ...]

    def send(self, guest: Guest) -> None:
        guest.start(self.core, self.function, self.args)


class Advance(NamedTuple):
    stop_before: frozenset[str]
    cores: tuple[int, ...] | None

    def send(self, guest: Guest) -> Progress:
        return guest.advance(self.stop_before, self.cores)


class Run(NamedTuple):
    """Starts and finishes the only call under way, in one round trip."""

    core: int
    function: str
    args: tuple[int, ...]

    def send(self, guest: Guest) -> Progress:
        return Progress({self.core: guest.call(self.function, *self.args, core=self.core)}, {})


Command = Start | Advance | Run
Entry = tuple[Command, Progress | None]


def divergence(where: str) -> MachineError:
    return MachineError(
        f"This machine was stopped while idle, and its replay differed {where}. "
        "Its past can still be viewed; start a new machine to go on.",
        kind="divergence",
    )


class Journal:
    """Commands with their replies. All but the latest lie in a file that has no name."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="pagewalk-")  # noqa: SIM115
        self._batches = 0
        self._latest: list[Entry] = []

    def __len__(self) -> int:
        return self._batches * BATCH + len(self._latest)

    def append(self, command: Command, reply: Progress | None) -> None:
        self._latest.append((command, reply))
        if len(self._latest) == BATCH:
            self._file.seek(0, 2)
            pickle.dump(self._latest, self._file)
            self._batches += 1
            self._latest = []

    def replay(self, guest: Guest) -> None:
        """Sends every command to a freshly booted guest, which must reply as the first one did."""
        for number, (command, reply) in enumerate(self._entries(), 1):
            if command.send(guest) != reply:
                raise divergence(f"at command {number} of {len(self)}")

    def close(self) -> None:
        self._file.raw.close()

    def _entries(self) -> Iterator[Entry]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)
        yield from self._latest
