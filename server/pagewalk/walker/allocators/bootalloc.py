"""`apps::heaps::bootalloc::Bump`: one pointer."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.walker.exhibits import column
from pagewalk.walker.kernel import Kernel, Range


def free_memory(kernel: Kernel, region: Range) -> Iterator[Range]:
    return (Range(top, region.end) for top in column(kernel, "bootalloc.top"))
