"""One machine of a server: its routes, its jobs and its lifetime."""

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pagewalk.client.errors import ServerError
from pagewalk.client.server import Server
from pagewalk.client.transport import IN_THE_PAGE
from pagewalk.errors import MachineError, PagewalkError

Status = dict[str, Any]

# The machines that this process has yet to delete, and whether the script still refers to each.
_owned: dict[tuple[Server, str], "weakref.ref[Remote]"] = {}


class Remote:
    def __init__(self, server: Server, status: Status, *, is_owned: bool) -> None:
        self.server = server
        self.id: str = status["id"]
        self.config: dict[str, Any] = status["config"]
        self.path = f"api/machines/{self.id}"
        self.is_closed = False
        self._has_told_of_gdb = False
        if is_owned:
            _owned[server, self.id] = weakref.ref(self)

    def get(self, route: str = "", **query: object) -> Any:
        return self.ask(lambda: self.server.request("GET", self.path + route, **query))

    def post(self, route: str, **body: object) -> Any:
        return self.ask(lambda: self.server.request("POST", self.path + route, body))

    def download(self, route: str, **query: object) -> bytes:
        return bytes(self.ask(lambda: self.server._send("GET", self.path + route, None, query)))

    def window(
        self, route: str, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, Any]]:
        """The numbered items of a route that gives a few thousand at a time."""
        while end is None or start < end:
            reply = self.get(route, start=start, count=None if end is None else end - start)
            start = reply.pop("start")
            (items,) = reply.values()
            if not items:
                return
            yield from enumerate(items[: None if end is None else max(0, end - start)], start)
            start += len(items)

    def ask(self, request: Callable[[], Any]) -> Any:
        """Waits while gdb holds the machine, and tells a lost machine from a busy one."""
        if self.is_closed:
            raise MachineError("This machine was closed. Start a new one.", kind="closed")
        while True:
            try:
                return request()
            except ServerError as error:
                if error.status != 409:
                    raise
                status = self.get()
                if status["failure"]:
                    raise _failure_in(status) from None
                if not (status["gdb"] and "gdb" in str(error)):
                    raise
            self.wait_for_gdb()

    def wait_for_gdb(self) -> Status:
        while True:
            status: Status = self.get("/wait")
            if status["activity"] != "halted":
                return status
            self._tell_of_gdb()

    def settle(self, status: Status) -> Status:
        """Waits for the machine's job to end, and for gdb to let go."""
        with self.cancelling():
            while status["job"] or status["activity"] == "halted":
                status = self.wait_for_gdb()
        if status["failure"]:
            raise _failure_in(status)
        return status

    def tell(self, status: Status) -> None:
        """Passes on why a job stopped early, or what it left out."""
        if status["notice"]:
            print(status["notice"], file=sys.stderr)

    @contextmanager
    def cancelling(self, route: str = "/cancel", method: str = "POST") -> Iterator[None]:
        """An interrupt ends the machine's work too, so that it takes calls again."""
        try:
            yield
        except KeyboardInterrupt:
            with suppress(PagewalkError):
                self.server.request(method, self.path + route)
            raise

    def keep(self) -> None:
        self.post("/keep")
        _owned.pop((self.server, self.id), None)

    def close(self) -> None:
        if (self.server, self.id) in _owned:
            self.is_closed = True
            _delete(self.server, self.id)

    def _tell_of_gdb(self) -> None:
        if not self._has_told_of_gdb:
            print(f"gdb holds machine {self.id}. The script waits for it.", file=sys.stderr)
        self._has_told_of_gdb = True


def create(server: Server, request: Callable[[], Status]) -> tuple[Remote, Status]:
    """Makes a request that starts a machine. If it is interrupted, that machine is deleted."""
    for key, reference in _owned.copy().items():
        if reference() is None:
            _delete(*key)
    if IN_THE_PAGE:  # It has no threads and no interrupts, and its lease cleans up.
        status = request()
        return Remote(server, status, is_owned=True), status
    from concurrent.futures import Future

    created: Future[tuple[Remote, Status]] = Future()

    def boot() -> None:
        try:
            status = request()
            created.set_result((Remote(server, status, is_owned=True), status))
        except BaseException as error:
            created.set_exception(error)

    def discard(_: object) -> None:
        if not created.exception():
            created.result()[0].close()

    try:
        threading.Thread(target=boot, name="pagewalk boot").start()
        return created.result()
    except KeyboardInterrupt:
        created.add_done_callback(discard)
        raise


def _failure_in(status: Status) -> MachineError:
    failure = status["failure"]
    return MachineError(
        failure["message"], kind=failure["kind"], file=failure["file"], line=failure["line"]
    )


def _delete(server: Server, machine_id: str) -> None:
    with suppress(ServerError):  # It is gone already, or its server is.
        server.request("DELETE", f"api/machines/{machine_id}")
    _owned.pop((server, machine_id), None)


def forget_all() -> None:
    """For when the machines are another's to delete: a lease's, or the parent process's."""
    _owned.clear()


@atexit.register
def _delete_all() -> None:
    for key in _owned.copy():
        _delete(*key)


if not IN_THE_PAGE:
    os.register_at_fork(after_in_child=forget_all)
