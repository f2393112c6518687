"""A machine's disk. It starts empty at each boot, so replaying a journal restores it too."""

import os
import weakref
from collections.abc import Iterator
from pathlib import Path
from tempfile import mkstemp

_PIECE = 2**20


class DiskImage:
    """A file without a name. It outlives its QEMU, and goes with the last reference to it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.descriptor, path = mkstemp(prefix="pagewalk-disk-")
        weakref.finalize(self, os.close, self.descriptor)
        Path(path).unlink()
        self.clear()

    def clear(self) -> None:
        os.ftruncate(self.descriptor, 0)
        os.ftruncate(self.descriptor, self.size)

    def read(self, offset: int, size: int) -> bytes:
        return os.pread(self.descriptor, size, offset)

    def write(self, offset: int, data: bytes) -> None:
        with open(self.descriptor, "r+b", closefd=False) as file:
            file.seek(offset)
            file.write(data)

    def pieces(self) -> Iterator[bytes]:
        return (self.read(offset, _PIECE) for offset in range(0, self.size, _PIECE))
