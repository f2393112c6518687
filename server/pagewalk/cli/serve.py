"""`pagewalk serve`: the page and the API."""

import ipaddress
import logging
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple
from urllib.parse import quote

import typer

from pagewalk.bench.linux_kernel import open_linux
from pagewalk.cli.options import (
    AccelOption,
    AppOption,
    LinuxKernelOption,
    OsvKernelOption,
    SetOption,
    configure,
    inside_osv,
)
from pagewalk.cli.output import show_warnings
from pagewalk.errors import InputError
from pagewalk.guest.qemu import find_qemu
from pagewalk.osv.boot import build_for
from pagewalk.wire.schema import APPS

if TYPE_CHECKING:
    from pagewalk.machine.pool import Pool, PoolSettings

TOKEN_VARIABLE = "PAGEWALK_TOKEN"

PortOption = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")
]
TokenOption = Annotated[
    str | None,
    typer.Option(
        metavar="T",
        envvar=TOKEN_VARIABLE,
        show_default="a random one",
        help="The secret that gives full use of the server. Other users of this computer can read "
        "command lines, so prefer the variable there.",
    ),
]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Only print the address.")]
HostOption = Annotated[
    str,
    typer.Option(
        metavar="ADDRESS",
        help="The address to listen on. Beyond loopback, anyone on the network can connect, and "
        "the token travels unencrypted.",
    ),
]
AllowHostOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Also answer to this name, such as a proxy's, with any :PORT. Others are refused, so "
        "that a web site cannot reach the server by pointing its own name at this computer.",
    ),
]
SocketOption = Annotated[
    Path | None,
    typer.Option(
        metavar="PATH",
        help="Listen on this Unix socket, for a proxy, in place of a port. Only you can open it. "
        "The proxy must check the Host, and the token is still needed.",
    ),
]
PageUrlOption = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Where a proxy offers the page, for the links in messages."),
]
MaxMachinesOption = Annotated[
    int,
    typer.Option(
        min=1,
        metavar="N",
        help="How many machines run at once. The one idle longest is stopped to make room, and "
        "comes back when it is used.",
    ),
]
IdleOption = Annotated[
    float,
    typer.Option(min=0, metavar="S", help="Stop a machine that has been idle for this long."),
]
NoGdbOption = Annotated[
    bool,
    typer.Option(
        "--no-gdb",
        help="Offer no gdb, in the page or in a terminal. A gdb prompt is a shell on this "
        "computer, so without this option the token is worth as much as your login.",
    ),
]
BrowserGdbOption = Annotated[
    bool,
    typer.Option(
        "--browser-gdb",
        help="Offer gdb in the page although --host, --allow-host or --socket lets others in. "
        "Whoever has the token, or overhears it on the network, then has a shell as you.",
    ),
]
ScenariosOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--scenarios",
        metavar="DIR",
        envvar="PAGEWALK_SCENARIOS",
        help="Offer the lessons in this folder on the course page. May be repeated.",
    ),
]
StudentOption = Annotated[
    str | None,
    typer.Option(
        metavar="ID",
        envvar="JUPYTERHUB_USER",
        help="The id that draws each lesson's numbers. Without it, the page asks.",
    ),
]


class Serving(NamedTuple):
    port: int
    token: str | None = None
    no_browser: bool = False
    host: str = "127.0.0.1"
    allowed_hosts: Sequence[str] = ()
    browser_gdb: bool = False
    lesson_folders: Sequence[Path] = ()
    student: str | None = None
    socket: Path | None = None
    page_url: str | None = None


def serve(
    port: PortOption = 8421,
    token: TokenOption = None,
    no_browser: NoBrowserOption = False,
    host: HostOption = "127.0.0.1",
    allow_host: AllowHostOption = None,
    socket: SocketOption = None,
    page_url: PageUrlOption = None,
    no_gdb: NoGdbOption = False,
    browser_gdb: BrowserGdbOption = False,
    max_machines: MaxMachinesOption = 8,
    idle_seconds: IdleOption = 600,
    scenarios: ScenariosOption = None,
    student: StudentOption = None,
    set_values: SetOption = None,
    app: AppOption = None,
    accel: AccelOption = "tcg",
    osv_kernel: OsvKernelOption = None,
    linux_kernel: LinuxKernelOption = None,
) -> None:
    """Serve the page and the API. --set gives the defaults of new machines."""
    from pagewalk.machine.pool import PoolSettings

    if no_gdb and browser_gdb:
        raise InputError("--no-gdb and --browser-gdb contradict each other. Give one of them.")
    settings = PoolSettings(
        configure(set_values, app),
        accel,
        max_machines,
        idle_seconds,
        gdb=not no_gdb,
        osv=inside_osv(osv_kernel),
        linux=open_linux(linux_kernel) if linux_kernel else None,
    )
    if settings.defaults.kernel or settings.defaults.app not in APPS:
        build = build_for(settings.defaults, settings.osv)  # which keeps its files while we serve
        show_warnings(build)
    serving = Serving(port, token, no_browser, host, allow_host or (), browser_gdb)
    serving = serving._replace(socket=socket, page_url=page_url)
    run_server(settings, serving._replace(lesson_folders=scenarios or (), student=student))


def run_server(
    settings: "PoolSettings",
    serving: Serving,
    first_machine: Callable[["Pool"], str] | None = None,
) -> None:
    """`first_machine` gives the id of one to open. Its program then has standard output."""
    # Imported here, so that the other commands start without the web framework.
    from pagewalk.course.course import Course
    from pagewalk.http import server
    from pagewalk.http.access import Access

    secret = _choose_token(serving.token)
    course = Course(serving.lesson_folders, serving.student)
    find_qemu()
    logging.basicConfig(format="%(message)s")
    tell = partial(print, file=sys.stderr if first_machine else sys.stdout, flush=True)
    path = serving.socket
    listening = server.listen_privately(path) if path else server.listen(serving.host, serving.port)
    with listening as listener:
        address, port = ("127.0.0.1", 0) if path else listener.getsockname()[:2]
        beyond_loopback = not ipaddress.ip_address(address).is_loopback
        hosts = frozenset(_host_name(name) for name in [serving.host, *serving.allowed_hosts])
        access = Access(secret, hosts, any_address=beyond_loopback, any_name=bool(path))
        page = serving.page_url or ("/" if path else _page_address(address, port))
        gdb_in_the_page = serving.browser_gdb or not (beyond_loopback or access.has_outside_name)

        def announce(pool: "Pool") -> None:
            if path:  # Its output may go to a log, which must not hold a token that was given.
                made_up = "" if serving.token else f" Its token is {secret}"
                tell(f"pagewalk listens on {path}.{made_up}")
                return
            place = f"#v=1&machine={first_machine(pool)}" if first_machine else ""
            tell(f"pagewalk is at {page}?token={quote(secret, safe='')}{place}")
            if beyond_loopback:
                tell(f"It listens on {address}, where only the token keeps others out.")
            if settings.gdb and not gdb_in_the_page:
                tell("gdb in the page is off, as it is a shell. --browser-gdb turns it on.")
            if first_machine:
                tell("The program is paused until you run it there. Type its input here.")
            tell("Press Ctrl-C to stop it.")
            if not serving.no_browser:
                _open_in_browser(f"{page}?ticket={access.issue_ticket()}{place}")

        server.run(
            listener,
            settings,
            access,
            announce,
            page,
            gdb_in_the_page=gdb_in_the_page,
            course=course,
        )


def _choose_token(given: str | None) -> str:
    os.environ.pop(TOKEN_VARIABLE, None)  # QEMU and the browser have no use for it.
    if given is None:
        return secrets.token_hex(24)
    if not (given and given.isascii() and given.isprintable() and " " not in given):
        raise InputError(
            "A token is one or more ASCII characters, with no spaces. "
            "Give another, or none to get a random one."
        )
    return given


def _host_name(given: str) -> str:
    """Takes a whole address too, as copied from a browser."""
    return given.lower().rpartition("://")[2].partition("/")[0]


def _page_address(address: str, port: int) -> str:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{reachable}]:{port}/" if ":" in reachable else f"http://{reachable}:{port}/"


def _open_in_browser(address: str) -> None:
    # With no display, Python would start a text browser on top of this terminal.
    has_browser = sys.platform != "linux" or any(
        os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    )
    if has_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
