"""Long work on a machine. It comes in pieces, so that it can be watched and cancelled."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator

from pagewalk.errors import InputError
from pagewalk.machine.journal.entries import Evaluated
from pagewalk.machine.journal.file import JournalFile
from pagewalk.machine.journal.rounds import Round, rounds
from pagewalk.machine.journal.store import Excerpt
from pagewalk.machine.machine import BUSY, Machine
from pagewalk.machine.programs import Program, ScenarioProgram
from pagewalk.machine.replay import call_of, replay
from pagewalk.trace.shapes import call_text

# A replay of this many entries or steps takes about as long as a boot or two.
SHORT_JOURNAL = 2000
SHORT_TRACE = 20_000

Pieces = Generator[None, None, None]


class Job(ABC):
    """A request waits for a job that `is_short`, rather than make its client watch it."""

    def __init__(self, label: str, *, is_short: bool = False) -> None:
        self.label = label
        self.is_short = is_short
        self.caveat: str | None = None  # for its user, if the conclusion has nothing to say
        self.cancelled = False
        self.ended = threading.Event()

    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """How much is done, out of how much. Safe from any thread."""

    @abstractmethod
    def pieces(self) -> Pieces:
        """Does the work, and yields wherever another thread may use the machine."""

    @abstractmethod
    def conclude(self) -> str | None:
        """Gives what its user should know, such as why it stopped early."""


class Finishing(Job):
    """Runs one core's call to its end, or every call and then the program."""

    def __init__(
        self, machine: Machine, program: Program | None, core: int | None, *, is_short: bool
    ) -> None:
        self._machine, self._program, self._core = machine, program, core
        self._whole = program if core is None else None
        label = self._whole.label if self._whole else "Finishing the calls"
        super().__init__(label, is_short=is_short)

    def progress(self) -> tuple[int, int]:
        return (self._whole.done, self._whole.total) if self._whole else (0, 1)

    def pieces(self) -> Pieces:
        machine, program, trace = self._machine, self._whole, self._machine.recording.trace
        if not isinstance(program, ScenarioProgram) or program.finished:
            self._finish_calls()
            if machine.running:
                return
        while program and not program.finished:
            before = trace.end, program.done
            program.run_next()
            if machine.running and (trace.end, program.done) == before:
                return
            yield

    def conclude(self) -> str | None:
        if self._whole:
            self._whole.pause()
        for core, held in sorted(self._machine.held.items()):
            if held.waits_for and self._core in (None, core):
                return f"Core {core} cannot go on: it waits for {held.waits_for.text}."
        if self._whole and not self._whole.finished:
            return "Cancelled. Run to the end to go on."
        return None

    def _finish_calls(self) -> None:
        try:
            self._machine.advance(cores=None if self._core is None else [self._core])
        finally:
            if self._program:
                self._program.judge_ended()


class Rewinding(Job):
    """Brings a new machine to a position of another."""

    def __init__(
        self,
        machine: Machine,
        program: ScenarioProgram | None,
        entries: Excerpt,
        step: int,
        stopped_short: Callable[[int], None],
    ) -> None:
        super().__init__(f"Replaying up to step {step:,}", is_short=step <= SHORT_TRACE)
        self._trace, self._step = machine.recording.trace, step
        self._stopped_short = stopped_short
        self._pieces = replay(machine, entries, program, until=step)

    def progress(self) -> tuple[int, int]:
        return self._trace.end, self._step

    def pieces(self) -> Pieces:
        yield from self._pieces

    def conclude(self) -> str | None:
        if self._trace.end == self._step:
            return None
        self._stopped_short(self._trace.end)
        return f"The replay stopped at step {self._trace.end:,}, short of {self._step:,}."


class Retracing(Job):
    """Takes a new machine through another's whole past, in which gdb is to stop it at a step."""

    def __init__(
        self,
        machine: Machine,
        program: ScenarioProgram | None,
        entries: Excerpt,
        step: int,
        end: int,
    ) -> None:
        super().__init__("Following the original's past")
        self._machine, self._program, self._entries = machine, program, entries
        self._step, self._end = step, end

    def progress(self) -> tuple[int, int]:
        done = self._machine.recording.trace.end
        return done, self._step if done + 1 < self._step else self._end

    def pieces(self) -> Pieces:
        yield from replay(self._machine, self._entries, self._program)
        if self._machine.history.replay_ended_by:
            yield from Finishing(self._machine, None, None, is_short=False).pieces()
            if self._program:
                self._program.judge_ended()

    def conclude(self) -> str | None:
        if self._machine.history.replay_ended_by:
            return "gdb has written to this machine, so it no longer follows the original's past."
        return None


class Reopening(Job):
    """Replays a saved journal, and closes it."""

    def __init__(
        self, machine: Machine, program: ScenarioProgram | None, file: JournalFile
    ) -> None:
        super().__init__(
            f"Replaying {file.filename}", is_short=file.entries_checked <= SHORT_JOURNAL
        )
        self._machine, self._program, self._file = machine, program, file
        self._bytes_read = 0
        self.caveat = file.caveat

    def progress(self) -> tuple[int, int]:
        return self._bytes_read, self._file.size

    def pieces(self) -> Pieces:
        try:
            for _ in replay(self._machine, self._file.entries(), self._program):
                self._bytes_read = self._file.bytes_read
                yield
        finally:
            self._file.close()

    def conclude(self) -> str | None:
        return (
            "Cancelled. The machine can go on from here." if self.cancelled else self._file.notice
        )


class Repeating(Job):
    """Types another machine's lines again, so that names get this machine's own values.

    Calls that overlapped do so again. With `in_step` they make the same moves as far as they can,
    and otherwise the seed orders them.
    """

    def __init__(self, machine: Machine, entries: Excerpt, calls: int, *, in_step: bool) -> None:
        super().__init__("Repeating the console's lines")
        self._machine, self._entries, self._calls = machine, entries, calls
        self._in_step = in_step
        self._repeated = 0
        self._skipped = 0

    def progress(self) -> tuple[int, int]:
        return self._repeated, self._calls

    def pieces(self) -> Pieces:
        for item in rounds(self._entries):
            if isinstance(item, Evaluated):
                self._type(item.text)
            elif isinstance(item, Round):
                self._repeat(item)
            yield
        self._machine.advance()

    def conclude(self) -> str | None:
        if self.cancelled:
            return "Cancelled. The machine can go on from here."
        if self._skipped:
            return (
                f"{self._skipped} of the lines could not run here: their core was blocked, or a "
                "call that binds one of their names had failed."
            )
        return None

    def _repeat(self, item: Round) -> None:
        machine = self._machine
        for start in item.starts:
            overlaps = bool(machine.running) and not self._in_step
            self._type(call_text(call_of(start)), start.core, hold=start.hold or overlaps)
            self._repeated += 1
        if self._in_step:
            for move in item.moves:
                machine.follow([move])
        if item.end and (core := item.movers[-1].core) in machine.running:
            machine.advance(until_end_of=[core])
        machine.resume_released()

    def _type(self, text: str, core: int = 0, *, hold: bool = False) -> None:
        try:
            self._skipped += self._machine.submit(text, core=core, hold=hold) is BUSY
        except InputError:
            self._skipped += 1
