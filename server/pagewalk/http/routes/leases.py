"""Leases: a script's machines last as long as a socket stays open."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field

from pagewalk.http import models
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession
from pagewalk.http.routes.sockets import send_on_change
from pagewalk.http.status import status_of
from pagewalk.machine.leases import Lease

router = APIRouter(tags=["leases"])
sockets = APIRouter()


class LeaseStatus(BaseModel):
    lease: str
    machines: list[str] = Field(description="Oldest first")
    latest: str | None = Field(description="The one that was last created or commanded")
    kept: list[str] = Field(description="Those that outlive the lease")


def _status_of(lease: Lease) -> LeaseStatus:
    machines, latest = [session.id for session in lease.machines], lease.latest
    return LeaseStatus(
        lease=lease.id,
        machines=machines,
        latest=latest if latest in machines else None,
        kept=[each for each in machines if each in lease.kept],
    )


@sockets.websocket("/api/lease")
async def hold_lease(socket: WebSocket, pool: ThePool) -> None:
    await socket.accept()
    lease = pool.leases.open()

    def message() -> str | None:
        return _status_of(lease).model_dump_json() if pool.leases.has(lease) else None

    try:
        with suppress(WebSocketDisconnect):
            await send_on_change(socket, lease.listeners, message)
            await socket.close()
    finally:
        # Not on the requests' threads, which the script may have used up.
        await asyncio.to_thread(pool.leases.end, lease, pool.delete)


@router.delete("/api/lease/{id}")
async def end_lease(pool: ThePool, lease_id: Annotated[str, Path(alias="id")]) -> LeaseStatus:
    """Answers when the lease's machines are gone, except those that were kept."""
    lease = pool.leases.find(lease_id)
    await asyncio.to_thread(pool.leases.end, lease, pool.delete)
    return _status_of(lease)


@router.post(f"{MACHINE}/keep")
async def keep_machine(pool: ThePool, session: TheSession) -> models.Status:
    """Lets the machine outlive its lease, if it has one."""
    pool.leases.keep(session)
    return status_of(session)
