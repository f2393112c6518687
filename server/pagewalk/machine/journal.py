"""Every command that moved a guest, so that a new guest can be brought to the same point."""

import pickle
from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.errors import MachineError
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Progress
from pagewalk.trace.spool import Extent, Spool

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
    """Starts a call and moves it until it ends or blocks, in one round trip."""

    core: int
    function: str
    args: tuple[int, ...]

    def send(self, guest: Guest) -> Progress:
        return guest.run(self.core, self.function, self.args)


Command = Start | Advance | Run
Entry = tuple[Command, Progress | None]


def divergence(where: str) -> MachineError:
    return MachineError(
        f"This machine was stopped while idle, and its replay differed {where}. "
        "Its past can still be viewed; start a new machine to go on.",
        kind="divergence",
    )


class Journal:
    """Commands with their replies. All but the latest are on disk."""

    def __init__(self) -> None:
        self._spool = Spool()
        self._batches: list[Extent] = []
        self._latest: list[Entry] = []

    def __len__(self) -> int:
        return len(self._batches) * BATCH + len(self._latest)

    def append(self, command: Command, reply: Progress | None) -> None:
        self._latest.append((command, reply))
        if len(self._latest) == BATCH:
            self._batches.append(self._spool.append(pickle.dumps(self._latest)))
            self._latest = []

    def replay(self, guest: Guest) -> None:
        """Sends every command to a freshly booted guest, which must reply as the first one did."""
        for number, (command, reply) in enumerate(self._entries(), 1):
            if command.send(guest) != reply:
                raise divergence(f"at command {number} of {len(self)}")

    def close(self) -> None:
        self._spool.close()

    def _entries(self) -> Iterator[Entry]:
        for batch in self._batches:
            yield from pickle.loads(self._spool.read(batch))
        yield from self._latest
