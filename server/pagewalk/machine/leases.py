"""The machines of a running script, which go when the script does."""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pagewalk.machine.refusals import NotFoundError, TooManyError
from pagewalk.machine.session import Session

# This share of the running machines is never a script's, so the page's own can always go on.
RESERVED_SHARE = 4


def _ended() -> NotFoundError:
    return NotFoundError("The script's lease has ended, and its machines are gone. Run it again.")


class Lease:
    """`machines` is replaced and never changed, so any thread may read it."""

    def __init__(self) -> None:
        self.id = secrets.token_hex(8)
        self.machines: tuple[Session, ...] = ()
        self.kept: frozenset[str] = frozenset()
        self.latest: str | None = None
        self.booting = 0
        self.has_ended = False
        self.listeners: set[Callable[[], None]] = set()

    def follow(self, session: Session) -> None:
        if self.latest != session.id and session in self.machines:
            self.latest = session.id
            self.announce()

    def announce(self) -> None:
        for listener in self.listeners.copy():
            listener()


class Leases:
    """All the leases of a server. They share one limit."""

    def __init__(self, max_machines: int) -> None:
        self.limit = max(1, max_machines - max(1, max_machines // RESERVED_SHARE))
        self._leases: dict[str, Lease] = {}
        self._changed = threading.Condition()

    def open(self) -> Lease:
        lease = Lease()
        with self._changed:
            self._leases[lease.id] = lease
        return lease

    def find(self, lease_id: str) -> Lease:
        if lease := self._leases.get(lease_id):
            return lease
        raise _ended()

    @contextmanager
    def room_in(self, lease: Lease) -> Iterator[None]:
        """Holds a place while a machine boots."""
        with self._changed:
            if lease.has_ended:
                raise _ended()
            held = sum(len(each.machines) + each.booting for each in self._leases.values())
            if held >= self.limit:
                raise TooManyError(
                    f"Too many machines: scripts may have {self.limit} open at once. Close each "
                    "when it is done, as `with pagewalk.Machine() as m:` does, or start the "
                    "server with a higher --max-machines."
                )
            lease.booting += 1
        try:
            yield
        finally:
            with self._changed:
                lease.booting -= 1
                self._changed.notify_all()

    def add(self, lease: Lease, session: Session) -> None:
        with self._changed:
            lease.machines += (session,)
        lease.follow(session)

    def keep(self, session: Session) -> None:
        with self._changed:
            for lease in self._holding(session):
                lease.kept |= {session.id}
                lease.announce()

    def forget(self, session: Session) -> None:
        with self._changed:
            for lease in self._holding(session):
                lease.machines = tuple(each for each in lease.machines if each is not session)
                lease.kept -= {session.id}
                if lease.latest == session.id:
                    lease.latest = lease.machines[-1].id if lease.machines else None
                lease.announce()

    def end(self, lease: Lease, delete: Callable[[Session], None]) -> None:
        """Returns when its machines are gone, those that were booting too."""
        with self._changed:
            self._changed.wait_for(lambda: not lease.has_ended or lease.id not in self._leases)
            lease.has_ended = True
            self._changed.wait_for(lambda: not lease.booting)
        try:
            for session in lease.machines:
                if session.id not in lease.kept:
                    delete(session)
        finally:
            with self._changed:
                self._leases.pop(lease.id, None)
                self._changed.notify_all()
            lease.announce()

    def has(self, lease: Lease) -> bool:
        return lease.id in self._leases

    def _holding(self, session: Session) -> list[Lease]:
        return [lease for lease in self._leases.values() if session in lease.machines]
