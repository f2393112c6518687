"""The WebSocket that sends a machine's status whenever it changes."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from pagewalk.http.routes.shared import MACHINE, MachineId, ThePool
from pagewalk.http.status import status_of
from pagewalk.machine.refusals import NotFoundError
from pagewalk.machine.session import Session

PAUSE_SECONDS = 1 / 20
NO_SUCH_MACHINE = 4404

router = APIRouter()


@router.websocket(f"{MACHINE}/events")
async def events(socket: WebSocket, machine_id: MachineId, pool: ThePool) -> None:
    # Accepted first, because a browser hides from its page why a handshake failed.
    await socket.accept()
    with suppress(WebSocketDisconnect):
        try:
            await _follow(socket, pool.find(machine_id))
        except NotFoundError:
            await socket.close(NO_SUCH_MACHINE, "There is no such machine. Start a new one.")


async def _follow(socket: WebSocket, session: Session) -> None:
    """Returns when the client leaves, and raises NotFoundError when the machine is deleted."""
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()

    def wake() -> None:
        if not changed.is_set():
            loop.call_soon_threadsafe(changed.set)

    leaving = asyncio.create_task(_wait_for_goodbye(socket))
    leaving.add_done_callback(lambda _: changed.set())
    session.listeners.add(wake)
    try:
        while not leaving.done():
            if session.closed:
                raise NotFoundError
            changed.clear()
            await socket.send_text(status_of(session).model_dump_json())
            await asyncio.sleep(PAUSE_SECONDS)
            await changed.wait()
    finally:
        session.listeners.discard(wake)
        leaving.cancel()


async def _wait_for_goodbye(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
