"""The server process: its socket, its limits and its way out."""

import errno
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from pagewalk.course.course import Course
from pagewalk.debugger.service import serving_gdb
from pagewalk.errors import InputError
from pagewalk.http.access import Access
from pagewalk.http.app import create_app
from pagewalk.machine.pool import Pool, PoolSettings

OPEN_FILES = 8192
GRACE_SECONDS = 2
PING_SECONDS = 20
# A job keeps the interpreter busy, and a request waits this long for it at every system call.
THREAD_SWITCH_SECONDS = 0.0005


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns off Nagle's algorithm only for sockets that name their protocol.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise InputError(_why_not_listening(error, host, port)) from error
    return listener


def _why_not_listening(error: OSError, host: str, port: int) -> str:
    if error.errno == errno.EADDRINUSE:
        return (
            f"Port {port} is already in use, perhaps by another pagewalk. "
            "Stop that program, or choose another port with --port (0 takes any free one)."
        )
    if error.errno == errno.EACCES:
        return f"Port {port} needs privileges. Choose one above 1023 with --port."
    return f"Cannot listen on {host}: {error.strerror}. Give --host an address of this computer."


@contextmanager
def listen_privately(path: Path) -> Iterator[socket.socket]:
    """On a Unix socket that only this user can open. It replaces one that a crash has left."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            if _is_abandoned(path):
                path.unlink()
            listener.bind(os.fspath(path))
        except OSError as error:
            cause = "it exists" if error.errno == errno.EADDRINUSE else error.strerror or error
            raise InputError(f"Cannot listen on {path}: {cause}. Give another --socket.") from error
        try:
            path.chmod(0o600)  # Nobody can connect before `listen`.
            listener.listen()
            yield listener
        finally:
            path.unlink(missing_ok=True)


def _is_abandoned(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as caller:
        return path.is_socket() and caller.connect_ex(os.fspath(path)) == errno.ECONNREFUSED


class _Server(uvicorn.Server):
    """A request that waits for a long call would outlast the time that it gets to end."""

    def __init__(self, pool: Pool, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._pool = pool

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._pool.interrupt()
        await super().shutdown(sockets)


def run(
    listener: socket.socket,
    settings: PoolSettings,
    access: Access,
    on_ready: Callable[[Pool], None],
    page_address: str = "",
    *,
    gdb_in_the_page: bool = False,
    course: Course | None = None,
) -> None:
    """Serves until a signal comes, then ends every machine."""
    _allow_more_open_files()
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    with (
        closing(Pool(settings)) as pool,
        serving_gdb(pool, page_address, in_the_page=gdb_in_the_page) as gdb,
    ):
        _serve(listener, pool, create_app(pool, access, gdb, course), partial(on_ready, pool))


def _serve(listener: socket.socket, pool: Pool, app: FastAPI, on_ready: Callable[[], None]) -> None:
    # A client on this computer cannot vanish unnoticed, but Ctrl-Z keeps it from answering.
    has_distant_clients = app.state.access.any_address or app.state.access.has_outside_name
    server = _Server(
        pool,
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,  # It would hold the token of every address that has one.
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            ws_max_size=4096,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PING_SECONDS if has_distant_clients else None,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        ),
    )

    def leave(*_: object) -> None:
        server.should_exit = True

    # uvicorn raises its signal again once it is done, which must not skip the caller's clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, leave)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, leave)
    on_ready()
    server.run([listener])


def _allow_more_open_files() -> None:
    """Stopped machines keep their files open, and macOS allows only 256 by default."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:
        wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
