"""A WebSocket that sends something anew whenever it changes."""

import asyncio
from collections.abc import Callable

from fastapi import WebSocket, WebSocketDisconnect

PAUSE_SECONDS = 1 / 20


async def send_on_change(
    socket: WebSocket, listeners: set[Callable[[], None]], message: Callable[[], str | None]
) -> None:
    """Returns when there is no message, and raises WebSocketDisconnect when the client leaves."""
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()

    def wake() -> None:
        if not changed.is_set():
            loop.call_soon_threadsafe(changed.set)

    leaving = asyncio.create_task(_wait_for_goodbye(socket))
    leaving.add_done_callback(lambda _: changed.set())
    listeners.add(wake)
    try:
        while not leaving.done():
            changed.clear()
            if (text := message()) is None:
                return
            await socket.send_text(text)
            await asyncio.sleep(PAUSE_SECONDS)
            await changed.wait()
        raise WebSocketDisconnect
    finally:
        listeners.discard(wake)
        leaving.cancel()


async def _wait_for_goodbye(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
