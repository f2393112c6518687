"""The calls that real SQLite made to its allocator. benchmarks/record_sqlite.py has recorded them.

The file's first line says what ran. Each other has `malloc`, `realloc` or `free`, the number of a
block, and its new size, which for `free` is 0.
"""

import lzma
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FILE = Path(__file__).with_name("sqlite.trace.xz")
_CALL = struct.Struct("<2I")


class MallocTrace(NamedTuple):
    source: str
    calls: int
    packed: bytes  # for agent/benchmark_heaps.cc
    most_held: int  # bytes


@cache
def sqlite_trace() -> MallocTrace:
    source, *lines = lzma.decompress(_FILE.read_bytes()).decode().splitlines()
    calls = [(int(block), int(size)) for _, block, size in map(str.split, lines)]
    sizes: dict[int, int] = {}
    held = most_held = 0
    for block, size in calls:
        held += size - sizes.get(block, 0)
        sizes[block] = size
        most_held = max(most_held, held)
    packed = b"".join(_CALL.pack(*call) for call in calls)
    return MallocTrace(source, len(calls), packed, most_held)
