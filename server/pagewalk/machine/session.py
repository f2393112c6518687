"""A machine that a server keeps: many threads use it, and long work runs as a job."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from pagewalk.errors import MachineError, PagewalkError
from pagewalk.guest.results import Outcome, Wait
from pagewalk.machine.machine import Machine
from pagewalk.machine.programs import Program
from pagewalk.machine.refusals import BusyError
from pagewalk.machine.slots import Slot
from pagewalk.machine.turns import TurnLock
from pagewalk.trace.calls import Call
from pagewalk.wire.state import State

logger = logging.getLogger(__name__)


@dataclass
class Job:
    """Running to the end: of one core's call, or of every call and then the program."""

    core: int | None
    program: Program | None
    cancelled: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def label(self) -> str:
        return self.program.label if self.program else "Finishing the calls"


class Session:
    """Commands take turns at the machine. Its status and its past can be read at any time."""

    def __init__(self, machine: Machine, slot: Slot) -> None:
        self.id = secrets.token_hex(8)
        self.machine = machine
        self.slot = slot
        self.program: Program | None = None
        self.job: Job | None = None
        self.notice: str | None = None
        self.closed = False
        self.revision = 0
        self.listeners: set[Callable[[], None]] = set()
        self._turn = TurnLock()
        slot.vacate = self.stop

    def call(self, text: str, core: int, *, hold: bool) -> tuple[Call | Outcome, Wait | None]:
        with self._command():
            result = self.machine.submit(text, core=core, hold=hold)
            held = self.machine.held.get(core)
            return result, held.waits_for if held else None

    def advance(self, stop_before: frozenset[str], core: int | None) -> None:
        with self._command():
            if core is not None:
                self.machine.check_core(core)
            if self.program:
                self.program.start_next()
            self._advance(stop_before, core)

    def run_to_end(self, core: int | None = None) -> None:
        with self._command(), ExitStack() as stack:
            self.machine.ensure_alive()
            if core is not None:
                self.machine.check_core(core)
            stack.enter_context(self.slot.occupied())
            self.job = job = Job(core, self.program if core is None else None)
            threading.Thread(target=self._work, args=(job, stack.pop_all()), daemon=True).start()

    def cancel(self) -> None:
        """Returns once the job, if there is one, has ended."""
        if job := self.job:
            job.cancelled = True
            job.ended.wait()

    def snapshot(self) -> tuple[int, State]:
        with self._reading():
            return self.machine.recording.trace.end, self.machine.snapshot()

    def check(self) -> list[str]:
        with self._reading():
            self.machine.ensure_alive()
            if self.machine.running:
                raise BusyError(
                    f"Core {min(self.machine.running)} is in a call, and invariants hold only "
                    "between calls. Run to the end first."
                )
            return self.machine.check()

    def notice_loss(self) -> None:
        """Finds out whether QEMU has gone. A command under way would find out by itself."""
        if not self.slot.users and not self.machine.failure:
            with suppress(MachineError), self._watching_for_failure():
                self.machine.ensure_alive()

    def stop(self) -> None:
        with suppress(MachineError), self._watching_for_failure():
            self.machine.stop()

    def close(self) -> None:
        self.closed = True
        self.machine.abort()
        self.cancel()
        with self._turn:
            self.machine.close()
            if self.program:
                self.program.close()
        self.slot.release()
        self._announce()

    @contextmanager
    def _watching_for_failure(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except MachineError:
                self._announce()
                raise

    @contextmanager
    def _reading(self) -> Iterator[None]:
        if self.machine.failure:  # before it takes a slot from a machine that works
            raise self.machine.failure.with_traceback(None)
        with self.slot.occupied(), self._watching_for_failure():
            yield

    @contextmanager
    def _command(self) -> Iterator[None]:
        with self._reading():
            if self.job:
                raise BusyError(f"The machine is busy: {self.job.label}. Wait, or cancel that.")
            self.notice = None
            try:
                yield
            finally:
                self._announce()

    def _advance(self, stop_before: frozenset[str], core: int | None) -> None:
        try:
            self.machine.advance(stop_before, None if core is None else [core])
        finally:
            if self.program:
                self.program.judge_ended()

    def _work(self, job: Job, occupancy: ExitStack) -> None:
        try:
            self.notice = self._run_job(job)
        except PagewalkError as error:
            self.notice = None if self.machine.failure else str(error)
        except Exception as error:
            logger.exception("%s failed", job.label)
            self.notice = (
                f"pagewalk itself failed ({error!r}). The server's output has the details."
            )
        finally:
            occupancy.close()
            with self._turn:
                self.job = None
                self._announce()
            job.ended.set()

    def _run_job(self, job: Job) -> str | None:
        """Gives the reason why it stopped early, if it did."""
        machine, program = self.machine, job.program
        with self._turn:
            self._advance(frozenset(), job.core)
        while program and not (program.finished or machine.running or job.cancelled):
            with self._turn:
                program.run_next()
                self._announce()
        if program:
            with self._turn:
                program.pause()
        for core, held in sorted(machine.held.items()):
            if held.waits_for and job.core in (None, core):
                return f"Core {core} cannot go on: it waits for {held.waits_for.text}."
        return "Cancelled. Run to the end to go on." if program and not program.finished else None

    def _announce(self) -> None:
        self.revision += 1
        for listener in self.listeners.copy():
            listener()
