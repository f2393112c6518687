"""The WebSocket that sends a machine's status whenever it changes."""

from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from pagewalk.http.routes.shared import MACHINE, MachineId, ThePool
from pagewalk.http.routes.sockets import send_on_change
from pagewalk.http.status import status_of
from pagewalk.machine.refusals import NotFoundError

NO_SUCH_MACHINE = 4404

router = APIRouter()


@router.websocket(f"{MACHINE}/events")
async def events(socket: WebSocket, machine_id: MachineId, pool: ThePool) -> None:
    # Accepted first, because a browser hides from its page why a handshake failed.
    await socket.accept()
    with suppress(WebSocketDisconnect):
        with suppress(NotFoundError):
            session = pool.find(machine_id)
            await send_on_change(
                socket,
                session.listeners,
                lambda: None if session.closed else status_of(session).model_dump_json(),
            )
        await socket.close(NO_SUCH_MACHINE, "There is no such machine. Start a new one.")
