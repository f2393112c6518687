"""Two machines side by side: where their steps part, and how their calls and states differ."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pagewalk.machine.origins import LogFile
from pagewalk.machine.session import Session
from pagewalk.machine.totals import Totals
from pagewalk.trace.calls import Call
from pagewalk.trace.shapes import call_text, hex_or_none
from pagewalk.wire.schema import CONSTANTS, FIELD_BY_ID, WORD_MASK, result_type
from pagewalk.wire.state import State

MOST_ROWS = 1000
# For each type of result that names a place, the bits that a design is free to choose.
PLACE_BITS = dict.fromkeys(("address", "frame", "node", "lock_handle"), WORD_MASK) | {
    "pte": CONSTANTS["PTE_FRAME"]
}

Json = dict[str, Any]


class Side:
    """One machine as it was at a position, or is now."""

    def __init__(self, session: Session, step: int | None) -> None:
        self.session = session
        self.trace = session.machine.recording.trace
        with session.turn.visit():
            end, totals = self.trace.end, session.machine.tally
            _, calls = session.machine.recording.calls.window(0, 2**63)
            self.step = end if step is None else step
            self.state = self.trace.state_at(self.step)
            for call in calls:
                if call.tally and not self.has_ended(call):
                    totals = totals.plus(call.tally, times=-1)
        self.totals: Totals = totals
        self.calls = [call for call in calls if call.started < self.step or self.step == end]

    def has_ended(self, call: Call) -> bool:
        return call.end is not None and call.end <= self.step

    def value(self, call: Call) -> int | None:
        """What a call returned, if it has ended without an error."""
        value, error = call.outcome if self.has_ended(call) and call.outcome else (None, None)
        return None if error else value

    def result(self, call: Call | None) -> Json | None:
        if call is None:
            return None
        ended = self.has_ended(call)
        value, error = call.outcome if ended and call.outcome else (None, None)
        return {
            "id": call.id,
            "end": call.end if ended else None,
            "value": hex_or_none(value),
            "error": error,
            "tally": call.tally._asdict() if ended and call.tally else None,
        }


def compare(ours: Side, theirs: Side) -> Json:
    differences = _differences(ours.state, theirs.state)
    listed = [[name, *map(hex, words)] for name, *words in islice(differences, MOST_ROWS)]
    return {
        "common_steps": _common_steps(ours, theirs),
        "tallies": [side.totals._asdict() | {"steps": side.step} for side in (ours, theirs)],
        "calls": _rows(ours, theirs),
        "differences": listed,
        "difference_count": len(listed) + sum(1 for _ in differences),
    }


def _common_steps(ours: Side, theirs: Side) -> int | None:
    """None if they began as different machines, or if the steps that would tell are gone."""
    shapes = [
        (config.placement, config.cores, config.memory)
        for config in (side.session.machine.config for side in (ours, theirs))
    ]
    stop = min(ours.step, theirs.step)
    common = min(stop, _shared_by_descent(ours.session, theirs.session))
    if shapes[0] != shapes[1] or common < max(ours.trace.first, theirs.trace.first):
        return None
    pairs = zip(ours.trace.steps(common, stop), theirs.trace.steps(common, stop), strict=True)
    for our_step, their_step in pairs:
        if our_step._replace(call=None) != their_step._replace(call=None):
            break
        common += 1
    return common


def _shared_by_descent(ours: Session, theirs: Session) -> int:
    """The steps that need no comparing, since one replayed the other's, or both a third's."""
    lines = [
        {session.id: 2**63} | dict([session.parent] if session.parent else [])
        for session in (ours, theirs)
    ]
    return max((min(lines[0][id], lines[1][id]) for id in lines[0].keys() & lines[1]), default=0)


def _rows(ours: Side, theirs: Side) -> list[Json]:
    # The calls that stand for a log are spelled with their own machine's addresses.
    origin = ours.session.origin
    by_function = isinstance(origin, LogFile) and origin is theirs.session.origin
    our_calls, their_calls = (_keyed(side.calls, by_function) for side in (ours, theirs))
    pairs = [(our_calls.get(key), their_calls.get(key)) for key in our_calls | their_calls]
    same = [_are_same(ours, our_call, theirs, their_call) for our_call, their_call in pairs]
    moved = [_has_moved(ours, our_call, theirs, their_call) for our_call, their_call in pairs]
    kept = sorted(range(len(pairs)), key=lambda index: (same[index], moved[index]))[:MOST_ROWS]
    rows = []
    for index in sorted(kept):
        our_call, their_call = pairs[index]
        if call := our_call or their_call:
            results = [ours.result(our_call), theirs.result(their_call)]
            row = {"text": call_text(call), "core": call.core, "results": results}
            rows.append(row | {"same": same[index], "moved": moved[index]})
    return rows


def _keyed(calls: list[Call], by_function: bool) -> dict[tuple[int, str, int], Call]:
    """A call's counterpart is the one that its core made with the same text as many times."""
    seen: Counter[tuple[int, str]] = Counter()
    keyed = {}
    for call in calls:
        what = call.core, call.function if by_function else call_text(call)
        seen[what] += 1
        keyed[*what, seen[what]] = call
    return keyed


def _are_same(ours: Side, our_call: Call | None, theirs: Side, their_call: Call | None) -> bool:
    if our_call is None or their_call is None:
        return False
    ended = ours.has_ended(our_call), theirs.has_ended(their_call)
    return our_call.outcome == their_call.outcome if all(ended) else not any(ended)


def _has_moved(ours: Side, our_call: Call | None, theirs: Side, their_call: Call | None) -> bool:
    """Whether a call did the same on two kernels, but in another place. 0 is no place."""
    first, second = ours.session.machine, theirs.session.machine
    if (first.config.placement, first.build.id) == (second.config.placement, second.build.id):
        return False
    if our_call is None or their_call is None:
        return False
    here, there = ours.value(our_call), theirs.value(their_call)
    if not here or not there or here == there:
        return False
    return not (here ^ there) & ~PLACE_BITS.get(result_type(our_call.function), 0)


def _differences(ours: State, theirs: State) -> Iterator[tuple[str, int, int, int]]:
    for field, our_column, their_column in zip(
        FIELD_BY_ID, ours.columns, theirs.columns, strict=True
    ):
        if our_column != their_column:
            for key in sorted({key for key, _ in our_column.items() ^ their_column.items()}):
                values = (column.get(key, field.default) for column in (our_column, their_column))
                yield field.name, key, next(values), next(values)
