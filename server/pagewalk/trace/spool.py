"""A temporary file with no name, which therefore cannot outlive the process."""

import io
import os
import tempfile
import weakref
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Extent(NamedTuple):
    offset: int
    size: int


class Spool:
    """Unbuffered, so that a write that fails on a full disk leaves the earlier ones readable.

    One that several readers share is not closed, and goes with the last of them.
    """

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="pagewalk-", buffering=0)  # noqa: SIM115
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> Extent:
        extent, written = Extent(self.size, len(data)), 0
        while written < extent.size:
            written += os.pwrite(self._file.fileno(), data[written:], extent.offset + written)
        self.size += extent.size
        return extent

    def read(self, extent: Extent) -> bytes:
        return os.pread(self._file.fileno(), extent.size, extent.offset)

    def open(self) -> BinaryIO:
        """A stream over all that is stored, with a position of its own."""
        return io.BufferedReader(_Reader(self))

    def fileno(self) -> int:
        return self._file.fileno()

    def close(self) -> None:
        self._file.close()


class _Reader(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._offset = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._spool.fileno()

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._spool.read(Extent(self._offset, len(view)))
        view[: len(data)] = data
        self._offset += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._offset = offset + (0, self._offset, self._spool.size)[whence]
        return self._offset

    def close(self) -> None:
        if not self.closed:
            del self._spool
        super().close()
