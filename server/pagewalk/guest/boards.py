"""QEMU's command line: microvm for the bare platform, and q35 with its HPET for OSv and Linux."""

from collections.abc import Container, Iterable
from typing import Literal, NamedTuple

from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.osv.boot import Osv
from pagewalk.wire.schema import APPS, BUGS, DESIGNS, EVICTIONS, FITS, HEAPS, TUNINGS

_BUILT_IN = {app: index for index, app in enumerate(APPS)}
_GIB = 2**30
_HIGH_RAM_START = 4 * _GIB
_CPU = "qemu64,+pdpe1gb,+popcnt,+smap"
_UNUSED_ON_Q35 = "sata=off,smbus=off,smm=off,vmport=off"
LINUX_OPTIONS = (
    "console=ttyS0 quiet panic=-1 mitigations=off transparent_hugepage=madvise "
    "sysctl.vm.max_map_count=2147483647 sysctl.vm.overcommit_memory=1"
)

# For a benchmark. With "instructions", the guest's clock ticks once for each.
Timing = Literal["time", "instructions"] | None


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


def _bits(choices: Iterable[str], chosen: Container[str]) -> int:
    return sum(1 << bit for bit, choice in enumerate(choices) if choice in chosen)


def _command_line(config: MachineConfig) -> str:
    options = {
        "cores": config.cores,
        "design": list(DESIGNS).index("global" if config.design == "global" else "superblocks"),
        "bugs": _bits(BUGS, config.bugs),
        "app": _BUILT_IN.get(config.app, 0),
        "fit": list(FITS).index(config.fit),
        "superblock_size": config.superblock_size,
        "tunings": _bits(TUNINGS, config.tunings_in_effect),
        "own_roots": int("narrow-shootdowns" in config.tunings_in_effect),
    }
    if config.heap != "pools":
        options |= {"heap": list(HEAPS).index(config.heap), "heap_size": config.heap_bytes}
    if config.disk:
        policy = list(EVICTIONS).index(config.eviction)
        options |= {"has_disk": 1, "resident_limit": config.resident_limit, "eviction": policy}
    return " ".join(f"{name}={value}" for name, value in options.items())


def _accelerator(accel: Accel, timing: Timing, code_mib: int) -> list[str]:
    """The default cache of translated code is 1 GiB, far more than these guests can fill."""
    if timing == "instructions":
        return ["-accel", f"tcg,thread=single,tb-size={code_mib}", "-icount", "shift=0,sleep=off"]
    chosen = ["-accel", f"tcg,thread=multi,tb-size={code_mib}" if accel == "tcg" else "kvm"]
    # Or the host's own faults would be timed too.
    return [*chosen, "-mem-prealloc"] if timing else chosen


def _common(cpus: int, memory: int, ram: int, line: int) -> list[str]:
    return [
        *("-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none"),
        *("-smp", f"{cpus},sockets=1,cores={cpus},threads=1"),
        *("-m", f"{memory}B"),
        *("-object", f"memory-backend-file,id=ram,size={memory},share=on,mem-path=/dev/fd/{ram}"),
        *("-chardev", f"socket,id=doorbell,fd={line}"),
    ]


def disk_arguments(image: int) -> list[str]:
    """The image ends with the machine, so a flush need not reach the host's own disk."""
    errors = "werror=report,rerror=report"  # or a full host would pause the guest
    return [
        *("-global", "virtio-mmio.force-legacy=false"),
        "-drive",
        f"file=/dev/fd/{image},if=none,id=disk,format=raw,file.locking=off,cache=unsafe,{errors}",
        *("-device", "virtio-blk-device,drive=disk,bus=virtio-mmio-bus.0,num-queues=1"),
    ]


def arguments(
    config: MachineConfig, accel: Accel, kernel: str, ram: int, line: int, timing: Timing = None
) -> list[str]:
    """For the path of the kernel's image, and the descriptors of the RAM and the serial line."""
    cpus = config.cores + 1  # the agent has its own
    return [
        *_common(cpus, config.memory, ram, line),
        *_accelerator(accel, timing, code_mib=64),
        *("-machine", "microvm,acpi=off,pit=off,pic=off,rtc=off,memory-backend=ram"),
        *("-cpu", _CPU),
        *("-serial", "chardev:doorbell"),
        *("-kernel", kernel, "-append", _command_line(config)),
    ]


def osv_arguments(
    config: MachineConfig,
    accel: Accel,
    osv: Osv,
    kernel: str,
    files: OsvFiles,
    ram: int,
    line: int,
    timing: Timing = None,
) -> list[str]:
    size, low = Ram.of(config, osv)
    return [
        *_common(osv.cpus(config), size, ram, line),
        *_accelerator(accel, timing, code_mib=256),
        *("-machine", f"q35,{_UNUSED_ON_Q35},max-ram-below-4g={low},memory-backend=ram"),
        # x86-64-v2, for programs. The kernel drives the APIC through memory.
        *("-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+smap,-x2apic"),
        *("-serial", f"file:/dev/fd/{files.console}", "-serial", "chardev:doorbell"),
        *("-drive", f"file=/dev/fd/{files.disk},if=none,id=root,format=raw,file.locking=off"),
        *("-device", "virtio-blk-pci,drive=root,num-queues=1"),
        *("-kernel", kernel),
        *("-append", osv.command_line(config, _command_line(config))),
    ]


def linux_arguments(
    config: MachineConfig,
    accel: Accel,
    kernel: str,
    initramfs: str,
    ram: int,
    line: int,
    timing: Timing,
) -> list[str]:
    """The bare platform's CPU. On microvm, Linux finds no timer by which to calibrate its clock."""
    return [
        *_common(config.cores, config.memory, ram, line),
        *_accelerator(accel, timing, code_mib=256),
        *("-machine", f"q35,{_UNUSED_ON_Q35},memory-backend=ram", "-cpu", _CPU),
        *("-chardev", "file,id=console,path=/dev/fd/2,append=on", "-serial", "chardev:console"),
        *("-serial", "chardev:doorbell"),
        *("-kernel", kernel, "-initrd", initramfs, "-append", LINUX_OPTIONS),
    ]
