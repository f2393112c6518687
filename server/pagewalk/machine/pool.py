"""All the machines of one server."""

import copy
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from pagewalk.bench.linux_kernel import LinuxKernel
from pagewalk.builds.build import Build
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.streams import OutputSink
from pagewalk.machine.leases import Lease, Leases
from pagewalk.machine.machine import Machine
from pagewalk.machine.origins import Origin, program_of
from pagewalk.machine.process import Process
from pagewalk.machine.programs import Program
from pagewalk.machine.refusals import NotFoundError, TooManyError
from pagewalk.machine.session import Session
from pagewalk.machine.slots import Slot, Slots
from pagewalk.osv.boot import Osv
from pagewalk.trace.store import STEP_LIMIT

KEPT_PER_RUNNING = 16
ABANDONED_SECONDS = 24 * 3600
PATROL_SECONDS = 0.5
# Waiting for a longer journal to replay would cost its user more than an idle QEMU costs the host.
LONGEST_JOURNAL_TO_STOP = 150_000


@dataclass(frozen=True)
class PoolSettings:
    defaults: MachineConfig = field(default_factory=MachineConfig)
    accel: Accel = "tcg"
    max_machines: int = 8
    idle_seconds: float = 600
    step_limit: int = STEP_LIMIT
    gdb: bool = False  # whether machines have a stub
    osv: Osv | None = None
    linux: LinuxKernel | None = None  # for benchmarks


class Pool:
    """Starts and finds machines, stops those that are idle, and notices those that are lost."""

    def __init__(self, settings: PoolSettings) -> None:
        self.settings = settings
        self.leases = Leases(settings.max_machines)
        self.lease: Lease | None = None
        self._slots = Slots(settings.max_machines)
        self._sessions: dict[str, Session] = {}
        self._closing = threading.Event()
        threading.Thread(target=self._patrol, name="patrol", daemon=True).start()

    def for_lease(self, lease_id: str) -> "Pool":
        """The same pool, except that the machines it creates belong to a lease."""
        view = copy.copy(self)
        view.lease = self.leases.find(lease_id)
        return view

    def create(
        self,
        config: MachineConfig,
        program: Callable[[Machine], Program] | None = None,
        origin: Origin | None = None,
        *,
        osv: Osv | None = None,
        build: Build | None = None,
    ) -> Session:
        """`program` saves reading the origin again. The build is the newest, unless given."""
        if origin and not program:
            program = partial(program_of, origin)
        if self.lease is None:
            return self._boot(config, program, origin, osv, build)
        with self.leases.room_in(self.lease):
            session = self._boot(config, program, origin, osv, build)
            self.leases.add(self.lease, session)
        return session

    def _boot(
        self,
        config: MachineConfig,
        program: Callable[[Machine], Program] | None,
        origin: Origin | None,
        osv: Osv | None,
        build: Build | None,
    ) -> Session:
        self._make_room_to_keep()
        slot = self.new_slot()
        session = None
        try:
            with slot.occupied():
                machine = Machine(
                    config,
                    accel=self.settings.accel,
                    step_limit=self.settings.step_limit,
                    has_stub=self.settings.gdb,
                    osv=osv or self.settings.osv,
                    build=build,
                )
                session = Session(machine, slot)
                session.origin = origin
                session.program = program(machine) if program else None
        except BaseException:
            slot.release()
            if session:
                session.close()
            raise
        self._sessions[session.id] = session
        return session

    def create_process(
        self, config: MachineConfig, osv: Osv, source: int | None, sink: OutputSink
    ) -> Session:
        """A machine with the Linux program of `osv`, which has not begun to run."""
        session = self.create(config, osv=osv)
        session.slot.pinned = True
        session.process = Process(session.machine, source, sink)
        session.process.on_change = session.announce
        return session

    def new_slot(self) -> Slot:
        return Slot(self._slots)

    def sessions(self) -> list[Session]:
        return list(self._sessions.values())

    def find(self, machine_id: str) -> Session:
        if session := self._sessions.get(machine_id):
            session.last_asked_for = time.monotonic()
            return session
        raise NotFoundError(
            "There is no such machine: it was deleted, or the server was restarted. "
            "Start a new one."
        )

    def delete(self, session: Session) -> None:
        if self._sessions.pop(session.id, None):
            self.leases.forget(session)
            session.close()

    def interrupt(self) -> None:
        """Makes the commands under way fail at once."""
        for session in self.sessions():
            if session.slot.users and (session.job is None or session.job.is_short):
                session.machine.abort()

    def close(self) -> None:
        self._closing.set()
        for session in self.sessions():
            self.delete(session)

    def _make_room_to_keep(self) -> None:
        """Stopped machines still hold their past, so there is a limit on those too."""
        limit = self.settings.max_machines * KEPT_PER_RUNNING
        sessions = self.sessions()
        if len(sessions) < limit:
            return
        oldest = min(sessions, key=lambda each: (bool(each.listeners), each.slot.last_used))
        if oldest.listeners or time.monotonic() - oldest.slot.last_used < ABANDONED_SECONDS:
            raise TooManyError(
                f"The limit on machines, running or stopped, is {limit}. "
                "Delete one, or start the server with a higher --max-machines."
            )
        self.delete(oldest)

    def _patrol(self) -> None:
        while not self._closing.wait(PATROL_SECONDS):
            for session in self.sessions():
                session.notice_loss()
                session.notice_rebuild()
                session.pause_if_unwatched(self.settings.idle_seconds)
                if session.machine.failure:
                    session.slot.release()
                elif session.machine.journal_length <= LONGEST_JOURNAL_TO_STOP:
                    session.slot.vacate_if_idle(self.settings.idle_seconds)
