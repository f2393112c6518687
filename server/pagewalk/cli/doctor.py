"""`pagewalk doctor`: whether this computer can run pagewalk, and how to mend it if not."""

import os
import platform
import subprocess
import time
from pathlib import Path
from typing import Literal, NamedTuple

import typer

from pagewalk.cli.options import AccelOption, OsvKernelOption, SetOption, configure
from pagewalk.debugger.program import find_gdb
from pagewalk.errors import MachineError, PagewalkError
from pagewalk.guest.assets import ASSETS, KERNEL
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.qemu import find_qemu
from pagewalk.machine.machine import Machine
from pagewalk.osv.boot import Osv
from pagewalk.osv.kernel import HOW_TO_GET, VARIABLE, open_kernel

KVM_DEVICE = Path("/dev/kvm")
ANSWER_SECONDS = 20
STORED = 7
TRIAL = (
    "a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)",
    f"store(a, {STORED})",
    "load(a)",
)


class Finding(NamedTuple):
    """Only what `fails` keeps pagewalk from working."""

    verdict: Literal["ok", "note", "fails"]
    text: str


def doctor(
    set_values: SetOption = None, accel: AccelOption = "tcg", osv_kernel: OsvKernelOption = None
) -> None:
    """Check QEMU, OSv, gdb and acceleration, and say how to mend each."""
    config = configure(set_values)
    findings = [_show("QEMU", _check_qemu()), _show("Build", _check_build())]
    if all(finding.verdict == "ok" for finding in findings):
        findings.append(_show("Boot", _check_boot(config, accel)))
        findings.append(_show("OSv", _check_osv(config, accel, osv_kernel)))
    findings += [_show("gdb", _check_gdb()), _show("Acceleration", _check_acceleration())]
    if any(finding.verdict == "fails" for finding in findings):
        raise typer.Exit(MachineError.exit_status)


def _show(subject: str, finding: Finding) -> Finding:
    colour = {"ok": "green", "note": "yellow", "fails": "red"}[finding.verdict]
    typer.echo(f"{typer.style(finding.verdict.ljust(5), fg=colour)} {subject:<12} {finding.text}")
    return finding


def _first_line(*command: str) -> str | None:
    """What a program prints first, or None if it fails."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=ANSWER_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.partition("\n")[0]


def _check_qemu() -> Finding:
    try:
        qemu = find_qemu()
    except MachineError as error:
        return Finding("fails", error.message)
    version = _first_line(qemu, "--version")
    if not version or "QEMU" not in version:
        return Finding(
            "fails",
            f"{qemu} does not answer as QEMU does. Reinstall it, or set PAGEWALK_QEMU to another.",
        )
    return Finding("ok", f"{version}, at {qemu}")


def _check_build() -> Finding:
    if not KERNEL.is_file():
        return Finding("fails", "The kernel has not been built. Run `make build`.")
    if not (ASSETS / "web" / "index.html").is_file():
        return Finding("fails", "The page has not been built. Run `make build`.")
    return Finding("ok", "The kernel and the page are there.")


def _check_osv(config: MachineConfig, accel: Accel, given: Path | None) -> Finding:
    path = given or os.environ.get(VARIABLE)
    if not path:
        advice = f"{HOW_TO_GET} Set {VARIABLE} to the file."
        return Finding("note", f"Only `exec` and --osv-kernel need it. {advice}")
    try:
        return _check_boot(config, accel, Osv(open_kernel(Path(path))))
    except PagewalkError as error:
        return Finding("fails", str(error))


def _check_boot(config: MachineConfig, accel: Accel, osv: Osv | None = None) -> Finding:
    began = time.monotonic()
    try:
        with Machine(config, accel=accel, record=False, osv=osv) as machine:
            milliseconds = 1000 * (time.monotonic() - began)
            *_, loaded = (machine.run_lines([(0, line)])[0] for line in TRIAL)
    except MachineError as error:
        return Finding("fails", error.message)
    if loaded.value != STORED:
        return Finding(
            "fails",
            f"The kernel stored {STORED} and loaded {loaded.error or loaded.value}. "
            "Undo any change to guest/ and run `make build`, or try another QEMU.",
        )
    where = f" inside {osv.kernel.path}" if osv else ""
    return Finding(
        "ok",
        f"The kernel booted{where} in {milliseconds:.0f} ms, mapped a page and took its fault.",
    )


def _check_gdb() -> Finding:
    try:
        gdb = find_gdb()
    except MachineError as error:
        return Finding("note", f"{error.message} Only debugging the kernel needs it.")
    return Finding("ok", f"{_first_line(gdb, '--version')}, with Python, at {gdb}")


def _check_acceleration() -> Finding:
    """Looks at KVM's device and never opens it."""
    default = "Software emulation is the default, and all that stepping needs."
    if platform.system() != "Linux" or platform.machine() != "x86_64":
        return Finding("ok", f"{default} KVM exists only on x86-64 Linux.")
    if not KVM_DEVICE.exists():
        return Finding(
            "note",
            f"{default} For --accel kvm, there is no {KVM_DEVICE}: turn on virtualization in the "
            "firmware, or pass the device into this container or virtual machine.",
        )
    if not os.access(KVM_DEVICE, os.R_OK | os.W_OK):
        return Finding(
            "note",
            f"{default} For --accel kvm, you may not use {KVM_DEVICE}: "
            "run `sudo usermod -aG kvm $USER` and log in again.",
        )
    return Finding("ok", f"{default} {KVM_DEVICE} is there for --accel kvm, which is untested.")
