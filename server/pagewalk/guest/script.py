"""What the agent can be told to do, move by move. No instruction holds an id of this build."""

import struct
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pagewalk.wire.generated import MAILBOX
from pagewalk.wire.schema import PROBES, Function

_INSTRUCTION = struct.Struct("<HHH2xQ6Q")
_OPERATIONS: dict[str, int] = {n: i for i, n in enumerate(MAILBOX["enums"]["Operation"])}
_NO_ARGS = (0,) * 6

# How many instructions one command can carry.
CAPACITY: int = 8 * MAILBOX["words"]["script"] // _INSTRUCTION.size


class Start(NamedTuple):
    """Gives an idle core a call, held before `call_begin`."""

    core: int
    function: str
    args: tuple[int, ...]

    def encode(self, function: Function) -> bytes:
        args = (*function.all_args(self.args), *_NO_ARGS)[:6]
        return _INSTRUCTION.pack(
            _OPERATIONS["start"], self.core, function.id, function.entry, *args
        )


class Move(NamedTuple):
    """Moves one call alone, until it is about to pass a probe for the nth time in that call.

    With no probe, it moves until it ends or is blocked. Whenever it waits for its own shootdown on
    the way, the other cores answer in order.
    """

    core: int
    until: str | None = None
    occurrence: int = 1

    def encode(self) -> bytes:
        if self.until is None:
            return _INSTRUCTION.pack(_OPERATIONS["move_on"], self.core, 0, 0, *_NO_ARGS)
        goal = (PROBES[self.until].id, self.occurrence)
        return _INSTRUCTION.pack(_OPERATIONS["move_to"], self.core, *goal, *_NO_ARGS)


class Answer(NamedTuple):
    """`core` answers the shootdown of `asker`."""

    core: int
    asker: int

    def encode(self) -> bytes:
        return _INSTRUCTION.pack(_OPERATIONS["answer"], self.core, self.asker, 0, *_NO_ARGS)


Instruction = Start | Move | Answer


def encode(script: Iterable[Instruction], functions: Mapping[str, Function]) -> bytes:
    return b"".join(
        each.encode(functions[each.function]) if isinstance(each, Start) else each.encode()
        for each in script
    )


def append_move(moves: list[Move | Answer], move: Move) -> None:
    """Appends it, and drops what it implies: a wait for its own shootdown, answered in order."""
    first, highest = len(moves), 2**16
    while first and isinstance(answer := moves[first - 1], Answer):
        if answer.asker != move.core or answer.core >= highest:
            break
        first, highest = first - 1, answer.core
    if 0 < first < len(moves):
        wait = moves[first - 1]
        if isinstance(wait, Move) and (wait.core, wait.until) == (move.core, "wait_end"):
            del moves[first - 1 :]
    moves.append(move)
