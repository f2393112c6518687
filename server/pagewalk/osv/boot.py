"""How a machine inside OSv starts: its RAM, its disk and its command line."""

import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from pagewalk.builds.build import Build
from pagewalk.errors import InputError, MachineError
from pagewalk.guest import assets
from pagewalk.guest.config import MIB, MachineConfig
from pagewalk.osv.kernel import OsvKernel
from pagewalk.osv.launch import Launch
from pagewalk.osv.rofs import Content, write_disk

MAX_CORES = 63  # OSv has at most 64 CPUs, and the agent needs one
BOOT_SECONDS = 60

_ADDRESS_SIZE = 8
_LIBRARY = "/pagewalk/library.so"
_LAUNCHER = "/pagewalk/launcher.so"
_MOUNTS = {"/dev": "devfs", "/proc": "procfs", "/sys": "sysfs", "/tmp": "ramfs"}
_MOST_PLACES = 300  # OSv takes a command line of 1 KiB
_STOCK_MEMORY = 16 * MIB  # of which only the mailbox is used, for the streams


@dataclass(frozen=True)
class Osv:
    """With `is_stock`, OSv's own memory manager serves the program, and there is no agent."""

    kernel: OsvKernel
    launch: Launch | None = None
    is_stock: bool = False

    @property
    def image(self) -> Path:
        """Of pagewalk's kernel, which runs inside."""
        return assets.KERNEL_FOR_PROGRAMS if self.launch else assets.KERNEL_IN_OSV

    def cpus(self, config: MachineConfig) -> int:
        """Beside a program, the agent shares the first core."""
        if config.cores > MAX_CORES:
            raise InputError(
                f"Inside OSv a machine has at most {MAX_CORES} cores, not {config.cores}: "
                "OSv has 64 CPUs at most, and the agent needs one."
            )
        return config.cores if self.launch else config.cores + 1

    def ram(self, config: MachineConfig) -> int:
        """The subsystem's memory and OSv's own. The host pays only for the pages that are used."""
        own = (64 + 6 * self.cpus(config)) * MIB + config.memory // 128
        if self.launch:  # for its files, in the cache and in /tmp, and for its stacks
            own += 256 * MIB + 4 * self.launch.size + config.memory // 4
        return -(-(config.memory + own) // (2 * MIB)) * 2 * MIB

    def command_line(self, config: MachineConfig, for_kernel: str) -> str:
        memory = _STOCK_MEMORY if self.is_stock else config.memory
        options = (
            f"{for_kernel} memory={memory // MIB} "
            f"program={int(bool(self.launch))} stock={int(self.is_stock)}"
        )
        then = ""
        if self.launch:  # OSv would mangle the real arguments, so these only hold their places.
            then = f"; {_LAUNCHER}{' -' * min(len(self.launch.arguments) - 1, _MOST_PLACES)}"
        return f'--rootfs=rofs --console=serial --power-off-on-abort {_LIBRARY} "{options}"{then}'

    def write_disk(self, disk: BinaryIO, image: bytes) -> None:
        fstab = "".join(f"none {place} {kind} defaults 0 0\n" for place, kind in _MOUNTS.items())
        own: dict[str, Content] = {
            **dict.fromkeys(_MOUNTS),
            "/etc/fstab": fstab.encode(),
            _LIBRARY: assets.OSV_LIBRARY,
            _LAUNCHER: assets.OSV_LAUNCHER,
            f"/usr/lib/{assets.OSV_PRELUDE.name}": assets.OSV_PRELUDE,
            "/pagewalk/kernel.elf": image,
        }
        files = {PurePosixPath(path): content for path, content in own.items()}
        write_disk(disk, (self.launch.files if self.launch else {}) | files)


def build_for(config: MachineConfig, osv: Osv | None) -> Build:
    """Of pagewalk's kernel, for a machine inside OSv or without it."""
    return config.build(osv.image if osv else assets.KERNEL)


def await_kernel_start(line: socket.socket, cause_of_exit: Callable[[], str]) -> int:
    """The library says on the serial line where OSv has given it memory."""
    line.settimeout(BOOT_SECONDS)
    address = b""
    try:
        while len(address) < _ADDRESS_SIZE and (byte := line.recv(1)):
            address += byte
    except TimeoutError:
        cause = f"OSv has not started pagewalk within {BOOT_SECONDS} s. Is it 0.57 or later?"
        raise MachineError(cause, kind="hang") from None
    except ConnectionError:
        pass
    if len(address) < _ADDRESS_SIZE:
        raise MachineError(cause_of_exit(), kind="exit")
    return int.from_bytes(address, "little")
