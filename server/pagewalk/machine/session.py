"""A machine that a server keeps: many threads use it, and long work runs as a job."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import NamedTuple, Protocol, TypeVar

from pagewalk.builds.build import is_installed
from pagewalk.errors import InputError, MachineError, PagewalkError
from pagewalk.explore.status import SearchStatus
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Outcome, Wait
from pagewalk.machine.free_run import SUMMARY_SECONDS, FreeRun
from pagewalk.machine.halts import Debugger, Halt, HaltedError
from pagewalk.machine.jobs import Finishing, Job
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.machine import Machine
from pagewalk.machine.origins import LogFile, Origin, log_program
from pagewalk.machine.process import Process
from pagewalk.machine.programs import Program
from pagewalk.machine.refusals import BusyError
from pagewalk.machine.slots import Slot
from pagewalk.machine.soundness import note_check, verify_last_good
from pagewalk.machine.turns import TurnLock
from pagewalk.trace.calls import Call
from pagewalk.wire.schema import PROBES
from pagewalk.wire.state import State

SHORT_JOB_SECONDS = 30
NEXT_CALL_SECONDS = 5
# A breakpoint that only logs and goes on halts the machine for less than this.
BRIEF_HALT_SECONDS = 0.25

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class Parent(NamedTuple):
    """The machine that a branch was made from, and at which position."""

    id: str
    step: int


class Exploration(Protocol):
    def status(self) -> SearchStatus: ...

    def stop(self) -> None: ...


class Session:
    """Commands take turns at the machine. Its status and its past can be read at any time."""

    def __init__(self, machine: Machine, slot: Slot) -> None:
        self.id = secrets.token_hex(8)
        self.machine = machine
        self.slot = slot
        self.origin: Origin | None = None
        self.program: Program | None = None
        self.has_past_before_log = False
        self.is_from_link = False
        self.process: Process | None = None
        self.parent: Parent | None = None
        self.twin: str | None = None
        self.job: Job | None = None
        self.free_run: FreeRun | None = None
        self.exploration: Exploration | None = None
        self.debugger: Debugger | None = None
        self.notice: str | None = None
        self.closed = False
        self.is_outdated = False
        self.revision = 0
        self.last_asked_for = time.monotonic()
        self.listeners: set[Callable[[], None]] = set()
        self.turn = TurnLock()
        slot.vacate = self.stop
        machine.while_waiting = self.turn.away

    @property
    def halt(self) -> Halt | None:
        debugger = self.debugger
        return debugger.halt if debugger else None

    def awake_guest(self) -> Guest:
        """Waits for no command, unless the machine must first be brought back."""
        if guest := self.machine.keeper.awake:
            return guest
        with self.using():
            return self.machine.keeper.wake()

    def until_halted(self, command: Callable[[], Result]) -> Result:
        """Runs a command, but raises HaltedError rather than wait while gdb holds it."""
        if self.debugger is None:
            return command()
        worker = ThreadPoolExecutor(max_workers=1)
        thread, outcome = worker.submit(threading.get_ident), worker.submit(command)
        worker.shutdown(wait=False)
        while wait([outcome], BRIEF_HALT_SECONDS / 5).not_done:
            halt = self.halt
            is_lasting = halt and time.monotonic() - halt.since >= BRIEF_HALT_SECONDS
            if halt and is_lasting and self.turn.owner == thread.result():
                raise HaltedError(halt)
        return outcome.result()

    def call(self, text: str, core: int, *, hold: bool) -> tuple[Call | Outcome, Wait | None]:
        with self.command():
            try:
                result = self.machine.submit(text, core=core, hold=hold)
                if not hold:
                    self.machine.resume_released()
            finally:
                if self.program:
                    self.program.judge_ended()
            return result, self._wait_of(core)

    def call_together(
        self, lines: Sequence[tuple[int, str]]
    ) -> list[tuple[Call | Outcome, Wait | None]]:
        """Starts each line on its core, and runs them until all have ended or are blocked."""
        cores = [core for core, _ in lines]
        if len(set(cores)) < len(cores):
            raise InputError("A core makes one call at a time. Give each line a core of its own.")
        with self.command():
            try:
                results = self.machine.start_together(lines)
                self.machine.advance(cores=[r.core for r in results if isinstance(r, Call)])
                self.machine.resume_released()
            finally:
                if self.program:
                    self.program.judge_ended()
            return list(zip(results, map(self._wait_of, cores), strict=True))

    def replay(self, log: LogFile, *, sample_every: int | None) -> None:
        """Starts to replay a log, as a job, on top of all that the machine has done."""
        with self.command():
            if self.process or isinstance(self.origin, ScenarioText):
                kind = "Linux program" if self.process else "scenario"
                raise InputError(f"This machine has a {kind}. Replay the log on another.")
            if self.machine.running:
                raise BusyError(
                    f"Core {min(self.machine.running)} is in a call. Run to the end first."
                )
            program = log_program(log, self.machine, sample_every)
            if self.program:
                self.program.close()
            self.has_past_before_log = self.machine.recording.trace.end > 0
            self.origin, self.program = log, program
            self.run_to_end()

    def advance(self, stop_before: frozenset[str], core: int | None) -> None:
        with self.command():
            if core is not None:
                self.machine.check_core(core)
            if self.process and not self.process.has_ended and core is None:
                self._hold_next_call(self.process)
            if self.program:
                self.program.advance(stop_before, core)
            else:
                self.machine.advance(stop_before, None if core is None else [core])

    def run_to_end(self, core: int | None = None, *, wait: bool = False) -> None:
        if core is not None:
            self.machine.check_core(core)
        self.start_job(Finishing(self.machine, self.program, core, is_short=wait))

    def start_job(self, job: Job) -> None:
        with self.command(), ExitStack() as stack:
            self.machine.ensure_alive()
            stack.enter_context(self.slot.occupied())
            self.job = job
            threading.Thread(target=self._work, args=(job, stack.pop_all()), daemon=True).start()
        if job.is_short:
            job.ended.wait(SHORT_JOB_SECONDS)

    def cancel(self) -> None:
        """Returns once the job, if there is one, has ended."""
        if job := self.job:
            if not self.closed:
                self._refuse_if_halted()
            job.cancelled = True
            job.ended.wait()

    def start_workload(self, name: str, count: int) -> None:
        with self.command():
            if self.process:
                raise InputError("This machine's cores run a program. Start a new one for that.")
            self._run_freely(FreeRun(self.machine, name, count))

    def run_process(self) -> None:
        """Finishes the calls under way, and lets the program run freely."""
        with self.command():
            self._living_process()
            self.machine.advance()
            self._run_freely(FreeRun(self.machine))

    def take_next_call(self) -> None:
        """Finishes the calls under way, and holds the program's next one after its first step."""
        self.pause()
        with self.command():
            process = self._living_process()
            self.machine.advance()
            self._hold_next_call(process)
            self.machine.advance(frozenset(PROBES))

    def pause(self) -> None:
        with self.using():
            if self.free_run:
                self.free_run.pause()
                self.free_run = None
                self.announce()

    def pause_if_unwatched(self, seconds: float) -> None:
        """A workload in a tab that was closed would keep the host busy for ever."""
        if self.listeners or self.debugger:
            self.last_asked_for = time.monotonic()
        elif self.free_run and time.monotonic() - self.last_asked_for >= seconds:
            with suppress(PagewalkError):
                self.pause()

    def halted_state(self) -> tuple[Halt, int, State] | None:
        """The halt, the position before it, and the structures at this very instruction."""
        while (debugger := self.debugger) and (halt := debugger.halt):
            position = self.machine.recording.trace.end
            if state := debugger.state_at(halt):
                return halt, position, state
        return None

    def snapshot(self) -> tuple[int, State]:
        if halted := self.halted_state():
            return halted[1:]
        with self.using():
            self.refuse_if_free()
            return self.machine.recording.trace.end, self.machine.snapshot()

    def check(self) -> list[str]:
        with self.using():
            self.refuse_if_free()
            self.machine.ensure_alive()
            if self.machine.running:
                raise BusyError(
                    f"Core {min(self.machine.running)} is in a call, and invariants hold only "
                    "between calls. Run to the end first."
                )
            violations = self.machine.check()
            note_check(self.machine, passed=not violations)
            return violations

    def notice_loss(self) -> None:
        """Finds out whether QEMU has gone. A command under way would find out by itself."""
        if not self.slot.users and not self.machine.failure:
            with suppress(MachineError), self._watching_for_trouble():
                self.machine.ensure_alive()

    def notice_rebuild(self) -> None:
        is_outdated = not self.machine.config.kernel and not is_installed(self.machine.build.base)
        if is_outdated != self.is_outdated:
            self.is_outdated = is_outdated
            self.announce()

    def stop(self) -> None:
        with suppress(MachineError), self._watching_for_trouble():
            if not self.debugger:
                self.machine.stop()

    def close(self) -> None:
        self.closed = True
        if self.exploration:
            self.exploration.stop()
        self.machine.abort()
        self.cancel()
        with self.turn:
            self.machine.close()
            if self.program:
                self.program.close()
            self.origin = None
        self.slot.release()
        self.announce()

    def announce(self) -> None:
        """Tells the listeners that the status has changed."""
        self.revision += 1
        for listener in self.listeners.copy():
            listener()

    @contextmanager
    def _watching_for_trouble(self) -> Iterator[None]:
        with self.turn:
            before = self.machine.failure, self.machine.history.last_good
            try:
                yield
            finally:
                if (self.machine.failure, self.machine.history.last_good) != before:
                    if not self.closed:
                        verify_last_good(self.machine)
                    self.announce()

    @contextmanager
    def using(self) -> Iterator[None]:
        if self.machine.failure:  # before it takes a slot from a machine that works
            raise self.machine.failure.with_traceback(None)
        self._refuse_if_halted()
        with self.slot.occupied(), self._watching_for_trouble():
            yield

    @contextmanager
    def command(self) -> Iterator[None]:
        with self.using():
            if self.job:
                raise BusyError(f"The machine is busy: {self.job.label}. Wait, or cancel that.")
            self.refuse_if_free()
            self.notice = None
            try:
                yield
            finally:
                self.announce()

    def _wait_of(self, core: int) -> Wait | None:
        held = self.machine.held.get(core)
        return held.waits_for if held else None

    def _living_process(self) -> Process:
        if self.process is None:
            raise InputError("This machine has no Linux program. Start one with `pagewalk exec`.")
        self.process.check_alive()
        return self.process

    def _hold_next_call(self, process: Process) -> None:
        if not process.hold_next_call(NEXT_CALL_SECONDS) and not process.has_ended:
            self.notice = (
                f"The program ran for {NEXT_CALL_SECONDS} s without a memory call, and is paused. "
                "It may be computing, or waiting for input."
            )

    def _run_freely(self, free_run: FreeRun) -> None:
        self.free_run = free_run
        self.slot.pinned = True
        threading.Thread(target=self._watch, args=(free_run,), daemon=True).start()

    def _refuse_if_halted(self) -> None:
        debugger = self.debugger
        if debugger and (halt := debugger.halt) and not debugger.owns_this_thread():
            raise halt.refusal()

    def refuse_if_free(self) -> None:
        if self.free_run:
            work = "the program" if self.process else "a workload"
            raise BusyError(f"The cores are running {work} freely. Pause it first.")

    def _work(self, job: Job, occupancy: ExitStack) -> None:
        try:
            self.notice = self._run_job(job)
        except PagewalkError as error:
            self.notice = job.caveat if self.machine.failure else str(error)
        except Exception as error:
            logger.exception("%s failed", job.label)
            self.notice = (
                f"pagewalk itself failed ({error!r}). The server's output has the details."
            )
        finally:
            occupancy.close()
            with self.turn:
                self.job = None
                self.announce()
            job.ended.set()

    def _run_job(self, job: Job) -> str | None:
        with closing(job.pieces()) as pieces:
            while True:
                with self._watching_for_trouble():
                    if job.cancelled or next(pieces, job) is job:
                        return job.conclude() or job.caveat
                    self.announce()

    def _watch(self, free_run: FreeRun) -> None:
        due = time.monotonic()
        with suppress(PagewalkError):
            while free_run.summary["running"]:
                due = max(due + SUMMARY_SECONDS, time.monotonic())
                time.sleep(max(0, due - time.monotonic()))
                with self._watching_for_trouble():
                    if self.free_run is not free_run:
                        return
                    free_run.refresh()
                    self.announce()
                if self.process and self.process.has_ended and not self.halt:
                    self.pause()
