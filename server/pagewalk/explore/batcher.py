"""Gets a trial's moves to the guest in as few round trips as possible."""

from collections import deque
from collections.abc import Sequence

from pagewalk.explore.legs import Leg
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Ending, Held, Outcome, Progress, Turn
from pagewalk.guest.script import Move, Start


class DivergedError(Exception):
    """The guest did not do what it was expected to."""


class Batcher:
    """Holds instructions back until a result is needed that is not known yet."""

    def __init__(self, guest: Guest) -> None:
        self.held: dict[int, Held] = {}
        self._guest = guest
        self._script: list[Start | Move] = []
        self._expected: list[Ending] = []
        self._ahead: deque[Ending] = deque()

    @property
    def is_ahead(self) -> bool:
        return bool(self._ahead)

    def start(self, start: Start) -> None:
        if not self._ahead:
            self._script.append(start)

    def repeat(self, leg: Leg) -> None:
        """A leg that ran before. Whether it ends the same way is checked later."""
        self._script.append(leg.move)
        self._expected += [leg.ending] if leg.ending else []

    def move(self, core: int) -> tuple[Ending | None, list[Turn]]:
        """Moves a call until it ends or blocks."""
        if self._ahead:
            return self._ahead.popleft(), []
        progress, endings = self._send([Move(core)])
        if [ending.core for ending in endings] not in ([], [core]):
            raise DivergedError
        return endings[0] if endings else None, _last_leg(progress.turns)

    def run_ahead(self, starts: Sequence[Start]) -> None:
        """Runs the next calls one after another, in the hope that none blocks.

        `start` and `move` then go over them again, without the guest.
        """
        _, endings = self._send([each for start in starts for each in (start, Move(start.core))])
        if [each.core for each in endings] != [each.core for each in starts]:
            raise DivergedError
        self._ahead.extend(endings)

    def _send(self, more: list[Start | Move]) -> tuple[Progress, list[Ending]]:
        script, self._script = self._script + more, []
        expected, self._expected = self._expected, []
        progress = self._guest.follow(script, log_turns=True)
        if progress.diverged or _essence(progress.endings[: len(expected)]) != _essence(expected):
            raise DivergedError
        self.held = progress.held
        return progress, progress.endings[len(expected) :]


def _essence(endings: Sequence[Ending]) -> list[tuple[int, Outcome, int]]:
    return [(ending.core, ending.outcome, ending.digest) for ending in endings]


def _last_leg(turns: list[Turn]) -> list[Turn]:
    """A leg begins where the core changes, or where a call does."""
    start = len(turns) - 1
    while (
        start > 0 and turns[start].probe != "call_begin" and turns[start - 1].core == turns[-1].core
    ):
        start -= 1
    return turns[start:]
