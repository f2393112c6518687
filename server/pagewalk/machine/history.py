"""What a recording machine keeps: steps to look at, a journal to replay, and a safe way back."""

from collections.abc import Mapping
from typing import Literal

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Held, Progress
from pagewalk.machine.journal.entries import Entry, Point, Started
from pagewalk.machine.journal.rounds import DivergenceError, play
from pagewalk.machine.journal.store import Excerpt, Journal, entries_of
from pagewalk.trace.calls import Call
from pagewalk.trace.recording import Recording
from pagewalk.wire.state import State

ReplayEnd = Literal["workload", "gdb", "program"]

_REPLAY_ENDS: dict[ReplayEnd, str] = {
    "workload": "the cores ran freely",
    "gdb": "gdb wrote to the machine",
}


class History:
    """`calm` is the latest point at which no call that could move was under way.

    Whatever goes wrong is the work of calls that started or went on after it, so it becomes
    `last_good`. Nothing later makes a machine good again.
    """

    def __init__(self, initial: State, *, step_limit: int) -> None:
        self.recording = Recording(initial, step_limit=step_limit)
        self.calm = Point(0, 0)
        self.checked = Point(0, 0)  # when the invariants were last seen to hold
        self.last_good: Point | None = None
        self.replayable_until: int | None = None
        self.replay_ended_by: ReplayEnd | None = None
        self.moved_by_seed: list[range] = []  # entries that nobody chose, as far as is known
        self._journal: Journal | None = Journal()

    @property
    def now(self) -> Point:
        """The latest point that can be replayed."""
        step = self.recording.trace.end if self.replayable_until is None else self.replayable_until
        return Point(step, len(self._journal or ()))

    def note(self, entry: Entry) -> None:
        if self._journal is not None and self.replayable_until is None:
            self._journal.append(entry)

    def note_start(self, call: Call, others: Mapping[int, Held]) -> None:
        # A user can release a blocked call, but a scenario goes on with the group that blocked it.
        if not others or (call.mark is None and all(held.waits_for for held in others.values())):
            self.calm = self.now
        call.started = self.recording.trace.end
        self.recording.calls.append(call)
        self.note(_started(call))

    def note_progress(self, progress: Progress, running: Mapping[int, Call]) -> None:
        if self._journal is not None and self.replayable_until is None:
            self._journal.extend(entries_of(progress, running))

    def note_moved_by_seed(self, first_entry: int) -> None:
        if self.moved_by_seed and self.moved_by_seed[-1].stop == first_entry:
            first_entry = self.moved_by_seed.pop().start
        self.moved_by_seed.append(range(first_entry, self.now.entries))

    def checkpoint(self, state: State) -> None:
        self.recording.checkpoint(state)
        if self._journal is not None:
            self._journal.spill()

    def go_wrong(self, good: Point) -> None:
        self.last_good = min(good, self.last_good or good)

    def note_failure(self, error: MachineError, *, is_idle: bool) -> None:
        if isinstance(error, DivergenceError):
            self.go_wrong(error.agreed)
        else:
            self.go_wrong(self.now if is_idle else self.calm)

    def replay_on(self, guest: Guest) -> None:
        """Brings a new guest to the end of the trace."""
        guest.sink = lambda _: None  # it must still follow the changes, and what the TLBs hold
        play(self.excerpt(), guest)
        recorded = self.recording.trace.state_at(self.recording.trace.end)
        if any(recorded.changes_to(guest.state)):
            raise DivergenceError("in the state that it reaches", self.calm)

    def end_replayable_part(self, cause: ReplayEnd) -> None:
        self.calm = self.now
        self.replay_ended_by = self.replay_ended_by or cause
        self.replayable_until = self.calm.step

    def excerpt(self, length: int | None = None) -> Excerpt:
        if self._journal is None:
            raise InputError("This machine was deleted, and its journal with it. Start a new one.")
        return self._journal.excerpt(length)

    def check_replayable(self, step: int) -> None:
        if step > self.recording.trace.end:
            raise InputError(
                f"Step {step} has not happened yet. The latest is {self.recording.trace.end}."
            )
        if self.replay_ended_by == "program" and step:
            raise InputError("A Linux program cannot be replayed. Only its present is live.")
        if self.replay_ended_by and step > self.now.step:
            raise InputError(
                f"Step {step} cannot be replayed, since {_REPLAY_ENDS[self.replay_ended_by]} "
                f"after step {self.now.step}. Choose that one or an earlier one."
            )

    def close(self) -> None:
        self.recording.close()
        self._journal = None  # its file goes with the last excerpt


def _started(call: Call) -> Started:
    return Started(
        call=call.id,
        core=call.core,
        text=call.text,
        name=call.name,
        function=call.function,
        args=list(call.args),
        hold=call.hold,
        step=call.started,
        note=call.note,
        mark=call.mark,
    )
