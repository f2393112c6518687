"""`pagewalk exec`: a Linux program inside OSv, with the subsystem as its memory manager."""

import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from pagewalk.cli import options
from pagewalk.cli.output import complain, count
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.qemu import Qemu
from pagewalk.guest.streams import Streams
from pagewalk.machine.machine import Machine
from pagewalk.machine.process import SLICE_SECONDS, Counts, Process
from pagewalk.osv.boot import Osv, build_for
from pagewalk.osv.kernel import HOW_TO_GET, VARIABLE, open_kernel
from pagewalk.osv.launch import plan_launch
from pagewalk.scenario import machine_config

DEFAULTS = {"memory": "1G"}
_STANDARD_INPUT = 0

CommandArgument = Annotated[
    list[str], typer.Argument(metavar="-- PROGRAM [ARG]...", show_default=False)
]
AddOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="Give the program a copy of this file or folder, under the same path. "
        "May be repeated.",
    ),
]
EnvOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Set a variable for it. May be repeated."),
]
KernelOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", envvar=VARIABLE, help="The OSv kernel, an ELF file."),
]
WatchOption = Annotated[
    bool, typer.Option("--watch", help="Open it in the page, paused before its first call.")
]
PortOption = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="For --watch; 0 takes any free one.")
]
NoBrowserOption = Annotated[
    bool, typer.Option("--no-browser", help="For --watch: only print the address.")
]
StatsOption = Annotated[
    bool, typer.Option("--stats", help="Count its calls and faults, on standard error.")
]
StockOption = Annotated[
    bool, typer.Option("--stock", help="Leave it to OSv's own memory manager, to compare.")
]


def exec(
    command: CommandArgument,
    add: AddOption = None,
    env: EnvOption = None,
    watch: WatchOption = False,
    port: PortOption = 0,
    no_browser: NoBrowserOption = False,
    trace: options.TraceOption = None,
    stats: StatsOption = False,
    stock: StockOption = False,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: KernelOption = None,
) -> None:
    """Run a Linux program inside OSv, with its memory calls served by the subsystem.

    The exit status is the program's, unless pagewalk says on standard error what went wrong.
    """
    _refuse_contradictions(watch=watch, trace=trace, stats=stats, stock=stock)
    config = machine_config(DEFAULTS | options.machine_settings(set_values, app))
    if osv_kernel is None:
        raise InputError(f"exec needs OSv: give --osv-kernel FILE, or set {VARIABLE}. {HOW_TO_GET}")
    kernel = open_kernel(osv_kernel)
    launch = plan_launch(kernel, command, added=add or (), environment=env or ())
    for source in (command[0], osv_kernel, *(add or ())):
        options.check_output_path("--trace", trace, str(source))
    osv = Osv(kernel, launch, is_stock=stock)
    if watch:
        from pagewalk.cli.watch import watch_program  # with the web framework, which is slow

        return watch_program(config, accel, osv, port, no_browser=no_browser, sink=pass_on)
    status = _run_stock(config, accel, osv) if stock else _run(config, accel, osv, trace, stats)
    raise typer.Exit(status)


def pass_on(stream: int, data: bytes) -> None:
    """The program's output goes to the stream of ours that has the same number."""
    with open(stream, "wb", closefd=False) as ours:
        ours.write(data)


def _refuse_contradictions(**given: object) -> None:
    chosen = [f"--{name}" for name, value in given.items() if value]
    if len(chosen) > 1 and (given["watch"] or given["stock"]):
        raise InputError(f"{' and '.join(chosen)} do not go together. Give one of them.")


def _run(config: MachineConfig, accel: Accel, osv: Osv, trace: Path | None, stats: bool) -> int:
    with Machine(config, accel=accel, osv=osv, record=trace is not None) as machine:
        process = Process(machine, _STANDARD_INPUT, pass_on)
        counts = _record(process, machine, trace) if trace else process.run_to_end()
        status = _status_of(process.streams)
        violations = machine.check()
    if stats:
        figures = map(count, counts, ("call", "fault", "shootdown"))
        verdict = "are broken" if violations else "hold"
        print(f"pagewalk: {', '.join(figures)}. The invariants {verdict}.", file=sys.stderr)
    if (address := process.streams.fault_address) is not None:
        complain(f"The program ended with a segmentation fault at {address:#x}.")
    if status and (refusals := counts.out_of_memory):
        complain(f"It met ENOMEM {count(refusals, 'time')}. --set memory=SIZE gives it more.")
    for violation in violations:
        complain(f"An invariant is broken: {violation}")
    return status or int(bool(violations))


def _record(process: Process, machine: Machine, trace: Path) -> Counts:
    try:
        return process.record_to_end()
    finally:  # also after Ctrl-C or a failure
        machine.save_trace(trace)
        if dropped := machine.recording.trace.first:
            complain(f"The trace is past its limit, and lacks its first {count(dropped, 'step')}.")


def _run_stock(config: MachineConfig, accel: Accel, osv: Osv) -> int:
    with closing(Qemu(config, accel, build_for(config, osv).image, osv=osv)) as qemu:
        streams = Streams(qemu.ram, _STANDARD_INPUT, pass_on, lambda: None)
        while not streams.ended.wait(SLICE_SECONDS):
            if qemu.has_exited():
                raise MachineError(qemu.cause_of_exit(), kind="exit")
        return _status_of(streams)


def _status_of(streams: Streams) -> int:
    if isinstance(streams.error, BrokenPipeError):
        return 128 + signal.SIGPIPE
    if streams.exit_status is None:
        cause = streams.error.strerror if streams.error else "the machine is gone"
        raise InputError(f"The program's output cannot be written: {cause}.")
    return streams.exit_status
