"""`pagewalk replay`: an strace log, on a fresh machine."""

import json
import os
from contextlib import ExitStack
from typing import Annotated, Any

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import count, progress, say
from pagewalk.language.files import place
from pagewalk.machine.machine import Machine
from pagewalk.scenario.settings import machine_config
from pagewalk.strace import Replay
from pagewalk.strace.log import Log
from pagewalk.strace.translator import Skip

CoresOption = Annotated[
    int | None,
    typer.Option(metavar="N", show_default="4", help="Threads go to this many cores in turn."),
]
TouchOption = Annotated[
    bool,
    typer.Option(
        "--touch", help="Store to each writable mapping's pages, as far as memory allows."
    ),
]


def replay(
    log: Annotated[str, typer.Argument(metavar="LOG", help="The log; - is standard input.")],
    cores: CoresOption = None,
    touch: TouchOption = False,
    as_json: options.JsonOption = False,
    trace: options.TraceOption = None,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Replay the memory calls of an strace log, such as one from: strace -f -o LOG PROGRAM."""
    settings = options.machine_settings(set_values, app)
    config = machine_config(settings if cores is None else settings | {"cores": cores})
    options.check_output_path("--trace", trace, log)
    osv = options.inside_osv(osv_kernel)
    with ExitStack() as stack:
        stream = stack.enter_context(open_input(log))
        checked = Log(stream, log)
        machine = stack.enter_context(
            Machine(config, accel=accel, osv=osv, record=trace is not None)
        )
        calls = Replay(checked, log, machine, cores=config.cores, touch=touch)
        try:
            with progress(log, os.fstat(stream.fileno()).st_size or None) as show:
                for _ in calls:
                    show(calls.bytes_read)
            summary = calls.summary() | {"violations": machine.check()}
            held = not summary["mismatched"] and not summary["violations"]
            if as_json:
                print(json.dumps({"version": 1} | summary))
            else:
                _print(log, summary, held=held)
        finally:
            if trace:
                machine.save_trace(trace)
    raise typer.Exit(0 if held else 1)


def _print(log: str, summary: dict[str, Any], *, held: bool) -> None:
    calls, threads = count(summary["calls"], "memory call"), count(summary["threads"], "thread")
    heading = f"{place(log)}: {calls} by {threads}"
    say(heading, label="ok" if held else "FAIL", colour="green" if held else "red")
    _row("replayed", summary["replayed"], f"{summary['split']:,} split" if summary["split"] else "")
    _row("skipped", summary["skipped"])
    for reason, number in summary["skipped_by_reason"].items():
        _row("", number, Skip[reason].value)
    _row("mismatched", summary["mismatched"])
    _row("mapped bytes", summary["mapped_bytes"], f"{summary['mapped_bytes'] / 2**20:,.1f} MiB")
    if summary["touched_bytes"]:
        _row("touched bytes", summary["touched_bytes"])
    for mismatch in summary["mismatches"]:
        say(f"{place(log, mismatch['line'])}: succeeded on Linux, but {mismatch['message']}")
    for violation in summary["violations"]:
        say(f"An invariant is broken: {violation}")
    for note in summary["notes"]:
        say(note)


def _row(name: str, number: int, remark: str = "") -> None:
    say(f"  {name:<14}{number:>15,}  {remark}".rstrip())
