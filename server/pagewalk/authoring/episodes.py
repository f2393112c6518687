"""Cuts a journal into episodes: a call alone, or calls that overlapped with the moves they made."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from pagewalk.guest.script import Answer, Move, append_move
from pagewalk.machine.journal.entries import Answered, Ended, Entry, Evaluated, Moved, Started
from pagewalk.scenario.model import Schedule


@dataclass
class Episode:
    """It lasts until no call is under way. `events` has all of its entries but the moves."""

    events: list[Started | Ended | Evaluated] = field(default_factory=list)
    _cores: dict[int, int] = field(default_factory=dict)  # of the calls under way
    _moves: list[Move | Answer] = field(default_factory=list)
    _idle_since: dict[int, int] = field(default_factory=dict)  # by core, as a count of moves
    _chosen: int = 0  # the seed made all moves after so many

    @property
    def is_over(self) -> bool:
        return not self._cores

    @property
    def schedule(self) -> Schedule:
        """The fewest moves after which the seed goes on as it did."""
        moves: list[Move | Answer] = []
        for move in self._moves[: self._chosen]:
            if isinstance(move, Answer):
                moves.append(move)
                continue
            append_move(moves, move)
            match moves[-2:]:
                case [Move(core, until), _] if until and core == move.core:  # only a pause
                    del moves[-2]
        return tuple(moves)

    def add(self, entry: Entry, *, is_by_seed: bool) -> None:
        match entry:
            case Started():
                # A scenario gives a core its next line at once, and the seed could pick it early.
                if self._idle_since.get(entry.core, 0) < len(self._moves):
                    self._chosen = len(self._moves)
                self._cores[entry.call] = entry.core
            case Ended():
                self._idle_since[self._cores.pop(entry.call)] = len(self._moves)
            case Moved():
                move = Move(self._cores[entry.call], entry.until, entry.occurrence or 1)
                self._add_move(move, is_by_seed)
            case Answered():
                self._add_move(Answer(entry.core, self._cores[entry.call]), is_by_seed)
        if isinstance(entry, Started | Ended | Evaluated):
            self.events.append(entry)

    def _add_move(self, move: Move | Answer, is_by_seed: bool) -> None:
        self._moves.append(move)
        if not is_by_seed:
            self._chosen = len(self._moves)


def episodes_of(entries: Iterable[Entry], by_seed: Container[int]) -> Iterator[Episode]:
    """`by_seed` has the indexes of the entries whose move the seed is known to have chosen."""
    episode = Episode()
    for index, entry in enumerate(entries):
        episode.add(entry, is_by_seed=index in by_seed)
        if episode.is_over and episode.events:
            yield episode
            episode = Episode()
    if episode.events:
        yield episode
