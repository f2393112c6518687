"""QEMU's command line: microvm for the bare platform, and q35 for OSv, which needs its HPET."""

from typing import NamedTuple

from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.osv.boot import Osv
from pagewalk.wire.schema import APPS, BUGS, DESIGNS, FITS

_BUILT_IN = {app: index for index, app in enumerate(APPS)}
_GIB = 2**30
_HIGH_RAM_START = 4 * _GIB


class Ram(NamedTuple):
    """The first `low` bytes lie below the devices, and the rest at 4 GiB."""

    size: int
    low: int

    @classmethod
    def of(cls, config: MachineConfig, osv: Osv | None) -> "Ram":
        size = osv.ram(config) if osv else config.memory
        return cls(size, min(size, 2 * _GIB if osv else 3 * _GIB))

    def offset_of(self, address: int, size: int) -> int | None:
        """In the file that backs it. None unless all of the physical range is RAM."""
        is_high = address >= _HIGH_RAM_START
        offset = address - _HIGH_RAM_START + self.low if is_high else address
        return offset if 0 <= offset <= (self.size if is_high else self.low) - size else None


class OsvFiles(NamedTuple):
    """Descriptors."""

    disk: int
    console: int


def _command_line(config: MachineConfig) -> str:
    design, app = list(DESIGNS).index(config.design), _BUILT_IN.get(config.app, 0)
    bugs = sum(1 << bit for bit, bug in enumerate(BUGS) if bug in config.bugs)
    placement = f"fit={list(FITS).index(config.fit)} superblock_size={config.superblock_size}"
    return f"cores={config.cores} design={design} bugs={bugs} app={app} {placement}"


def _common(accel: Accel, cpus: int, memory: int, ram: int, line: int, code_mib: int) -> list[str]:
    return [
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"),
        # The default cache of translated code is 1 GiB, far more than these guests can fill.
        *("-accel", f"tcg,thread=multi,tb-size={code_mib}" if accel == "tcg" else "kvm"),
        *("-smp", f"{cpus},sockets=1,cores={cpus},threads=1"),
        *("-m", f"{memory}B"),
        *("-object", f"memory-backend-file,id=ram,size={memory},share=on,mem-path=/dev/fd/{ram}"),
        *("-chardev", f"socket,id=doorbell,fd={line}"),
    ]


def arguments(config: MachineConfig, accel: Accel, kernel: str, ram: int, line: int) -> list[str]:
    """For the path of the kernel's image, and the descriptors of the RAM and the serial line."""
    cpus = config.cores + 1  # the agent has its own
    return [
        *_common(accel, cpus, config.memory, ram, line, code_mib=64),
        *("-machine", "microvm,acpi=off,pit=off,pic=off,rtc=off,memory-backend=ram"),
        *("-cpu", "qemu64,+pdpe1gb,+popcnt,+smap"),
        *("-serial", "chardev:doorbell"),
        *("-kernel", kernel, "-append", _command_line(config)),
    ]


def osv_arguments(
    config: MachineConfig, accel: Accel, osv: Osv, kernel: str, files: OsvFiles, ram: int, line: int
) -> list[str]:
    size, low = Ram.of(config, osv)
    unused = "sata=off,smbus=off,smm=off,vmport=off"
    return [
        *_common(accel, osv.cpus(config), size, ram, line, code_mib=256),
        *("-machine", f"q35,{unused},max-ram-below-4g={low},memory-backend=ram"),
        # x86-64-v2, for programs. The kernel drives the APIC through memory.
        *("-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+smap,-x2apic"),
        *("-serial", f"file:/dev/fd/{files.console}", "-serial", "chardev:doorbell"),
        *("-drive", f"file=/dev/fd/{files.disk},if=none,id=root,format=raw,file.locking=off"),
        *("-device", "virtio-blk-pci,drive=root,num-queues=1"),
        *("-kernel", kernel),
        *("-append", osv.command_line(config, _command_line(config))),
    ]
