"""Cuts a journal into commands for a guest, and compares what they lead to with what it says."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from pagewalk.errors import GO_BACK, MachineError
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Ending, Outcome, Progress
from pagewalk.guest.script import Answer, Move, Start
from pagewalk.language.spelling import quote
from pagewalk.machine.journal.entries import (
    Answered,
    Ended,
    Entry,
    Evaluated,
    Marked,
    Moved,
    Point,
    Started,
)
from pagewalk.wire.schema import PROBES

MOST_MOVES = 4096


class DivergenceError(MachineError):
    """A replay that did not go as the journal says. Up to `agreed`, it did."""

    def __init__(self, difference: str, agreed: Point) -> None:
        message = f"The replay differs from the journal {difference}. {GO_BACK}"
        super().__init__(message, kind="divergence")
        self.agreed = agreed


@dataclass
class Round:
    """Calls that start, then moves, of which only the last may end its call.

    So a replay stops at the first call that ends differently.
    """

    calm: Point  # the latest moment before it at which no call was under way
    starts: list[Started] = field(default_factory=list)
    moves: list[Move | Answer] = field(default_factory=list)
    movers: list[Started] = field(default_factory=list)  # the call of each move
    end: Ended | None = None

    def check_names(self, functions: Container[str]) -> None:
        """Another build may lack a function or a probe."""
        for start in self.starts:
            if start.function not in functions:
                raise self._divergence(start, f"this kernel has no {quote(start.function)}")
        for move, call in zip(self.moves, self.movers, strict=True):
            if isinstance(move, Move) and move.until and move.until not in PROBES:
                raise self._divergence(call, f"this kernel has no probe {quote(move.until)}")

    def verify(self, progress: Progress) -> None:
        moves_made = progress.followed - len(self.starts)
        if moves_made < 0:
            raise self._divergence(self.starts[progress.followed], "its core is busy")
        if progress.diverged:
            raise self._divergence(self.movers[moves_made], _impossible(self.moves[moves_made]))
        if self.end:
            call = self.movers[-1]
            ending = next((each for each in progress.endings if each.core == call.core), None)
            if ending is None and moves_made == len(self.moves):
                raise self._divergence(call, "it does not end where it did")
            if ending and (difference := _difference(self.end, ending)):
                raise self._divergence(call, difference)

    def _divergence(self, call: Started, difference: str) -> DivergenceError:
        where = f"call {call.call}, {quote(call.text or call.function)} on core {call.core}"
        return DivergenceError(f"at {where}: {difference}", self.calm)


def rounds(entries: Iterable[Entry]) -> Iterator[Round | Evaluated | Marked]:
    running: dict[int, Started] = {}
    current = Round(Point(0, 0))
    for index, entry in enumerate(entries):
        if _is_over(current, entry):
            yield current
            current = Round(current.calm)
        match entry:
            case Started():
                if not running:
                    current.calm = Point(entry.step, index)
                running[entry.call] = entry
                current.starts.append(entry)
            case Moved():
                call = running[entry.call]
                current.movers.append(call)
                current.moves.append(Move(call.core, entry.until, entry.occurrence or 1))
            case Answered():
                call = running[entry.call]
                current.movers.append(call)
                current.moves.append(Answer(entry.core, call.core))
            case Ended():
                del running[entry.call]
                current.end = entry
                yield current
                current = Round(current.calm)
            case _:
                yield entry
    if current.starts or current.moves:
        yield current


def play(entries: Iterable[Entry], guest: Guest) -> None:
    """Brings a freshly booted guest to the end of a journal that this build wrote."""
    for each in rounds(entries):
        if isinstance(each, Round):
            starts = [Start(call.core, call.function, tuple(call.args)) for call in each.starts]
            each.verify(guest.follow([*starts, *each.moves]))


def _is_over(current: Round, following: Entry) -> bool:
    match following:
        case Started():
            return bool(current.moves)
        case Moved() | Answered():
            return len(current.moves) >= MOST_MOVES
        case Ended():
            return False
        case _:
            return bool(current.starts or current.moves)


def _impossible(move: Move | Answer) -> str:
    if isinstance(move, Answer):
        return f"core {move.core} owes it no answer"
    return f"it does not reach occurrence {move.occurrence} of {quote(str(move.until))}"


def _difference(recorded: Ended, ending: Ending) -> str | None:
    before = Outcome(recorded.value, recorded.error)
    if ending.outcome != before:
        results = f"it gives {_spell(ending.outcome)}, and gave {_spell(before)}"
        if recorded.stale or ending.stale:
            return f"{results}, since a TLB may drop a stale entry at any time"
        return results
    return "it leaves the kernel in another state" if ending.digest != recorded.digest else None


def _spell(outcome: Outcome) -> str:
    return quote(outcome.error) if outcome.error else hex(outcome.value or 0)
