"""The server's end of the control socket, through which `pagewalk gdb` borrows a machine.

A connection carries one request and its replies, each a line of JSON. Whoever can reach the socket
is the server's own user, so there is no token. cli/servers.py is the other end.
"""

import json
import socket
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from pagewalk.builds.build import installed_build
from pagewalk.builds.local import take_in_all
from pagewalk.debugger.attachment import attach
from pagewalk.debugger.opening import open_file
from pagewalk.debugger.runtime import CONTROL, CONTROL_VERSION, RuntimeFolder
from pagewalk.debugger.symbols import image_file
from pagewalk.errors import InputError, PagewalkError
from pagewalk.guest.assets import KERNEL
from pagewalk.machine.pool import Pool
from pagewalk.machine.session import Session
from pagewalk.scenario import machine_config

REQUEST_LIMIT = 64 * 1024
PROGRESS_SECONDS = 0.2


class ControlServer:
    def __init__(self, pool: Pool, folder: RuntimeFolder, page_address: str) -> None:
        self._pool, self._folder, self._page_address = pool, folder, page_address
        self._closed = False
        self._listener = socket.socket(socket.AF_UNIX)
        try:
            self._listener.bind(str(folder.path / CONTROL))
            self._listener.listen()
        except OSError as error:
            self._listener.close()
            raise InputError(f"{folder.path} cannot hold a socket: {error.strerror}.") from error
        threading.Thread(target=self._accept, name="gdb control", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        while not self._closed:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # It is closed, or out of descriptors for now.
                time.sleep(PROGRESS_SECONDS)
            else:
                threading.Thread(target=self._answer, args=(connection,), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        with connection:
            Conversation(connection, self._pool, self._folder, self._page_address).run()


def refuse(connection: socket.socket, error: PagewalkError) -> None:
    # Status 1 is for a check that failed, which a busy or missing machine is not.
    reply = {"error": str(error), "exit_status": max(error.exit_status, InputError.exit_status)}
    with suppress(OSError):
        connection.sendall(json.dumps(reply).encode() + b"\n")


class Conversation:
    def __init__(
        self, connection: socket.socket, pool: Pool, folder: RuntimeFolder, page_address: str | None
    ) -> None:
        self._connection = connection
        self._pool, self._folder, self._page_address = pool, folder, page_address

    def run(self) -> None:
        """Returns when the client has gone."""
        with suppress(OSError, ValueError):
            with self._connection.makefile("rb") as lines:
                request = json.loads(lines.readline(REQUEST_LIMIT))
            try:
                self._serve(request)
            except PagewalkError as error:
                refuse(self._connection, error)

    def _serve(self, request: Any) -> None:
        if not isinstance(request, dict) or request.get("version") != CONTROL_VERSION:
            raise InputError("The server is of another version of pagewalk. Restart it.")
        if request["verb"] == "describe":
            self._describe()
        else:
            self._lend(request["machine"], request["file"], request["settings"], request["step"])

    def _send(self, **reply: Any) -> None:
        self._connection.sendall(json.dumps(reply).encode() + b"\n")

    def _describe(self) -> None:
        now = time.monotonic()
        machines = [
            {
                "id": session.id,
                "watched": bool(session.listeners),
                "idle_seconds": now - session.slot.last_used,
            }
            for session in self._pool.sessions()
        ]
        osv = self._pool.settings.osv
        self._send(
            osv=str(osv.kernel.path.resolve()) if osv else None,
            page=self._page_address,
            accel=self._pool.settings.accel,
            kernel=str(KERNEL),
            build=installed_build().id,
            machines=machines,
        )

    def _lend(
        self, machine: str | None, file: str | None, settings: dict[str, object], step: int | None
    ) -> None:
        settings = take_in_all(settings)  # whoever reaches this socket can open gdb anyway
        if file:
            session = open_file(self._pool, Path(file), settings)
            try:
                self._await_job(session)
                self._hold(session, step or 0)
            finally:
                self._pool.delete(session)
        elif machine:
            self._hold(self._pool.find(machine), step)
        else:
            defaults = self._pool.settings.defaults.model_dump(mode="json")
            self._hold(self._pool.create(machine_config(defaults | settings)), step)

    def _hold(self, session: Session, step: int | None) -> None:
        path = self._folder.new_socket_path()
        attachment = attach(self._pool, session, client="terminal", socket_path=path, step=step)
        with closing(attachment):
            while not attachment.wait_until_ready(PROGRESS_SECONDS):
                self._send_progress(attachment.session)
            image = str(image_file(session.machine.build))
            self._send(attached=attachment.session.id, socket=str(path), image=image)
            while self._connection.recv(REQUEST_LIMIT):
                pass

    def _await_job(self, session: Session) -> None:
        while (job := session.job) and not job.ended.wait(PROGRESS_SECONDS):
            self._send_progress(session)

    def _send_progress(self, session: Session) -> None:
        """It also finds out that the client has gone."""
        job = session.job
        self._send(progress=job.progress() if job else (0, 1))
