"""Starts and moves the calls of one guest, and keeps a record of both."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Self

from pagewalk.builds.build import Build
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import Accel, MachineConfig, Platform
from pagewalk.guest.guest import Guest
from pagewalk.guest.link import garbled
from pagewalk.guest.results import Ending, Held, Progress
from pagewalk.guest.script import Answer, Move, Start
from pagewalk.guest.translations import Hazard
from pagewalk.guest.waits import find_deadlock
from pagewalk.machine.history import History, ReplayEnd
from pagewalk.machine.journal.store import Excerpt, entries_of
from pagewalk.machine.keeper import Keeper
from pagewalk.machine.totals import Totals
from pagewalk.osv.boot import Osv, build_for
from pagewalk.osv.differences import OTHER_FRAMES, why_not_there
from pagewalk.trace.calls import Call
from pagewalk.trace.recording import Recording
from pagewalk.trace.store import STEP_LIMIT
from pagewalk.wire.state import State, Step
from pagewalk.wire.writing import spell_call

JUST_STARTED = Held("call_begin", None)
NOWHERE: frozenset[str] = frozenset()


class Driver:
    """One thread at a time drives it; any may read `recording`.

    With `record`, it keeps a trace and a journal. It can then be stopped, which ends its QEMU,
    and the next command brings it back. Without, its memory does not grow with the calls it runs.
    """

    def __init__(
        self,
        config: MachineConfig,
        *,
        accel: Accel = "tcg",
        record: bool = True,
        step_limit: int = STEP_LIMIT,
        has_stub: bool = False,
        osv: Osv | None = None,
        build: Build | None = None,
    ) -> None:
        self.config = config
        self.build = build or build_for(config, osv)  # for good, whatever is rebuilt later
        self.has_stub = has_stub
        self.while_waiting: Callable[[], AbstractContextManager[None]] = nullcontext
        self.accel = accel
        self.osv = osv
        self.call_count = 0
        self.running: dict[int, Call] = {}  # by core, as is `held`
        self.held: dict[int, Held] = {}
        self.tally = Totals()
        self.hazards: list[Hazard] = []
        self._history: History | None = None
        self.keeper = Keeper(self._boot, self._restore, self._on_loss)
        if record:
            with self.keeper.live_guest() as guest:
                self._history = History(guest.state, step_limit=step_limit)
                self._adopt(guest)
            if osv and osv.launch:
                self._history.end_replayable_part("program")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def history(self) -> History:
        if self._history is None:
            raise ValueError("This machine was made with record=False.")
        return self._history

    @property
    def recording(self) -> Recording:
        return self.history.recording

    @property
    def platform(self) -> Platform:
        return "osv" if self.osv else "bare"

    @property
    def failure(self) -> MachineError | None:
        return self.keeper.failure

    @property
    def pid(self) -> int | None:
        """QEMU's process id, or None while the machine is stopped or lost."""
        guest = self.keeper.guest
        return guest.pid if guest else None

    @property
    def journal_length(self) -> int:
        return self._history.now.entries if self._history else 0

    @property
    def deadlock(self) -> list[int]:
        """The cores of a cycle of waits, or none."""
        return find_deadlock(self.held)

    @property
    def is_stranded(self) -> bool:
        """Whether every call is blocked, and one by something that no core holds."""
        waits = [held.waits_for for held in self.held.values()]
        return all(waits) and any(wait and not wait.cores for wait in waits)

    def describe(self) -> dict[str, Any]:
        return self.config.model_dump(mode="json") | {
            "accel": self.accel,
            "platform": self.platform,
        }

    def advance(
        self,
        stop_before: frozenset[str] = NOWHERE,
        cores: Iterable[int] | None = None,
        *,
        until_end_of: Iterable[int] = (),
    ) -> Progress:
        """Moves the calls of some cores, or all, up to the next of some probes."""
        chosen = None if cores is None else tuple(cores)
        for core in chosen or ():
            self.check_core(core)
        self.ensure_alive()
        if not self.running:
            return Progress()
        ends, first_entry = tuple(until_end_of), self.journal_length
        moves_all = chosen is None or self.running.keys() <= set(chosen)
        progress = self._send(lambda guest: guest.advance(stop_before, chosen, until_end_of=ends))
        if self._history and moves_all:
            self._history.note_moved_by_seed(first_entry)
        return progress

    def follow(
        self, moves: Sequence[Move | Answer], stop_before: frozenset[str] = NOWHERE
    ) -> Progress:
        """Moves the calls under way in a given order."""
        for move in moves:
            self.check_core(move.core)
        return self._send(lambda guest: guest.follow(moves, stop_before=stop_before))

    def perform(
        self, calls: Sequence[Call], moves: Sequence[Move | Answer], *, until: int | None = None
    ) -> Progress:
        """Starts calls on idle cores and makes moves, in one round trip, up to a position."""
        self.wake()
        held = self.held
        for call in calls:
            self._note_start(call, held)
            held = held | {call.core: JUST_STARTED}
        script = [*(Start(call.core, call.function, call.args) for call in calls), *moves]
        return self._send(lambda guest: guest.follow(script, step_limit=until))

    def run_program_calls(self, *, seconds: float, hold: bool = False) -> None:
        """Records the calls that a Linux program makes in some time, or only starts the first."""

        def take_calls(guest: Guest) -> Progress:
            def arrive(start: Start) -> None:
                self._take_note(guest)
                self.history.checkpoint(guest.state)
                # The file and the offset of an anonymous mapping say nothing.
                text = spell_call(
                    start.function, start.args[: 4 if start.function == "mmap" else 6]
                )
                self._note_start(Call(self.call_count, *start, text, hold=hold), {})

            return guest.run_program_calls(arrive, seconds=seconds, hold=hold)

        self._send(take_calls)

    def resume_released(self) -> None:
        """Lets the calls go on that were blocked and no longer are, unless they are stepped."""
        while cores := [
            core
            for core, call in self.running.items()
            if self.held[core][:2] == ("wait_end", None) and not call.hold
        ]:
            self.follow([Move(cores[0])])

    def snapshot(self) -> State:
        with self.keeper.live_guest() as guest:
            return guest.snapshot()

    def check(self) -> list[str]:
        """The invariants that do not hold. No call may be under way."""
        with self.keeper.live_guest() as guest:
            return guest.check()

    def excerpt(self, step: int | None = None) -> Excerpt:
        """The entries to replay, with the moves of a run that is under way.

        Up to the last good step, the culprit is left out.
        """
        history = self.history
        if step is not None:
            history.check_replayable(step)
            if history.last_good and history.last_good.step == step:
                return history.excerpt(history.last_good.entries)
        progress = None if history.replay_ended_by else self._progress_under_way()
        return history.excerpt().followed_by(entries_of(progress, self.running) if progress else [])

    def end_replayable_part(self, cause: ReplayEnd) -> None:
        if progress := self._progress_under_way():
            self.history.note_progress(progress, self.running)
        self.history.end_replayable_part(cause)

    def check_core(self, core: int) -> None:
        if not 0 <= core < self.config.cores:
            choice = f"one from 0 to {self.config.cores - 1}" if self.config.cores > 1 else "core 0"
            raise InputError(f"This machine has no core {core}. Choose {choice}.")

    def ensure_alive(self) -> None:
        """Raises the failure of a machine that is lost, without waking one that is stopped."""
        self.keeper.ensure_alive()

    def wake(self) -> None:
        """Brings a stopped machine back now, rather than at its next command."""
        self.keeper.wake()

    def stop(self) -> None:
        """Ends QEMU until the next command, if a replay of the journal can bring it back."""
        if self._history and self._history.replayable_until is None:
            self.ensure_alive()
            self.keeper.stop()

    def abort(self) -> None:
        """Ends QEMU for good. Safe from any thread: a command under way fails at once."""
        self.keeper.lose(MachineError("This machine was deleted. Start a new one.", kind="closed"))

    def close(self) -> None:
        self.abort()
        if self._history:
            self._history.close()

    def _send(self, command: Callable[[Guest], Progress]) -> Progress:
        with self.keeper.live_guest() as guest:
            try:
                progress = command(guest)
            except (MachineError, OSError):
                self.held = {}
                self._take_note(guest)  # the journal of a failure leads to it again
                if self._history:  # even if its call has ended, as a wild store's may have
                    self._history.go_wrong(self._history.calm)
                raise
            if sorted([*progress.finished, *progress.held]) != sorted(self.running):
                raise garbled("news of other calls than it was given")
            self.held = progress.held
            self._take_note(guest)
            if self._history:
                if guest.first_damage is not None or self.deadlock or self.is_stranded:
                    self._history.go_wrong(self._history.calm)
                self._history.checkpoint(guest.state)
        return progress

    def _note_start(self, call: Call, others: dict[int, Held]) -> None:
        if self._history:
            self._history.note_start(call, others)
        self.running[call.core] = call
        self.call_count += 1

    def _take_note(self, guest: Guest) -> None:
        if self._history:
            self._history.note_progress(guest.progress, self.running)
        self.hazards = guest.hazards
        for ending in guest.progress.endings:
            if call := self.running.pop(ending.core, None):
                self._finish(call, ending)

    def _finish(self, call: Call, ending: Ending) -> None:
        call.finish(ending)
        if self.osv and ending.outcome.error == "ENOMEM":
            call.reason = call.reason or why_not_there(call.function, call.args)
        self.tally = self.tally.plus(ending.tally)

    def _sink(self, steps: list[Step]) -> None:
        self.recording.add_steps(steps, self.running)

    def _boot(self) -> Guest:
        return Guest(
            self.config, accel=self.accel, has_stub=self.has_stub, osv=self.osv, build=self.build
        )

    def _restore(self, guest: Guest) -> None:
        self.history.replay_on(guest)
        self._adopt(guest)

    def _adopt(self, guest: Guest) -> None:
        guest.sink = self._sink
        guest.link.while_waiting = lambda: self.while_waiting()

    def _progress_under_way(self) -> Progress | None:
        guest = self.keeper.guest
        return guest.progress_under_way if guest else None

    def _on_loss(self, error: MachineError) -> None:
        if self.osv and error.kind == "divergence":
            error.explain(OTHER_FRAMES)
        if self._history and error.kind != "closed":
            self._history.note_failure(error, is_idle=not self.running)
