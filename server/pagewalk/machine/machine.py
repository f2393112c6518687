"""A guest with the names, calls and past that belong to it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.guest import Guest
from pagewalk.guest.link import garbled
from pagewalk.guest.results import Held, Outcome
from pagewalk.language import Statement, parse_line
from pagewalk.machine.journal import Advance, Command, Journal, Run, Start, divergence
from pagewalk.trace.calls import Call
from pagewalk.trace.file import write_trace
from pagewalk.trace.recording import Recording
from pagewalk.trace.store import STEP_LIMIT
from pagewalk.wire.schema import FIELD_BY_ID, FUNCTIONS
from pagewalk.wire.state import State, Step

BUSY = Outcome(None, "EBUSY")
JUST_STARTED = Held("call_begin", None)


class Machine:
    """Runs calls on a real kernel. One thread at a time drives it; any may read `recording`.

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
    ) -> None:
        self.config = config
        self.accel = accel
        self.names: dict[str, int] = {}  # in the order in which they were last bound
        self.call_count = 0
        self.running: dict[int, Call] = {}  # by core, as is `held`
        self.held: dict[int, Held] = {}
        self.failure: MachineError | None = None
        self._recording: Recording | None = None
        self._journal: Journal | None = None
        self._digest_at_stop = 0
        self._guest: Guest | None = Guest(config, accel=accel, sink=self._sink if record else None)
        if record:
            with self._live_guest() as guest:
                self._recording = Recording(guest.state, step_limit=step_limit)
                self._journal = Journal()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def recording(self) -> Recording:
        if self._recording is None:
            raise ValueError("This machine was made with record=False.")
        return self._recording

    @property
    def pid(self) -> int | None:
        """QEMU's process id, or None while the machine is stopped or lost."""
        guest = self._guest
        return guest.pid if guest else None

    @property
    def journal_length(self) -> int:
        return len(self._journal or ())

    def describe(self) -> dict[str, Any]:
        return self.config.model_dump(mode="json") | {"accel": self.accel}

    def run(
        self,
        function: str,
        args: Sequence[int],
        *,
        core: int = 0,
        text: str | None = None,
        note: str | None = None,
    ) -> Outcome:
        """Runs one call to its end, moving no other."""
        self.check_core(core)
        if core in self.running:
            return BUSY
        words = FUNCTIONS[function].all_args(args)
        call = Call(self.call_count, core, function, words, text, note=note)
        self._launch(call, hold=False)
        return self._outcome(call)

    def run_lines(self, lines: Sequence[tuple[int, str]]) -> list[Outcome]:
        """Starts lines of the call language together, each on its core, and runs them all."""
        if len(lines) == 1:
            core, text = lines[0]
            return [self._outcome(self.submit(text, core=core))]
        results = self.start_together(lines)
        self.advance(cores=[result.core for result in results if isinstance(result, Call)])
        return [self._outcome(result) for result in results]

    def submit(self, text: str, *, core: int = 0, hold: bool = False) -> Call | Outcome:
        """Runs a line until it ends or blocks, or with `hold` only starts it.

        Gives an outcome in place of a call if the line is no call, or if its core is busy.
        """
        self.check_core(core)
        return self._submit(parse_line(text, self.names), text, core, hold=hold)

    def start_together(self, lines: Sequence[tuple[int, str]]) -> list[Call | Outcome]:
        """Starts all of the lines, or none if one cannot be read."""
        for core, _ in lines:
            self.check_core(core)
        statements = [parse_line(text, self.names) for _, text in lines]
        return [
            self._submit(statement, text, core, hold=True)
            for statement, (core, text) in zip(statements, lines, strict=True)
        ]

    def advance(
        self, stop_before: frozenset[str] = frozenset(), cores: Iterable[int] | None = None
    ) -> None:
        """Moves the calls of some cores, or all, up to the next of some probes."""
        chosen = None if cores is None else tuple(cores)
        for core in chosen or ():
            self.check_core(core)
        self.ensure_alive()
        if self.running and (chosen is None or self.running.keys() & chosen):
            self._send(Advance(stop_before, chosen))

    def snapshot(self) -> State:
        with self._live_guest() as guest:
            return guest.snapshot()

    def check(self) -> list[str]:
        """The invariants that do not hold. No call may be under way."""
        with self._live_guest() as guest:
            return guest.check()

    def save_trace(self, path: Path) -> None:
        write_trace(path, self.recording, self.describe())

    def check_core(self, core: int) -> None:
        if not 0 <= core < self.config.cores:
            choice = f"one from 0 to {self.config.cores - 1}" if self.config.cores > 1 else "core 0"
            raise InputError(f"This machine has no core {core}. Choose {choice}.")

    def ensure_alive(self) -> None:
        """Raises the failure of a machine that is lost, without waking one that is stopped."""
        if self._guest or self.failure:
            with self._live_guest() as guest:
                guest.ensure_alive()

    def wake(self) -> None:
        """Brings a stopped machine back now, rather than at its next command."""
        self._wake()

    def stop(self) -> None:
        """Ends QEMU until the next command, which replays the journal on a new one."""
        if self._guest and self._journal is not None:
            self._digest_at_stop = _digest(self.snapshot())
            self._drop_guest()

    def abort(self) -> None:
        """Ends QEMU for good. Safe from any thread: a command under way fails at once."""
        self._fail(MachineError("This machine was deleted. Start a new one.", kind="closed"))

    def close(self) -> None:
        self.abort()
        for store in (self._recording, self._journal):
            if store is not None:
                store.close()

    def _submit(self, statement: Statement, text: str, core: int, *, hold: bool) -> Call | Outcome:
        if statement.function is None:
            self._bind(statement.name, statement.value)
            return Outcome(statement.value, None)
        self.ensure_alive()
        if core in self.running:
            return BUSY
        call = Call(
            self.call_count, core, statement.function, statement.args, text.strip(), statement.name
        )
        self._launch(call, hold=hold)
        return call

    def _launch(self, call: Call, *, hold: bool) -> None:
        self._wake()
        self.running[call.core] = call
        if self._recording:
            self._recording.calls.append(call)
        self.call_count += 1
        if hold:
            self._send(Start(call.core, call.function, call.args))
            self.held = self.held | {call.core: JUST_STARTED}
        else:
            self._send(Run(call.core, call.function, call.args))

    def _send(self, command: Command) -> None:
        with self._live_guest() as guest:
            progress = command.send(guest)
            if progress and sorted([*progress.finished, *progress.held]) != sorted(self.running):
                raise garbled("news of other calls than it was given")
            if self._journal is not None:
                self._journal.append(command, progress)
                self.recording.checkpoint(guest.state)
        if progress is not None:
            self.held = progress.held
            for core, outcome in progress.finished.items():
                call = self.running.pop(core)
                call.outcome = outcome
                self._bind(call.name, outcome.value)

    def _sink(self, steps: list[Step]) -> None:
        self.recording.add_steps(steps, self.running)

    def _bind(self, name: str | None, value: int | None) -> None:
        """A call that fails has no value, and leaves its name as it was."""
        if name is not None and value is not None:
            self.names.pop(name, None)
            self.names[name] = value

    def _outcome(self, result: Call | Outcome) -> Outcome:
        if isinstance(result, Outcome):
            return result
        if result.outcome is None:
            wait = self.held[result.core].waits_for
            raise MachineError(
                f"The {result.function} on core {result.core} cannot end: it waits for "
                f"{wait.text if wait else 'another core'}. Let that core go on first.",
                kind="blocked",
            )
        return result.outcome

    @contextmanager
    def _live_guest(self) -> Iterator[Guest]:
        """The guest, brought back if it was stopped. Any failure while it is used is final."""
        guest = self._wake()
        with self._failing_for_good():
            yield guest

    @contextmanager
    def _failing_for_good(self) -> Iterator[None]:
        try:
            yield
        except MachineError as error:
            raise self._fail(error) from None
        except OSError as error:
            message = (
                f"The machine's steps could not be stored: {error.strerror}. "
                "Make room in the temporary folder, or set TMPDIR to another."
            )
            raise self._fail(MachineError(message, kind="storage")) from error

    def _wake(self) -> Guest:
        if self.failure:
            raise self.failure.with_traceback(None)
        if guest := self._guest:
            return guest
        assert self._journal is not None
        # A boot that fails loses nothing, so the next command may try again.
        guest = self._guest = Guest(self.config, accel=self.accel)
        with self._failing_for_good():
            self.ensure_alive()
            self._journal.replay(guest)
            if _digest(guest.snapshot()) != self._digest_at_stop:
                raise divergence("in the state that it reached")
            guest.state = self.recording.trace.state_at(self.recording.trace.end)
        guest.sink = self._sink
        return guest

    def _fail(self, error: MachineError) -> MachineError:
        self.failure = self.failure or error
        self._drop_guest()
        return self.failure

    def _drop_guest(self) -> None:
        guest, self._guest = self._guest, None
        if guest:
            guest.close()


def _digest(snapshot: State) -> int:
    """A hash of all that the kernel itself has set."""
    columns = zip(FIELD_BY_ID, snapshot.columns, strict=True)
    return hash(tuple(frozenset(column.items()) for field, column in columns if not field.observed))
