"""gdb in the page. docs/gdb.md describes the WebSocket's messages."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from fastapi import APIRouter, Depends, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from pagewalk.debugger.attachment import Attachment, attach
from pagewalk.debugger.console import Console
from pagewalk.debugger.service import GdbService
from pagewalk.debugger.symbols import image_file
from pagewalk.errors import InputError, PagewalkError
from pagewalk.http.access import Access
from pagewalk.http.refusals import STATUS_OF_ERROR
from pagewalk.http.routes.shared import MACHINE, MachineId, ThePool
from pagewalk.language.spelling import printable, quote
from pagewalk.machine.pool import Pool

POLL_SECONDS = 0.2
QUEUED_CLICKS = 64
# A browser takes whatever comes, and its terminal draws no faster than this.
OUTPUT_BYTES_A_SECOND = 2 * 2**20
NOT_THE_OWNER = (
    "A gdb prompt is a shell on the host, so it takes more than the cookie. "
    "Open the address that `pagewalk serve` printed, with its token, in this browser."
)

router = APIRouter(tags=["gdb"])
sockets = APIRouter()

Cells = Annotated[int, Field(ge=1, le=10_000)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Parsed = TypeVar("Parsed")


class GdbAvailability(BaseModel):
    available: bool = Field(description="Whether the page may open gdb")
    reason: str | None = Field(description="Why it may not")
    terminal: bool = Field(description="Whether `pagewalk gdb` can attach to this server")


class Opening(BaseModel):
    step: Count | None = None
    columns: Cells = 80
    rows: Cells = 24


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Resize(Message):
    type: Literal["resize"]
    columns: Cells
    rows: Cells


class Break(Message):
    type: Literal["break"]
    file: str
    line: Annotated[Count, Field(ge=1)]


class Delete(Message):
    type: Literal["delete"]
    number: Count


class Select(Message):
    type: Literal["select"]
    thread: Count
    frame: Count


class Interrupt(Message):
    type: Literal["interrupt"]


class Command(Message):
    type: Literal["command"]
    text: str


ClientMessage = Resize | Break | Delete | Select | Interrupt | Command
MESSAGES: TypeAdapter[ClientMessage] = TypeAdapter(
    Annotated[ClientMessage, Field(discriminator="type")]
)


async def _service(connection: HTTPConnection) -> GdbService:
    service: GdbService = connection.app.state.gdb
    return service


TheService = Annotated[GdbService, Depends(_service)]


@router.get("/api/gdb")
def get_gdb(service: TheService) -> GdbAvailability:
    reason = service.why_not_in_the_page()
    return GdbAvailability(
        available=reason is None, reason=reason, terminal=service.works_in_a_terminal()
    )


@sockets.websocket(f"{MACHINE}/gdb")
async def gdb(socket: WebSocket, machine_id: MachineId, pool: ThePool, service: TheService) -> None:
    # Accepted first, because a browser hides from its page why a handshake failed.
    await socket.accept()
    with suppress(WebSocketDisconnect):
        visit = Visit(socket)
        try:
            farewell, status = await visit.run(service, pool, machine_id), 403
        except PagewalkError as error:
            farewell, status = str(error), STATUS_OF_ERROR.get(type(error), 400)
        except OSError as error:
            farewell, status = f"gdb could not be started: {error.strerror}.", 503
        if farewell:
            refusal = {"refused": False} if visit.attached else {"refused": True, "status": status}
            await visit.send("ended", message=printable(farewell), **refusal)
            await socket.close()


class Visit:
    """One connection: its attachment and its gdb. Each task gives the farewell when it ends."""

    def __init__(self, socket: WebSocket) -> None:
        self.attached = False
        self._socket = socket
        self._clicks: asyncio.Queue[Callable[[], Awaitable[None]]] = asyncio.Queue(QUEUED_CLICKS)

    async def send(self, kind: str, **fields: object) -> None:
        await self._socket.send_json({"type": kind, **fields})

    async def run(self, service: GdbService, pool: Pool, machine_id: str) -> str | None:
        """Why it ended, or None if the client left."""
        access: Access = self._socket.app.state.access
        if not (service.refusal or access.may_open_gdb(self._socket)):
            return NOT_THE_OWNER
        if (reason := await asyncio.to_thread(service.why_not_in_the_page)) or not service.folder:
            return reason
        opening = _parse(Opening.model_validate, dict(self._socket.query_params))
        session, path = pool.find(machine_id), service.folder.new_socket_path()
        attachment = await asyncio.to_thread(
            attach, pool, session, client="page", socket_path=path, step=opening.step
        )
        try:
            await self._prepare(attachment)
            return await self._run_gdb(attachment, path, opening)
        finally:
            await asyncio.to_thread(attachment.close)

    async def _prepare(self, attachment: Attachment) -> None:
        session = attachment.session
        while not await asyncio.to_thread(attachment.wait_until_ready, POLL_SECONDS):
            done, total = job.progress() if (job := session.job) else (0, 1)
            await self.send("preparing", machine=session.id, done=done, total=total)
        await self.send("attached", machine=session.id)
        self.attached = True

    async def _run_gdb(self, attachment: Attachment, path: Path, opening: Opening) -> str | None:
        self._build = attachment.session.machine.build
        image = await asyncio.to_thread(image_file, self._build)
        console = Console(path, image, columns=opening.columns, rows=opening.rows)
        tasks = [
            asyncio.create_task(each)
            for each in (
                self._receive(console),
                _await_end(attachment),
                self._send_output(console),
                self._send_panels(console),
                self._perform_clicks(),
            )
        ]
        listening = asyncio.create_task(console.listen())
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            return next(task for task in tasks if task in done).result()
        finally:
            for task in (*tasks, listening):
                task.cancel()
            await asyncio.gather(*tasks, listening, return_exceptions=True)
            console.hang_up()
            await asyncio.gather(
                asyncio.to_thread(attachment.close), asyncio.to_thread(console.terminal.wait)
            )

    async def _send_output(self, console: Console) -> str:
        while output := await console.terminal.read():
            await self._socket.send_bytes(output)
            await asyncio.sleep(len(output) / OUTPUT_BYTES_A_SECOND)
        status = await asyncio.to_thread(console.terminal.wait)
        if status > 128:
            return f"gdb was killed by signal {status - 128}."
        return f"gdb ended with status {status}." if status else "gdb has ended."

    async def _send_panels(self, console: Console) -> None:
        async for panel in console.panels():
            await self._socket.send_json(panel)

    async def _receive(self, console: Console) -> None:
        while (frame := await self._socket.receive())["type"] != "websocket.disconnect":
            try:
                if frame.get("bytes") is not None:
                    console.press(frame["bytes"])
                else:
                    self._obey(_parse(MESSAGES.validate_json, frame["text"]), console)
            except InputError as error:
                await self.send("refused", message=printable(error.message))

    def _obey(self, message: ClientMessage, console: Console) -> None:
        match message:
            case Resize(columns=columns, rows=rows):
                console.terminal.resize(columns, rows)
            case Interrupt():
                console.interrupt()
            case Break(file=file, line=line):
                if file not in self._build.sources:
                    raise InputError(f"The kernel has no source file {quote(file)}.")
                self._queue(partial(console.command_and_go_on, f"break {file}:{line}"))
            case Delete(number=number):
                self._queue(partial(console.command_and_go_on, f"delete {number}"))
            case Select(thread=thread, frame=frame):
                self._queue(partial(console.select, thread, frame))
            case Command(text=text):
                # gdb would repeat its last command for an empty line, and go on after a backslash.
                if not (text.strip() and text.isascii() and text.isprintable()) or text[-1] == "\\":
                    raise InputError("A command is one whole line of printable ASCII characters.")
                self._queue(partial(console.command, text))

    def _queue(self, click: Callable[[], Awaitable[None]]) -> None:
        if self._clicks.full():
            raise InputError(f"{QUEUED_CLICKS} commands are waiting for gdb. Let it catch up.")
        self._clicks.put_nowait(click)

    async def _perform_clicks(self) -> None:
        while True:
            click = await self._clicks.get()
            try:
                await click()
            except PagewalkError as error:
                while not self._clicks.empty():  # They may count on the one that failed.
                    self._clicks.get_nowait()
                await self.send("refused", message=str(error))


async def _await_end(attachment: Attachment) -> str:
    while not attachment.ended.is_set():
        await asyncio.sleep(POLL_SECONDS)
    await asyncio.sleep(POLL_SECONDS)  # for gdb's last words
    return attachment.farewell or "The machine has ended."


def _parse(validate: Callable[..., Parsed], data: object) -> Parsed:
    try:
        return validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
        subject = quote(str(problem["loc"][-1])) if problem["loc"] else "The message"
        raise InputError(f"{subject} is not valid: {problem['msg'][:200]}.") from None
