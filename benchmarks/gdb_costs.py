"""What the relay, the past and a halt's picture cost with gdb. Run after `make build`."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from rewind import MMAP, REPEATS, VMAS, median_rewind, seconds

from pagewalk.debugger.attachment import attach
from pagewalk.debugger.layouts import kernel_layout
from pagewalk.debugger.program import find_gdb, gdb_arguments
from pagewalk.guest.assets import KERNEL
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.qemu import find_qemu
from pagewalk.machine.pool import Pool, PoolSettings
from pagewalk.machine.session import Session

LINES = 200
CALLS = 1000
PATIENCE = 60
TIMED_STEPS = f"""
import time
began = time.perf_counter()
for _ in range({LINES}): gdb.execute("next", to_string=True)
print("seconds", time.perf_counter() - began)
"""
# The loop in which a claim looks at one superblock after another has lines enough.
TO_A_LONG_LOOP = ("-ex", "break vms::Superblocks::find_free", "-ex", "continue", "-ex", "delete")
HUGE_MMAP = "mmap(NULL, 1T, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS)"


@contextmanager
def attached(pool: Pool, session: Session, step: int | None = None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "gdb"
        attachment = attach(pool, session, client="terminal", socket_path=socket, step=step)
        with closing(attachment):
            attachment.wait_until_ready(PATIENCE)
            yield socket
        if attachment.session is not session:
            pool.delete(attachment.session)


def seconds_for_a_line(session: Session, *options: str) -> float:
    command = [find_gdb(), "-nx", "-batch", *options, *TO_A_LONG_LOOP]
    command += ["-ex", f"python exec({TIMED_STEPS!r})"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as gdb:
        assert gdb.stdout is not None
        next(line for line in gdb.stdout if line.startswith("Breakpoint 1 at"))
        while session.halt:
            time.sleep(0.01)
        session.call(HUGE_MMAP, 0, hold=False)
        return float(next(line for line in gdb.stdout if "seconds" in line).split()[1]) / LINES


def measure_stepping(pool: Pool, cores: int) -> None:
    """The reference is gdb on QEMU's own socket, with no relay and no helpers."""
    config = MachineConfig(cores=cores)
    with tempfile.TemporaryDirectory() as folder, closing(Pool(PoolSettings())) as without_stubs:
        wrapper, socket = Path(folder) / "qemu", Path(folder) / "gdb"
        stub = f"-chardev socket,id=own,path={socket},server=on,wait=off -gdb chardev:own"
        wrapper.write_text(f'#!/bin/sh\nexec {find_qemu()} "$@" {stub}\n')
        wrapper.chmod(0o700)
        os.environ["PAGEWALK_QEMU"] = str(wrapper)
        session = without_stubs.create(config)
        del os.environ["PAGEWALK_QEMU"]
        direct = seconds_for_a_line(session, str(KERNEL), "-ex", f"target remote {socket}")
    session = pool.create(config)
    with attached(pool, session) as socket:
        relayed = seconds_for_a_line(session, *gdb_arguments(socket))
    print(f"`next` on {cores} cores: {1000 * relayed:.1f} ms, {relayed / direct:.2f} times direct")
    pool.delete(session)


def measure_staying_attached(pool: Pool) -> None:
    def calls(session: Session) -> float:
        return sum(seconds(partial(session.call, MMAP, 0, hold=False)) for _ in range(CALLS))

    alone, watched = pool.create(MachineConfig()), pool.create(MachineConfig())
    with attached(pool, watched) as socket:
        command = [find_gdb(), "-nx", "-batch", *gdb_arguments(socket), "-ex", "continue"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as gdb:
            assert gdb.stdout is not None
            next(line for line in gdb.stdout if b"The machine is idle" in line)
            ratio = calls(watched) / calls(alone)
            gdb.kill()
    print(f"{CALLS:,} calls with gdb attached and running: {ratio:.2f} times as long")


def measure_past(pool: Pool) -> None:
    session = pool.create(MachineConfig())
    for _ in range(10):
        session.call(MMAP, 0, hold=False)
    step = session.machine.recording.trace.end - 1

    def visit() -> None:
        with attached(pool, session, step) as socket:
            command = [find_gdb(), "-nx", "-batch", *gdb_arguments(socket), "-ex", "backtrace"]
            subprocess.run(command, capture_output=True, check=True)

    past = statistics.median(seconds(visit) for _ in range(REPEATS))
    rewind = median_rewind(pool, session, step)
    print(f"a backtrace at step {step}: {past:.2f} s, {past / rewind:.1f} times a rewind")


def measure_picture(pool: Pool, vmas: int) -> None:
    config = MachineConfig()
    session = pool.create(config)
    session.start_workload("fill", vmas // config.cores)
    while session.free_run and session.free_run.summary["running"]:
        time.sleep(0.1)
    session.pause()
    agent = statistics.median(seconds(session.snapshot) for _ in range(REPEATS))
    with attached(pool, session):
        while not session.halt:
            time.sleep(0.01)
        walker = statistics.median(seconds(session.halted_state) for _ in range(REPEATS))
    print(
        f"a halt with {vmas:,} VMAs: {1000 * walker:.0f} ms, {walker / agent:.2f} times a snapshot"
    )


if __name__ == "__main__":
    kernel_layout()
    with closing(Pool(PoolSettings(gdb=True))) as machines:
        measure_stepping(machines, 4)
        measure_stepping(machines, 64)
        measure_staying_attached(machines)
        measure_past(machines)
        measure_picture(machines, 400)
        measure_picture(machines, VMAS)
