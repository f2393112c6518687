"""Records the malloc trace that `pagewalk bench heaps` replays, from this computer's libsqlite3.

    python benchmarks/record_sqlite.py server/pagewalk/bench/sqlite.trace.xz

SQLite lets a program replace its allocator. Ours passes each call on to the C library's, and
writes it down. server/pagewalk/bench/malloc_trace.py has the format.
"""

import ctypes
import lzma
import sys
from ctypes import CFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p
from ctypes.util import find_library
from pathlib import Path

INSERTS = 5_000
CONFIG_MALLOC = 4

libc = ctypes.CDLL(find_library("c"))
libc.malloc.restype = libc.realloc.restype = c_void_p
libc.realloc.argtypes = [c_void_p, c_size_t]
libc.free.argtypes = [c_void_p]


class Recorder:
    """A block goes by a number, which is used again once it is free."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._blocks: dict[int, tuple[int, int]] = {}  # by address: number and size
        self._spare_numbers: list[int] = []

    def malloc(self, size: int) -> int:
        number = self._spare_numbers.pop() if self._spare_numbers else len(self._blocks)
        return self._note("malloc", number, size, libc.malloc(size))

    def realloc(self, address: int, size: int) -> int:
        number, _ = self._blocks.pop(address)
        return self._note("realloc", number, size, libc.realloc(address, size))

    def free(self, address: int) -> None:
        number, _ = self._blocks.pop(address)
        self._spare_numbers.append(number)
        self.lines.append(f"free {number} 0")
        libc.free(address)

    def size(self, address: int) -> int:
        return self._blocks[address][1]

    def _note(self, call: str, number: int, size: int, address: int) -> int:
        self._blocks[address] = number, size
        self.lines.append(f"{call} {number} {size}")
        return address


def record() -> str:
    sqlite = ctypes.CDLL(find_library("sqlite3"))
    sqlite.sqlite3_libversion.restype = c_char_p
    recorder = Recorder()
    methods = [  # in the order of sqlite3_mem_methods
        CFUNCTYPE(c_void_p, c_int)(recorder.malloc),
        CFUNCTYPE(None, c_void_p)(recorder.free),
        CFUNCTYPE(c_void_p, c_void_p, c_int)(recorder.realloc),
        CFUNCTYPE(c_int, c_void_p)(recorder.size),
        CFUNCTYPE(c_int, c_int)(lambda size: -(-size // 8) * 8),
        CFUNCTYPE(c_int, c_void_p)(lambda _: 0),
        CFUNCTYPE(None, c_void_p)(lambda _: None),
    ]
    table = (c_void_p * 8)(*(ctypes.cast(method, c_void_p) for method in methods))
    database = c_void_p()
    require(sqlite.sqlite3_config(CONFIG_MALLOC, table))
    require(sqlite.sqlite3_open(b":memory:", ctypes.byref(database)))
    inserts = (f"INSERT INTO notes VALUES (NULL, '{'note ' * (n % 97)}')" for n in range(INSERTS))
    for statement in ("CREATE TABLE notes (id INTEGER PRIMARY KEY, text)", *inserts):
        require(sqlite.sqlite3_exec(database, statement.encode(), None, None, None))
    require(sqlite.sqlite3_close(database))
    require(sqlite.sqlite3_shutdown())
    source = f"SQLite {sqlite.sqlite3_libversion().decode()}, {INSERTS:,} inserts in memory"
    return "\n".join([source, *recorder.lines]) + "\n"


def require(status: int) -> None:
    if status != 0:
        sys.exit(f"SQLite has failed with the code {status}.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    Path(sys.argv[1]).write_bytes(lzma.compress(record().encode()))
