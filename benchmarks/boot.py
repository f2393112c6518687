"""How long a machine takes to be ready, beside an empty PVH kernel on the same QEMU."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pagewalk.guest.config import MachineConfig, format_size, parse_size
from pagewalk.guest.guest import Guest
from pagewalk.guest.qemu import Qemu

RUNS = 21
SHAPES = [(1, "32M"), (4, "256M"), (64, "256M"), (4, "64G"), (64, "64G")]


def build_empty_kernel(folder: Path) -> Path:
    zig = [sys.executable, "-m", "ziglang"]
    source = Path(__file__).with_name("empty_kernel.S")
    compiled, kernel = folder / "empty.o", folder / "empty.elf"
    subprocess.run(
        [*zig, "cc", "-target", "x86_64-linux", "-c", source, "-o", compiled], check=True
    )
    subprocess.run([*zig, "ld.lld", "--image-base=0x100000", compiled, "-o", kernel], check=True)
    return kernel


def seconds_to_first_byte(config: MachineConfig, kernel: Path) -> float:
    started = time.perf_counter()
    qemu = Qemu(config, "tcg", kernel.read_bytes())
    try:
        if not qemu.line.recv(1):
            raise SystemExit(qemu.cause_of_exit())
        return time.perf_counter() - started
    finally:
        qemu.close()


def seconds_to_ready(config: MachineConfig) -> float:
    """Ready means that every core is up and the first snapshot has been read."""
    started = time.perf_counter()
    with Guest(config):
        return time.perf_counter() - started


def main() -> None:
    print(f"Medians of {RUNS} alternating runs")
    with tempfile.TemporaryDirectory() as folder:
        kernel = build_empty_kernel(Path(folder))
        for cores, memory in SHAPES:
            config = MachineConfig(cores=cores, memory=parse_size(memory))
            runs = [
                (seconds_to_first_byte(config, kernel), seconds_to_ready(config))
                for _ in range(RUNS)
            ]
            empty, ready = (statistics.median(column) for column in zip(*runs, strict=True))
            print(
                f"{cores:2} cores, {format_size(config.memory):>4}: empty kernel "
                f"{empty * 1000:4.0f} ms, ready {ready * 1000:4.0f} ms, ratio {ready / empty:.2f}"
            )


if __name__ == "__main__":
    main()
