"""A temporary file with no name, which therefore cannot outlive the process."""

import os
import tempfile
from typing import NamedTuple


class Extent(NamedTuple):
    offset: int
    size: int


class Spool:
    """Unbuffered, so that a write that fails on a full disk leaves the earlier ones readable."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(prefix="pagewalk-", buffering=0)  # noqa: SIM115
        self._size = 0

    def append(self, data: bytes) -> Extent:
        extent, written = Extent(self._size, len(data)), 0
        while written < extent.size:
            written += os.pwrite(self._file.fileno(), data[written:], extent.offset + written)
        self._size += extent.size
        return extent

    def read(self, extent: Extent) -> bytes:
        return os.pread(self._file.fileno(), extent.size, extent.offset)

    def close(self) -> None:
        self._file.close()
