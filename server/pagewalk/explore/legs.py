"""A schedule as the search keeps it: the legs that were run, and the forks that were not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagewalk.guest.results import Ending, Turn
from pagewalk.guest.script import Move
from pagewalk.guest.waits import cores_in
from pagewalk.scenario import Line


class Leg(NamedTuple):
    """A stretch in which one call moves alone: until it ends, blocks or is preempted."""

    group: int
    line: Line
    move: Move
    ending: Ending | None = None
    waits_for: str | None = None


class Fork(NamedTuple):
    """A schedule to try. It begins like one that was run, and then lets `core` move instead.

    It keeps `kept` of those legs whole. With `stop`, it also runs the next one that far.
    """

    legs: Sequence[Leg]
    kept: int
    stop: Move | None
    core: int | None

    def known_legs(self) -> list[Leg]:
        known = list(self.legs[: self.kept])
        if self.stop:
            cut = self.legs[self.kept]
            known.append(Leg(cut.group, cut.line, self.stop))
        return known


FIRST_SCHEDULE = Fork((), 0, None, None)


def forks_in(legs: Sequence[Leg], index: int, turns: Sequence[Turn]) -> Iterator[tuple[Fork, bool]]:
    """Every way to let another core move during one leg, and whether that is a preemption."""
    for number, turn in enumerate(turns):
        if number and turn.probe == "wait_end":
            # Only a shootdown's wait ends within a leg. To stop before the answers is to stop
            # before it is sent, and to stop after them is to stop at the next shared probe.
            continue
        # Before the leg's first shared probe, another core simply moves in its place.
        stop = Move(turn.core, turn.probe, turn.occurrence) if number else None
        preempts = stop is not None and not _is_between_accesses(turn)
        for core in cores_in(turn.ready):
            if core != turn.core:
                yield Fork(legs, index, stop, core), preempts


def _is_between_accesses(turn: Turn) -> bool:
    """`touch` is a loop of stores. No program could expect the loop to be atomic."""
    return turn.probe == "access_try" and turn.occurrence > 1
