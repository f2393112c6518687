"""What a reader must know of the computer that has measured."""

import platform
import re
import subprocess
from functools import cache
from pathlib import Path

from pagewalk.cpus import usable_cpus
from pagewalk.guest.qemu import find_qemu


def _text_of(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def cpu_count() -> int:
    """Those that this process may use, also inside a container."""
    count = usable_cpus()
    quota = re.fullmatch(r"(\d+) (\d+)\s*", _text_of("/sys/fs/cgroup/cpu.max"))
    return min(count, max(1, int(quota[1]) // int(quota[2]))) if quota else count


def available_bytes() -> int | None:
    found = re.search(r"MemAvailable: +(\d+) kB", _text_of("/proc/meminfo"))
    amounts = [int(found[1]) * 1024] if found else []
    if (limit := _text_of("/sys/fs/cgroup/memory.max").strip()).isdigit():
        amounts.append(int(limit))
    return min(amounts, default=None)


@cache
def cpu_name() -> str:
    found = re.search(r"model name\s*: (.+)", _text_of("/proc/cpuinfo"))
    return found[1].strip() if found else platform.processor() or platform.machine()


def qemu_version() -> str:
    said = subprocess.run([find_qemu(), "--version"], capture_output=True, text=True, check=False)
    found = re.search(r"version (\S+)", said.stdout)
    return found[1] if found else "unknown"
