"""What `make build` leaves in the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_IN_A_WHEEL = _PACKAGE / "examples"

ASSETS = _PACKAGE / "assets"
EXAMPLES = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _PACKAGE.parents[1] / "scenarios"

KERNEL = ASSETS / "kernel.elf"
KERNEL_IN_OSV = ASSETS / "osv.elf"
KERNEL_FOR_PROGRAMS = ASSETS / "osv-program.elf"
KERNEL_FOR_BENCHMARKS = ASSETS / "bench.elf"
LINUX_INIT = ASSETS / "linux-init"
OSV_LIBRARY = ASSETS / "osv-library.so"
OSV_PRELUDE = ASSETS / "osv-prelude.so"
OSV_LAUNCHER = ASSETS / "osv-launcher.so"
