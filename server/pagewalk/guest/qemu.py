"""QEMU's lifetime. Its RAM, serial line and log are anonymous descriptors, so it leaves no file."""

import mmap
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from pagewalk.errors import GO_BACK, MachineError
from pagewalk.guest.boards import (
    OsvFiles,
    Ram,
    Timing,
    arguments,
    disk_arguments,
    linux_arguments,
    osv_arguments,
)
from pagewalk.guest.config import MIB, Accel, MachineConfig
from pagewalk.guest.disk import DiskImage
from pagewalk.osv.boot import Osv, await_kernel_start
from pagewalk.osv.console import Console

QEMU = "qemu-system-x86_64"

_KERNEL_SIZE = 8 * MIB
_KEPT_OUTPUT = 64 * 1024
_ABORT_POLL_SECONDS = 0.25


def find_qemu() -> str:
    chosen = os.environ.get("PAGEWALK_QEMU")
    path = shutil.which(chosen or QEMU)
    if path is not None:
        return path
    if chosen:
        cause = f"PAGEWALK_QEMU names {chosen}, which is not a program. Correct or unset it."
    else:
        cause = (
            f"QEMU is missing: no {QEMU} is on the PATH. Install it with `apt install "
            "qemu-system-x86`, `dnf install qemu-system-x86-core` or `brew install qemu`."
        )
    raise MachineError(cause, kind="missing")


class Qemu:
    """A running QEMU. `line` and `stub` are its sockets.

    `ram` begins with the kernel's own memory, at the physical address `kernel_start`.
    With an `initramfs`, the image is Linux's.
    """

    def __init__(
        self,
        config: MachineConfig,
        accel: Accel,
        image: bytes,
        *,
        has_stub: bool = False,
        osv: Osv | None = None,
        initramfs: bytes | None = None,
        timing: Timing = None,
    ) -> None:
        program = find_qemu()
        self.stub: socket.socket | None = None
        self.disk: DiskImage | None = None
        self._has_stub = has_stub
        self.cpus = osv.cpus(config) if osv else config.cores + 1
        self._osv = osv
        self._initramfs = initramfs
        self._timing = timing
        self._console: Console | None = None
        self._memory = Ram.of(config, osv)
        self._closing = threading.Lock()
        self._cleanup = ExitStack()
        try:
            self._launch(program, config, accel, image)
            self.kernel_start = await_kernel_start(self.line, self.cause_of_exit) if osv else 0
            self._map_kernel()
        except OSError as error:
            self.close()
            cause = f"QEMU could not be started: {error}. Run `pagewalk doctor`."
            raise MachineError(cause, kind="exit") from error
        except BaseException:
            self.close()
            raise

    def _launch(self, program: str, config: MachineConfig, accel: Accel, image: bytes) -> None:
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        ram = self._ram_file = self._anonymous_file(self._memory.size)
        with ExitStack() as guest_ends:
            self.line, line = self._socket_pair(guest_ends)
            command, passed = [program], [ram, line]
            kernel, group = self._offer(self._osv.kernel.image if self._osv else image, passed)
            if self._osv:
                files = self._files_for(self._osv, image)
                command += osv_arguments(
                    config, accel, self._osv, kernel, files, ram, line, self._timing
                )
                passed += files
            elif self._initramfs:
                initramfs, _ = self._offer(self._initramfs, passed)
                command += linux_arguments(
                    config, accel, kernel, initramfs, ram, line, self._timing
                )
            else:
                command += arguments(config, accel, kernel, ram, line, self._timing)
                if config.disk:
                    self.disk = DiskImage(config.disk)
                    command += disk_arguments(self.disk.descriptor)
                    passed.append(self.disk.descriptor)
            if self._has_stub:
                self.stub, stub = self._socket_pair(guest_ends)
                command += ["-chardev", f"socket,id=stub,fd={stub}", "-gdb", "chardev:stub"]
                passed.append(stub)
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=passed,
                process_group=group,
            )
        self._cleanup.callback(self._process.wait)
        self._cleanup.callback(self._process.kill)
        self.pid = self._process.pid
        if console := self._console:
            threading.Thread(target=self._end_after_abort, args=(console,), daemon=True).start()

    def _end_after_abort(self, console: Console) -> None:
        """OSv should power off then, but hangs if it faults in printing its backtrace."""
        while not self.has_exited():
            time.sleep(_ABORT_POLL_SECONDS)
            with self._closing:
                if not self._log.closed and console.has_aborted():
                    self._process.kill()

    def _files_for(self, osv: Osv, image: bytes) -> OsvFiles:
        files = OsvFiles(self._anonymous_file(0), self._anonymous_file(0))
        self._console = Console(files.console, osv.launch.missing_symbols if osv.launch else ())
        with open(files.disk, "r+b", closefd=False) as disk:
            osv.write_disk(disk, image)
        return files

    def _offer(self, kernel: bytes, passed: list[int]) -> tuple[str, int]:
        """Gives the path at which QEMU finds the kernel, and the watchdog's process group.

        QEMU opens that path twice, and on macOS all who open /dev/fd/N share one position. So
        the file has a name there, which the watchdog removes.
        """
        if hasattr(os, "memfd_create"):
            descriptor = self._anonymous_file(0)
            passed.append(descriptor)
            path, group = f"/dev/fd/{descriptor}", self._start_watchdog()
        else:
            descriptor, path = tempfile.mkstemp(prefix="pagewalk-kernel-")
            self._cleanup.callback(os.close, descriptor)
            group = self._start_watchdog(path)
        with open(descriptor, "wb", closefd=False) as file:
            file.write(kernel)
        return path, group

    def _map_kernel(self) -> None:
        offset = self._memory.offset_of(self.kernel_start, _KERNEL_SIZE)
        if offset is None or offset % mmap.ALLOCATIONGRANULARITY:
            raise MachineError("OSv has put the kernel where there is no RAM.", kind="protocol")
        size = max(self._memory.low - offset, _KERNEL_SIZE)
        self.ram = mmap.mmap(self._ram_file, size, offset=offset)
        self._cleanup.callback(self.ram.close)

    def _socket_pair(self, guest_ends: ExitStack) -> tuple[socket.socket, int]:
        ours, theirs = socket.socketpair()
        return self._cleanup.enter_context(ours), guest_ends.enter_context(theirs).fileno()

    def _anonymous_file(self, size: int) -> int:
        """Not in /dev/shm, of which containers have only 64 MiB."""
        if hasattr(os, "memfd_create"):
            descriptor = os.memfd_create("pagewalk-ram")
        else:
            descriptor, path = tempfile.mkstemp()
            Path(path).unlink()
        self._cleanup.callback(os.close, descriptor)
        os.ftruncate(descriptor, size)
        return descriptor

    def _start_watchdog(self, *leftovers: str) -> int:
        """Starts a process group that kills itself when this process ends, even by SIGKILL.

        Linux's PR_SET_PDEATHSIG will not do: it fires when the starting *thread* ends.
        """
        removal = 'for file; do command -p rm -f -- "$file"; done'
        script = f"read line; {removal}; kill -{signal.SIGKILL.value} 0"
        watchdog = subprocess.Popen(
            ["/bin/sh", "-c", script, "-", *leftovers],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        # Leaving a Popen closes its input and waits for it.
        self._cleanup.enter_context(watchdog)
        return watchdog.pid

    def read_physical(self, address: int, size: int) -> bytes | None:
        """None unless all of it is RAM."""
        offset = self._memory.offset_of(address, size)
        if offset is None:
            return None
        with self._closing:
            return None if self.ram.closed else os.pread(self._ram_file, size, offset)

    def output(self) -> str:
        """What QEMU, and Linux's console, have printed first."""
        with self._closing:
            if self._log.closed:
                return ""
            return os.pread(self._log.fileno(), _KEPT_OUTPUT, 0).decode(errors="replace")

    def has_exited(self) -> bool:
        return self._process.poll() is not None

    def cause_of_exit(self) -> str:
        """One line on why the serial line has closed."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=5)
        status = self._process.returncode
        with self._closing:
            if self._log.closed:
                return "The machine was stopped."
            self._log.seek(0)
            lines = self._log.read(4096).decode(errors="replace").strip().splitlines()
            if self._console and (status == 0 or self._console.has_aborted()):
                return self._console.cause_of_stop()
        if status is not None and status < 0:
            return f"QEMU was killed by signal {-status}. {GO_BACK}"
        if status == 0 and not lines:
            return f"The kernel reset the machine, most likely by a triple fault. {GO_BACK}"
        cause = lines[-1] if lines else f"exit status {status}"
        return f"QEMU stopped: {cause.rstrip('.')}. Run `pagewalk doctor`."

    def close(self) -> None:
        with self._closing:
            self._cleanup.close()
