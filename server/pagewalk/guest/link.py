"""The server's side of the mailbox and the ring. Nothing that the guest wrote is trusted."""

import select
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import accumulate

from pagewalk.builds.application import Application
from pagewalk.errors import GO_BACK, MachineError
from pagewalk.guest.qemu import Qemu
from pagewalk.wire.generated import MAILBOX
from pagewalk.wire.schema import WORD_MASK

# Type, core, id, count and four words.
Record = tuple[int, int, int, int, int, int, int, int]

# What goes into a place in the mailbox.
Word = int | tuple[int, ...] | bytes

COMMANDS: list[str] = MAILBOX["enums"]["Command"]
RECORD_TYPES: dict[str, int] = {n: i for i, n in enumerate(MAILBOX["enums"]["RecordType"])}

# A kernel that passes no probe for twice this long has hung. A busy host only slows it down.
HANG_SECONDS = 10.0

_RECORD = struct.Struct("<BBHI4Q")
_WORD = struct.Struct("<Q")
_SIGNALS: list[str] = MAILBOX["enums"]["Signal"]
_RING_RECORDS: int = MAILBOX["constants"]["ring_records"]
_KERNEL_BASE: int = MAILBOX["constants"]["kernel_base"] & WORD_MASK
*_offsets, _RING = accumulate(
    (8 * count for count in MAILBOX["words"].values()), initial=MAILBOX["constants"]["address"]
)
MAILBOX_OFFSETS: dict[str, int] = dict(zip(MAILBOX["words"], _offsets, strict=True))
_LONGEST_TEXT = 256


def garbled(what: str) -> MachineError:
    return MachineError(
        f"The kernel sent {what}; its memory has probably been overwritten. {GO_BACK}",
        kind="protocol",
    )


def _unread_part(record: bytes, as_read: bytes) -> bytes:
    """What the guest has added to a run of changes since it was read."""
    kind, core, field, count, key, *words = _RECORD.unpack(record)
    read: int = _RECORD.unpack(as_read)[3]
    if count <= read:
        return b""
    return _RECORD.pack(kind, core, field, count - read, key + read & WORD_MASK, *words)


class Link:
    """Within `while_waiting`, another thread may use it to look at a guest that gdb has halted."""

    def __init__(self, qemu: Qemu, application: Application | None = None) -> None:
        self.command: str | None = None  # the one under way
        self.while_waiting: Callable[[], AbstractContextManager[None]] = nullcontext
        self.may_stand_still = False  # which is then no hang
        self._qemu = qemu
        self._application = application
        self._ram = qemu.ram
        self._commands = 0
        self._tail = 0
        self._read_at_tail = b""
        self._give_up_at: float | None = None
        qemu.line.settimeout(HANG_SECONDS)

    def await_boot(self) -> None:
        for _ in self._replies():
            raise garbled("records before its first command")

    def exchange(self, command: str, **words: Word) -> Iterator[Iterator[Record]]:
        """Sends a command, and yields its records a ringful at a time."""
        self.command = command
        try:
            for name, value in words.items():
                self._write(name, value)
            self._write("command", COMMANDS.index(command))
            self._commands += 1
            self._write("command_number", self._commands)
            self._ring_doorbell()
            yield from self._replies()
        except ValueError as error:
            if not self._ram.closed:
                raise
            raise self._lost() from error
        finally:
            self.command = self._give_up_at = None

    def give_up_after(self, seconds: float) -> None:
        """For the next command, which would wait for a program's calls for ever."""
        self.write("gives_up", 0)
        self._give_up_at = time.monotonic() + seconds

    def records_so_far(self) -> Iterator[Record]:
        """Those of a guest that stands still, without waiting for its signal."""
        return _RECORD.iter_unpack(self._drain(is_complete=self.command is None))

    def write(self, word: str, value: int) -> None:
        try:
            self._write(word, value)
        except ValueError as error:  # closed by another thread
            raise self._lost() from error

    def reported_failure(self) -> MachineError | None:
        """The one that the guest is about to signal."""
        signal = self.read("failure")
        return self._failure(_SIGNALS[signal]) if 0 < signal < len(_SIGNALS) else None

    def read(self, word: str) -> int:
        try:
            value: int = _WORD.unpack_from(self._ram, MAILBOX_OFFSETS[word])[0]
        except ValueError as error:  # closed by another thread
            raise self._lost() from error
        return value

    def read_all(self, words: str) -> bytes:
        start = MAILBOX_OFFSETS[words]
        try:
            return self._ram[start : start + _WORD.size * MAILBOX["words"][words]]
        except ValueError as error:  # closed by another thread
            raise self._lost() from error

    def text_at(self, pointer: int) -> str:
        """A C string in the kernel's image."""
        start = pointer - _KERNEL_BASE
        if not 0 <= start < _RING:
            raise garbled("a pointer outside its image")
        return self._ram[start : start + _LONGEST_TEXT].partition(b"\0")[0].decode(errors="replace")

    def place_of(self, pointer: int, line: int) -> tuple[str, int]:
        """A file and a line. Without a line, it is the address of the application's instruction."""
        if line or self._application is None:
            return self.text_at(pointer), line
        return self._application.source.name, self._application.line_at(pointer)

    def _replies(self) -> Iterator[Iterator[Record]]:
        while True:
            signal = self._await_signal()
            records = self._drain(is_complete=signal not in ("ring_full", "silence"))
            # The guest refills the ring while the caller works on this copy.
            if signal == "ring_full":
                self._ring_doorbell()
            if records:
                yield _RECORD.iter_unpack(records)
            if signal in ("panic", "endless", "silence"):
                raise self._failure(signal)
            if signal == "done":
                return

    def _await_signal(self) -> str:
        heartbeat = None
        while True:
            try:
                with self.while_waiting():
                    self._give_up_when_due()
                    received = self._qemu.line.recv(1)
            except TimeoutError:
                previous = heartbeat
                heartbeat = None if self.may_stand_still else self.read("heartbeat")
                if heartbeat is not None and heartbeat == previous:
                    return "silence"
                continue
            except OSError as error:
                raise self._lost() from error
            if not received:
                raise self._lost()
            if received[0] >= len(_SIGNALS):
                raise garbled("an unknown signal")
            return _SIGNALS[received[0]]

    def _give_up_when_due(self) -> None:
        if self._give_up_at is None:
            return
        left = self._give_up_at - time.monotonic()
        if left <= 0 or not select.select([self._qemu.line], [], [], left)[0]:
            self._give_up_at = None
            self._write("gives_up", 1)
            self._ring_doorbell()

    def _drain(self, *, is_complete: bool) -> bytes:
        """The guest may yet lengthen the last of incomplete records, so that one stays its own."""
        count = self.read("head") - self._tail
        if not 0 <= count <= _RING_RECORDS:
            raise garbled("an impossible number of records")
        first = self._tail % _RING_RECORDS
        before_wrap = min(count, _RING_RECORDS - first)
        records = self._slots(first, before_wrap) + self._slots(0, count - before_wrap)
        as_read = self._read_at_tail
        self._read_at_tail = b"" if is_complete else records[-_RECORD.size :]
        self._tail += count - bool(self._read_at_tail)
        self._write("tail", self._tail)
        if as_read and records:
            return _unread_part(records[: _RECORD.size], as_read) + records[_RECORD.size :]
        return records

    def _slots(self, first: int, count: int) -> bytes:
        start = _RING + first * _RECORD.size
        return self._ram[start : start + count * _RECORD.size]

    def _failure(self, signal: str) -> MachineError:
        if signal == "silence":
            cause = f"The kernel hangs: it has stopped passing probes. {GO_BACK}"
            return MachineError(cause, kind="hang")
        message, value = self.text_at(self.read("panic_message")), self.read("panic_value")
        file, line = self.place_of(self.read("panic_file"), self.read("panic_line"))
        is_own = self._application and file == self._application.source.name
        if signal == "endless":
            cause = f"The kernel hangs: a call goes round for ever at {file}:{line}."
            if is_own:
                cause = (
                    f"The application hangs: a call was still going round at {file}:{line} when "
                    "its limit came. A loop that long belongs in `app_workload`."
                )
            return MachineError(f"{cause} {GO_BACK}", kind="hang", file=file, line=line)
        if is_own:
            text = self.text_at(value) if "{text}" in message else ""
            message = message.replace("{value}", hex(value)).replace("{text}", text.strip())
            cause = f"The application crashed at {file}:{line}: {message}. {GO_BACK}"
        else:
            cause = f"The kernel panicked at {file}:{line}: {message} {value:#x}. {GO_BACK}"
        return MachineError(cause, kind="panic", file=file, line=line)

    def _ring_doorbell(self) -> None:
        try:
            self._qemu.line.send(b"\0")
        except OSError as error:
            raise self._lost() from error

    def _lost(self) -> MachineError:
        return MachineError(self._qemu.cause_of_exit(), kind="exit")

    def _write(self, word: str, value: Word) -> None:
        if isinstance(value, int):
            value = _WORD.pack(value)
        elif isinstance(value, tuple):
            value = struct.pack(f"<{len(value)}Q", *value)
        # Not pack_into, which clears the bytes first: the guest may be reading this word.
        self._ram[MAILBOX_OFFSETS[word] : MAILBOX_OFFSETS[word] + len(value)] = value
