"""What several routes need: the pool, the machine in the path, and new machines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Path
from starlette.requests import HTTPConnection

from pagewalk.errors import MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.machine.origins import Origin
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import Program
from pagewalk.machine.session import Session

MACHINE = "/api/machines/{id}"
LEASE_HEADER = "Pagewalk-Lease"


# Dependencies are async only so that FastAPI does not hand each of them to a thread.
async def _pool(connection: HTTPConnection) -> Pool:
    pool: Pool = connection.app.state.pool
    lease = connection.headers.get(LEASE_HEADER)
    return pool.for_lease(lease) if lease else pool


ThePool = Annotated[Pool, Depends(_pool)]
MachineId = Annotated[str, Path(alias="id")]


async def _session(machine_id: MachineId, pool: ThePool, connection: HTTPConnection) -> Session:
    session = pool.find(machine_id)
    if pool.lease and connection.scope.get("method") == "POST":
        pool.lease.follow(session)
    return session


TheSession = Annotated[Session, Depends(_session)]


@contextmanager
def booting() -> Iterator[None]:
    """A machine that cannot start is the server's trouble, not a conflict with another machine."""
    try:
        yield
    except MachineError as error:
        raise HTTPException(503, error.message) from error


def start_machine(
    pool: Pool,
    wishes: MachineConfig | None,
    origin: Origin | None = None,
    program: Callable[[Machine], Program] | None = None,
) -> Session:
    """The server's defaults stand in for every key that `wishes` does not give."""
    given = {key: getattr(wishes, key) for key in wishes.model_fields_set} if wishes else {}
    with booting():
        return pool.create(pool.settings.defaults.model_copy(update=given), program, origin)
