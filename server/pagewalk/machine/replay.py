"""Replays a journal on a fresh machine, which gets the steps, calls, names and journal anew."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from pagewalk.guest.results import Outcome
from pagewalk.machine.journal.entries import Entry, Evaluated, Mark, Marked, Started
from pagewalk.machine.journal.rounds import DivergenceError, Round, rounds
from pagewalk.machine.machine import Machine
from pagewalk.trace.calls import Call
from pagewalk.wire.schema import FUNCTIONS, SYSTEM_CALLS

Item = Round | Evaluated | Marked


class Follower(Protocol):
    """A program that finds its place again from the marks that it left."""

    def restore(self, mark: Mark, result: Call | Outcome | None) -> None: ...

    def judge_ended(self) -> None: ...


def replay(
    machine: Machine,
    entries: Iterable[Entry],
    program: Follower | None = None,
    *,
    until: int | None = None,
) -> Iterator[None]:
    """Yields between commands. It ends with the entries, or at the position `until`."""
    items = rounds(entries)
    for item in items:
        if machine.history.replay_ended_by:
            return
        if machine.recording.trace.end == until:
            for each in _at_the_last_position(machine, item, items):
                _take(machine, each, program, None)
            return
        if not _take(machine, item, program, until):
            return
        yield


def _take(machine: Machine, item: Item, program: Follower | None, until: int | None) -> bool:
    """Whether all of it was replayed."""
    machine.replaying = True
    try:
        if isinstance(item, Round):
            return _take_round(machine, item, program, until)
        if isinstance(item, Evaluated):
            if program and item.mark:
                program.restore(item.mark, Outcome(item.value, None))
            machine.evaluate(item)
        else:
            if program:
                program.restore(item.mark, None)
            machine.history.note(item)
        return True
    except DivergenceError as error:
        error.agreed = machine.history.calm  # the journal's positions may be another build's
        raise machine.keeper.lose(error) from None
    finally:
        if program:
            program.judge_ended()
        machine.replaying = False


def _take_round(machine: Machine, item: Round, program: Follower | None, until: int | None) -> bool:
    if not machine.running:
        machine.history.calm = machine.history.now
    item.check_names(machine.build.functions)
    calls = [call_of(start) for start in item.starts]
    for call in calls:
        if program and call.mark:
            program.restore(call.mark, call)
    progress = machine.perform(calls, item.moves, until=until)
    if machine.history.replay_ended_by:  # gdb has written meanwhile
        return False
    item.verify(progress)
    return progress.followed == len(calls) + len(item.moves)


def _at_the_last_position(machine: Machine, first: Item, rest: Iterator[Item]) -> list[Item]:
    """What happened there without a step.

    A call that had only been started is kept if it races another, since the choice of who moves
    is the reason to come back. Otherwise its core is left free for something else.
    """
    items = [first]
    while not (isinstance(last := items[-1], Round) and last.moves):
        if (item := next(rest, None)) is None:
            return items
        items.append(item)
    starts = [start for start in last.starts if start.hold]
    items[-1] = Round(last.calm, starts)
    if (
        len(machine.running) + sum(len(each.starts) for each in items if isinstance(each, Round))
        > 1
    ):
        return items
    return items[: next(index for index, each in enumerate(items) if isinstance(each, Round))]


def call_of(start: Started) -> Call:
    # An application's functions have no defaults, and may have the names of the systems' calls.
    function = None if start.function in SYSTEM_CALLS else FUNCTIONS.get(start.function)
    args = function.all_args(start.args) if function else tuple(start.args)
    return Call(
        start.call,
        start.core,
        start.function,
        args,
        start.text,
        start.name,
        start.note,
        hold=start.hold,
        mark=start.mark,
    )
