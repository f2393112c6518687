"""`pagewalk gdb`: borrows a machine from a server, and then becomes gdb.

Since the process is gdb itself, the terminal's keys, an editor's signals and the exit status need
no passing on. The machine is given back when the control connection closes, however gdb ends.
"""

import os
import re
import signal
import socket
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, NoReturn

import typer

from pagewalk.builds.build import installed_build
from pagewalk.builds.local import with_whole_paths
from pagewalk.cli.options import (
    AccelOption,
    AppOption,
    OsvKernelOption,
    SetOption,
    inside_osv,
    machine_settings,
)
from pagewalk.cli.output import complain, progress
from pagewalk.cli.servers import Server, ask, connect, running_servers, start_private_server
from pagewalk.debugger.program import (
    Connect,
    find_gdb,
    gdb_arguments,
    gdb_environment,
    in_gdb,
)
from pagewalk.errors import InputError
from pagewalk.guest.assets import KERNEL
from pagewalk.guest.config import Accel
from pagewalk.language.spelling import quote
from pagewalk.scenario import machine_config

MachineArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[MACHINE] [-- GDB ARGUMENTS]",
        show_default=False,
        help="A machine's id, the start of one, or the page's link. Or a scenario or a journal, "
        "which `continue` then runs. Without it: the machine that a page shows, or a new one.",
    ),
]
StepOption = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Stop at this step of the past, in a new machine that replays it."
    ),
]
NoConnectOption = Annotated[
    bool,
    typer.Option(
        "--no-connect",
        help="Leave it to gdb's command `target pagewalk` to connect, as editors expect.",
    ),
]


class Choice(NamedTuple):
    """Without a server it is a private one, and without a machine or a file a new machine."""

    server: Server | None
    machine: str | None = None
    file: str | None = None


def gdb(
    context: typer.Context,
    machine: MachineArgument = None,
    step: StepOption = None,
    no_connect: NoConnectOption = False,
    set_values: SetOption = None,
    app: AppOption = None,
    accel: AccelOption = "tcg",
    osv_kernel: OsvKernelOption = None,
) -> None:
    """Start gdb on a machine, with the kernel's symbols and the `vm` commands.

    --set or --app asks for a new machine. What follows -- goes to gdb:

    pagewalk gdb -- -batch -ex 'vm superblocks'
    """
    settings, arguments = machine_settings(set_values, app), context.obj
    machine_config(settings).build()  # so that the compiler's errors appear here, and whole
    options = {re.sub("^--", "-", each) for each in arguments}
    if options & {"-version", "-help", "-configuration"}:
        _become([find_gdb(), *arguments])  # Editors ask these before they start a session.

    osv = inside_osv(osv_kernel)
    choice = _choose(machine, accel, osv_kernel, wants_new=bool(settings))
    if step is not None and not (choice.machine or choice.file):
        raise InputError("A new machine has no past. Name a machine, or leave out --step.")
    server = choice.server
    connection, child = (connect(server.control), 0) if server else start_private_server(accel, osv)
    with connection:
        program = find_gdb()
        lent = _borrow(connection, choice, with_whole_paths(settings), step)
        _say_which(choice, lent["attached"], was_named=machine is not None)
        connection.set_inheritable(True)
        lease = in_gdb("lease", connection.fileno(), child)
        how: Connect = "later" if no_connect else "quietly" if "-batch" in options else "aloud"
        own = gdb_arguments(Path(lent["socket"]), connect=how, image=Path(lent["image"]))
        _become([program, *own, *lease, *arguments])


def _choose(named: str | None, accel: Accel, osv: Path | None, *, wants_new: bool) -> Choice:
    servers = running_servers()
    if named is not None and not os.path.isfile(named):  # noqa: PTH113 (Path raises if too long)
        if wants_new:
            raise InputError("--set is for a new machine. Leave out either it or the machine.")
        return _find(named, servers)
    servers = [each for each in servers if _has_this_kernel(each) and accel in ("tcg", each.accel)]
    if osv:
        servers = [each for each in servers if each.osv == str(osv.resolve())]
    listed = [(machine, server) for server in servers for machine in server.machines]
    listed.sort(key=lambda pair: (not pair[0].watched, pair[0].idle_seconds))
    server = listed[0][1] if listed else next(iter(servers), None)
    if named is not None:
        return Choice(server, file=str(Path(named).absolute()))
    return Choice(server, listed[0][0].id if listed and not wants_new else None)


def _find(named: str, servers: list[Server]) -> Choice:
    in_link = re.search(r"(?:[#&?]machine=|/api/machines/)(\w+)", named)
    start = (in_link[1] if in_link else named).strip().rstrip("…").lower()
    if not re.fullmatch("[0-9a-f]+", start):
        raise InputError(
            f"{quote(named)} is not a machine's id, a link to a machine, or a file. "
            "Arguments for gdb go after `--`."
        )
    everything = [(server, machine.id) for server in servers for machine in server.machines]
    found = [(server, machine) for server, machine in everything if machine.startswith(start)]
    if len(found) > 1:
        raise InputError(f"{quote(start)} could be {_some(found)}. Give more of the id.")
    if not found:
        others = f"There are {_some(everything)}." if everything else "No server has any."
        raise InputError(
            f"There is no machine {quote(start)}. {others} "
            "A server of another user or computer, or one with --no-gdb, cannot be reached."
        )
    server, machine = found[0]
    if not _has_this_kernel(server):
        raise InputError(
            f"Machine {machine} runs another kernel, {server.kernel}. "
            "Use the `pagewalk` that started its server."
        )
    return Choice(server, machine)


def _some(machines: list[tuple[Server, str]]) -> str:
    shown = [machine for _, machine in machines[:4]]
    return ", ".join(shown) + (" and more" if len(machines) > len(shown) else "")


def _has_this_kernel(server: Server) -> bool:
    return server.kernel == KERNEL or server.build == installed_build().id


def _borrow(
    connection: socket.socket, choice: Choice, settings: dict[str, object], step: int | None
) -> dict[str, Any]:
    connection.settimeout(None)
    replies = ask(
        connection, "attach", machine=choice.machine, file=choice.file, settings=settings, step=step
    )
    reply = next(replies)
    if "progress" in reply:
        with progress("Replaying", 100) as show:
            while "progress" in reply:
                done, total = reply["progress"]
                show(100 * done // max(total, 1))
                reply = next(replies)
    return reply


def _say_which(choice: Choice, attached: str, *, was_named: bool) -> None:
    if choice.server is None:
        complain("Found no server for this kernel, so gdb has a machine of its own.")
        return
    if not (was_named and attached == choice.machine):
        kind = "Machine" if attached == choice.machine else "A new machine,"
        complain(f"{kind} {attached}: {choice.server.page}#v=1&machine={attached}")


def _become(command: Sequence[str]) -> NoReturn:
    sys.stderr.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(command[0], list(command), gdb_environment())
