"""The calls of a machine, and where each lies among the steps."""

import threading
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pagewalk.guest.results import Ending, Outcome, Tally
from pagewalk.wire.schema import PROBES
from pagewalk.wire.state import Step

CALL_BEGIN = PROBES["call_begin"].id
CALL_END = PROBES["call_end"].id
TLB_ANSWER = PROBES["tlb_answer"].id


@dataclass(slots=True)
class Call:
    """`started`, `begin` and `end` are positions: when its core got it, and around its steps."""

    id: int
    core: int
    function: str
    args: tuple[int, ...]
    text: str | None = None
    name: str | None = None
    note: str | None = None
    started: int = 0
    begin: int | None = None
    end: int | None = None
    hold: bool = False  # whether it was only started, to be stepped
    mark: dict[str, int | str | None] | None = None  # its program's note in the journal
    outcome: Outcome | None = None
    reason: str | None = None  # why it was refused
    stale: bool = False  # whether an access succeeded against the page table
    tally: Tally | None = None
    # Core and position in turn. On 64 cores most steps are these, too many to keep as objects.
    _answers: "array[int]" = field(default_factory=lambda: array("Q"))

    def finish(self, ending: Ending) -> None:
        self.reason, self.stale, self.tally = ending.reason, ending.stale, ending.tally
        self.outcome = ending.outcome

    def add_interrupt(self, core: int, position: int) -> None:
        self._answers.fromlist([core, position])

    def interrupts(self) -> list[tuple[int, int]]:
        """The core and the position of each answer to this call's shootdowns."""
        words = iter(self._answers[:])
        return list(zip(words, words, strict=True))


def attribute_steps(
    steps: Sequence[Step], position: int, running: Mapping[int, Call]
) -> list[int | None]:
    """Gives the id of each step's call, and notes in the calls where those steps lie."""
    ids: list[int | None] = []
    for at, (probe, core, args, _, _, _) in enumerate(steps, position):
        call = running.get(args[2] if probe == TLB_ANSWER else core)
        ids.append(call.id if call else None)
        if call is None:
            continue
        if probe == TLB_ANSWER:
            call.add_interrupt(core, at)
        elif probe == CALL_BEGIN:
            call.begin = at
        elif probe == CALL_END:
            value, error, _ = args
            call.outcome = Outcome.from_words(value, error)
            call.end = at + 1
    return ids


class CallList:
    """The calls whose steps are still kept, from the id `first` on."""

    def __init__(self) -> None:
        self.first = 0
        self._calls: list[Call] = []
        self._lock = threading.Lock()

    def append(self, call: Call) -> None:
        self._calls.append(call)

    def window(self, start: int, count: int) -> tuple[int, list[Call]]:
        """Up to `count` calls from `start`, or from the earliest kept, and the first one's id."""
        with self._lock:
            start = max(start, self.first)
            return start, self._calls[start - self.first : start - self.first + count]

    def drop_before(self, position: int) -> None:
        """Forgets the leading calls that had ended by a position."""
        ended = 0
        for call in self._calls:
            if call.end is None or call.end > position:
                break
            ended += 1
        if ended:
            with self._lock:
                del self._calls[:ended]
                self.first += ended
