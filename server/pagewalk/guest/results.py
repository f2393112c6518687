"""What the agent reports when the cores stop moving."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from pagewalk.guest.script import Answer, Move
from pagewalk.wire.schema import ERROR_BY_CODE
from pagewalk.wire.state import State


class Outcome(NamedTuple):
    """A call's result: a value, or the name of an errno or SIGSEGV."""

    value: int | None
    error: str | None

    @classmethod
    def from_words(cls, value: int, error_code: int) -> Self:
        return cls(None, ERROR_BY_CODE.get(error_code)) if error_code else cls(value, None)


class Wait(NamedTuple):
    """What a blocked core waits for. `cores` are those known to hold it."""

    kind: str
    key: int
    cores: tuple[int, ...]
    text: str


class Held(NamedTuple):
    """A core in the middle of a call, the probe that it will pass next, and who owes it answers."""

    probe: str
    waits_for: Wait | None
    owed: tuple[int, ...] = ()
    occurrence: int = 1


class Tally(NamedTuple):
    """What one call cost. `probes` counts those that are folded out of the trace too."""

    probes: int = 0
    faults: int = 0
    lock_waits: int = 0
    shootdowns: int = 0


class Ending(NamedTuple):
    """`digest` is of the kernel's state at that moment, and the same in every build.

    `stale` says that an access of the call succeeded against what the page table said.
    """

    core: int
    outcome: Outcome
    reason: str | None
    digest: int
    tally: Tally
    stale: bool


class Turn(NamedTuple):
    """A shared access that was made. `ready` has a bit for each core that could have moved."""

    core: int
    probe: str
    occurrence: int
    ready: int


@dataclass
class Progress:
    """What one command did. `finished` and `held` are by core.

    Following `moves` on a machine in the same state repeats it step for step, as long as no two
    are merged. Only a guest that records has them.
    """

    finished: dict[int, Outcome] = field(default_factory=dict)
    held: dict[int, Held] = field(default_factory=dict)
    endings: list[Ending] = field(default_factory=list)
    moves: list[Move | Answer] = field(default_factory=list, compare=False)
    turns: list[Turn] = field(default_factory=list)
    followed: int = 0
    diverged: bool = False


class Summary(NamedTuple):
    """Counters that were read while the cores ran, so they need not agree with each other."""

    state: State
    running: bool
    free_bytes: int
