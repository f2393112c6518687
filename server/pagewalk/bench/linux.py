"""Linux under the same QEMU, with guest/bench/linux/ as its only process."""

import stat

from pagewalk.bench.linux_kernel import HOW_TO_GET, LinuxKernel
from pagewalk.bench.plan import REPORT_SIZE, Plan, Report
from pagewalk.errors import MachineError
from pagewalk.guest.assets import LINUX_INIT
from pagewalk.guest.boards import Timing
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.qemu import Qemu

BOOT_SECONDS = 300

_SIGNS_OF_THE_CAUSE = ("pagewalk: ", "Out of memory", "Kernel panic")


def _cpio_entry(name: str, mode: int, data: bytes = b"", device: tuple[int, int] = (0, 0)) -> bytes:
    """In the format `newc`. Python has no writer for it."""
    fields = (0, mode, 0, 0, 1, 0, len(data), 0, 0, *device, len(name) + 1, 0)
    head = ("070701" + "".join(f"{number:08x}" for number in fields) + name).encode() + b"\0"
    return head + bytes(-len(head) % 4) + data + bytes(-len(data) % 4)


def _initramfs() -> bytes:
    if not LINUX_INIT.is_file():
        raise MachineError("The benchmarks have not been built. Run `make build`.", kind="missing")
    entries = (
        _cpio_entry("proc", stat.S_IFDIR | 0o755),
        _cpio_entry("dev", stat.S_IFDIR | 0o755),
        _cpio_entry("dev/console", stat.S_IFCHR | 0o600, device=(5, 1)),
        _cpio_entry("dev/ttyS1", stat.S_IFCHR | 0o600, device=(4, 65)),
        _cpio_entry("init", stat.S_IFREG | 0o755, LINUX_INIT.read_bytes()),
        _cpio_entry("TRAILER!!!", 0),
    )
    return b"".join(entries)


class Linux:
    def __init__(
        self, config: MachineConfig, accel: Accel, timing: Timing, kernel: LinuxKernel
    ) -> None:
        self._qemu = Qemu(config, accel, kernel.image, initramfs=_initramfs(), timing=timing)
        try:
            self._qemu.line.settimeout(BOOT_SECONDS)
            self._receive()
            self._qemu.line.settimeout(None)
        except BaseException:
            self.close()
            raise

    def follow(self, plan: Plan) -> Report:
        try:
            self._qemu.line.sendall(plan.pack())
        except OSError:
            raise self._lost() from None
        return self._receive()

    def forget(self) -> None:
        """It frees its own records and tables at each munmap."""

    def check(self) -> list[str]:
        return []

    def close(self) -> None:
        self._qemu.close()

    def _receive(self) -> Report:
        data = b""
        try:
            while len(data) < REPORT_SIZE and (
                more := self._qemu.line.recv(REPORT_SIZE - len(data))
            ):
                data += more
        except TimeoutError:
            cause = f"Linux has not started its first process within {BOOT_SECONDS} s."
            raise MachineError(f"{cause} {HOW_TO_GET}", kind="hang") from None
        except OSError:
            pass
        if len(data) < REPORT_SIZE:
            raise self._lost()
        return Report.unpack(data)

    def _lost(self) -> MachineError:
        otherwise = self._qemu.cause_of_exit()
        output = self._qemu.output()
        for sign in _SIGNS_OF_THE_CAUSE:
            if sign in output:
                line = output[output.index(sign) :].splitlines()[0].removeprefix("pagewalk: ")
                return MachineError(f"Linux has stopped: {line.rstrip('. ')}.", kind="exit")
        return MachineError(f"Linux has stopped. {otherwise}", kind="exit")
