"""The options that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from pagewalk.builds.local import take_in
from pagewalk.errors import InputError
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.language.files import STANDARD_INPUT
from pagewalk.language.spelling import quote
from pagewalk.machine.journal.file import looks_like_journal
from pagewalk.osv.boot import Osv
from pagewalk.osv.kernel import open_kernel
from pagewalk.scenario import is_scenario_or_log, machine_config, names_in_list
from pagewalk.scenario.schema import LISTS

SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Set a key of the machine: cores, memory, seed, design, tunings, fit, "
        "superblock_size, bugs, app, kernel, disk, resident_limit, eviction, heap or heap_size. "
        "May be repeated.",
    ),
]
AppOption = Annotated[
    str | None,
    typer.Option(
        "--app", metavar="FILE", help="Compile this C or C++ file, and link it into the kernel."
    ),
]
AccelOption = Annotated[
    Accel,
    typer.Option(
        "--accel",
        help="tcg is software emulation, with the same results on every host. kvm is untested.",
    ),
]
OsvKernelOption = Annotated[
    Path | None,
    typer.Option("--osv-kernel", metavar="FILE", help="Run inside this OSv kernel, an ELF file."),
]
LinuxKernelOption = Annotated[
    Path | None,
    typer.Option(
        "--linux-kernel", metavar="FILE", help="Run the benchmarks on this Linux too, a vmlinuz."
    ),
]
StudentOption = Annotated[
    str, typer.Option("--student", metavar="ID", help="Draw `params` as for this student.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
TraceOption = Annotated[
    Path | None,
    typer.Option("--trace", metavar="OUT", help="Record every step, and save the trace there."),
]


def inside_osv(kernel: Path | None) -> Osv | None:
    return Osv(open_kernel(kernel)) if kernel else None


def machine_settings(set_values: Iterable[str] | None, app: str | None = None) -> dict[str, object]:
    """The checked values of `--set`. Of two for one key, the later holds."""
    settings: dict[str, object] = {}
    for pair in set_values or ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        key = key.removeprefix("machine.")
        try:
            if not equals:
                raise InputError("Write KEY=VALUE, such as cores=2.")
            settings[key] = names_in_list(value) if key in LISTS else take_in(key, value, Path())
            machine_config({key: settings[key]})
        except InputError as error:
            raise InputError(f"--set {quote(pair)}: {error.message}") from None
    if app is not None:
        settings["app"] = take_in("app", app, Path())
        machine_config({"app": settings["app"]})
    return settings


def configure(set_values: Iterable[str] | None, app: str | None = None) -> MachineConfig:
    return machine_config(machine_settings(set_values, app))


def folder_of(file: str) -> Path:
    """Where the files lie that a scenario names."""
    return Path() if file == STANDARD_INPUT else Path(file).parent


def check_output_path(option: str, path: Path | None, source: str) -> None:
    """Refuses before a long run what would fail after it, or would overwrite a user's work."""
    if path is None:
        return
    try:
        if str(path) == STANDARD_INPUT:
            problem = "cannot be standard output, which has the results"
        elif path.is_dir():
            problem = "is a folder"
        elif not path.parent.is_dir():
            problem = "is in a folder that does not exist"
        elif path.exists() and Path(source).exists() and path.samefile(source):
            problem = "would overwrite the input"
        elif path.is_file() and is_scenario_or_log(_head(path)):
            problem = "would overwrite a scenario or a log"  # as `run --trace *.yaml` would
        elif option != "--journal" and path.is_file() and looks_like_journal(_head(path)):
            problem = "would overwrite a journal"
        elif not os.access(path if path.exists() else path.parent, os.W_OK):
            problem = "may not be written"
        else:
            return
    except OSError as error:
        problem = f"cannot be used ({error.strerror})"
    raise InputError(f"{option} {path} {problem}. Give another file.")


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8192)
