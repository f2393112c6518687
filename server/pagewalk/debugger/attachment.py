"""One gdb's right to a machine: the socket that it connects to, and the thread that serves it."""

import logging
import selectors
import socket
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from pagewalk.builds.build import Build
from pagewalk.debugger.claims import seized
from pagewalk.debugger.layouts import kernel_layout
from pagewalk.debugger.packets import Channel, HangUpError
from pagewalk.debugger.past import Journey
from pagewalk.debugger.relay import Relay
from pagewalk.debugger.target import Target
from pagewalk.errors import InputError, MachineError, PagewalkError
from pagewalk.machine.halts import Client
from pagewalk.machine.pool import Pool
from pagewalk.machine.session import Session

LEAVING_SECONDS = 2.0  # for a gdb whose tab was reloaded
BUSY_TICK_SECONDS = 0.005
IDLE_TICK_SECONDS = 0.05

logger = logging.getLogger(__name__)


def attach(
    pool: Pool, session: Session, *, client: Client, socket_path: Path, step: int | None = None
) -> "Attachment":
    """A step, or the failure of a machine that is lost, is reached on a new machine."""
    if not pool.settings.gdb:
        raise InputError("This server was started with --no-gdb.")
    threading.Thread(target=_prepare_layout, args=(session.machine.build,), daemon=True).start()
    if step is None and session.machine.failure is None:
        return Attachment(session, client, socket_path)
    journey = Journey(pool, session, step)
    try:
        return Attachment(journey.session, client, socket_path, journey)
    except BaseException:
        pool.delete(journey.session)
        raise


def _prepare_layout(build: Build) -> None:
    with suppress(PagewalkError):  # whoever needs it will hear why
        kernel_layout(build)


class Attachment:
    """gdb may detach and connect again. In between, another gdb can take the machine."""

    def __init__(
        self, session: Session, client: Client, socket_path: Path, journey: Journey | None = None
    ) -> None:
        self.session = session
        self.ended = threading.Event()
        self.farewell: str | None = None
        self._client = client
        self._journey = journey
        self._settled = threading.Event()  # it is ready, or never will be
        self._closing = False
        self._target: Target | None = None
        self._relay: Relay | None = None
        self._holding = ExitStack()
        with ExitStack() as undo:
            self._listener = undo.enter_context(_listen(socket_path))
            undo.callback(socket_path.unlink, missing_ok=True)
            undo.callback(self._let_go)
            target = self._seize(LEAVING_SECONDS)
            if journey:
                journey.begin(target)
            self._cleanup = undo.pop_all()
        self._thread = threading.Thread(target=self._run, name="gdb", daemon=True)
        self._thread.start()

    def wait_until_ready(self, seconds: float) -> bool:
        """Whether the machine has halted, so that gdb can connect."""
        is_settled = self._settled.wait(seconds)
        if self.ended.is_set():
            raise MachineError(self.farewell or "gdb has left.", kind="closed")
        return is_settled

    def close(self) -> None:
        """Lets the machine run, without gdb's breakpoints."""
        self._closing = True
        self._thread.join()

    def _run(self) -> None:
        try:
            with self._cleanup:
                self._serve_until_the_end()
        except Exception as error:
            logger.exception("The relay for gdb failed")
            self.farewell = f"pagewalk itself failed ({error!r})."
        self.ended.set()
        self._settled.set()

    def _serve_until_the_end(self) -> None:
        while not self._closing and not self.farewell:
            try:
                self._serve_once()
            except (HangUpError, PagewalkError) as error:
                if isinstance(error, HangUpError) and self._relay and self._relay.has_lost(error):
                    self._let_go()
                else:
                    self.farewell = self._cause_of_loss(error)
        if self._relay and self.farewell:
            self._relay.report_loss(self.farewell)

    def _serve_once(self) -> None:
        if self._target is None:
            if failure := self.session.machine.failure:
                raise failure.with_traceback(None)
            self._await_news(IDLE_TICK_SECONDS)
            return
        target = self._target
        self._await_news(IDLE_TICK_SECONDS if target.is_resting else BUSY_TICK_SECONDS)
        while target.stub.channel.received:
            target.take_stop()
        if target.stop:
            self._settled.set()
        elif self._journey and not self._settled.is_set():
            self._journey.watch(target)
        if self._relay:
            self._relay.serve()
        if self._relay and self._relay.has_detached:
            self._let_go()
        else:
            target.tick()

    def _await_news(self, seconds: float) -> None:
        sources: list[Channel | socket.socket] = [self._listener] if self._settled.is_set() else []
        sources += [self._target.stub.channel] if self._target else []
        sources += [self._relay.gdb] if self._relay else []
        with selectors.PollSelector() as selector:  # select() fails on high descriptors
            for source in sources:
                selector.register(source, selectors.EVENT_READ, source)
            ready = [key.data for key, _ in selector.select(seconds)]
        for source in ready:
            if isinstance(source, Channel):
                source.receive()
            else:
                self._accept()

    def _accept(self) -> None:
        connection, _ = self._listener.accept()
        with suppress(PagewalkError):
            if self._relay is None:
                self._relay = Relay(Channel(connection), self._target or self._seize(0))
                return
        connection.close()

    def _seize(self, patience: float) -> Target:
        claim = seized(self.session, self._client, patience=patience)
        self._target = self._holding.enter_context(claim)
        return self._target

    def _let_go(self) -> None:
        relay, self._relay, self._target = self._relay, None, None
        self._holding.close()
        if relay:
            relay.close()

    def _cause_of_loss(self, error: Exception) -> str:
        if failure := self.session.machine.failure:
            return failure.message
        if isinstance(error, HangUpError) and self._target:
            return self._target.guest.qemu.cause_of_exit()
        return str(error)


def _listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    try:
        listener.bind(str(path))
        path.chmod(0o600)
        listener.listen()
    except OSError as error:
        listener.close()
        raise MachineError(f"gdb's socket {path} cannot be made: {error}.", kind="exit") from error
    return listener
