"""The blocks that a program holds of a heap other than the pools."""

from math import prod

from pagewalk.machine.journal.entries import Ended, Started
from pagewalk.wire.state import State

_UNIT = 16
_UNITS_IN_A_ROW = 64
_SIZE_ARGUMENTS = {
    "malloc": slice(0, 1),
    "calloc": slice(0, 2),
    "realloc": slice(1, 2),
    "aligned_alloc": slice(1, 2),
}


def blocks_in_use(state: State) -> dict[int, int]:
    """Each one's size by its address, in ascending order, from the kernel's own record."""
    blocks: dict[int, int] = {}
    base = start = state.get("heap.start")
    for row, used in sorted(state.column("heap_row.used").items()):
        starts = state.get("heap_row.starts", row)
        for bit in range(used.bit_length()):
            if starts >> bit & 1:
                start = base + (row * _UNITS_IN_A_ROW + bit) * _UNIT
            if used >> bit & 1:
                blocks[start] = blocks.get(start, 0) + _UNIT
    return blocks


class HeldBlocks:
    """Follows a journal, and takes its word for each result. A replay must then confirm those."""

    def __init__(self, state: State) -> None:
        self._has_region = bool(state.get("heap.size"))
        self._sizes = blocks_in_use(state)
        self._under_way: dict[int, Started] = {}

    def follow(self, deed: object) -> None:
        if isinstance(deed, Started):
            self._under_way[deed.call] = deed
        elif isinstance(deed, Ended) and deed.value is not None and self._has_region:
            start = self._under_way.pop(deed.call)
            if start.function in ("free", "realloc") and start.args:
                self._sizes.pop(start.args[0], None)
            if start.function in _SIZE_ARGUMENTS:
                self._sizes[deed.value] = prod(start.args[_SIZE_ARGUMENTS[start.function]])

    def has(self, target: range) -> bool:
        return any(
            start <= target.start and target.stop <= start + size
            for start, size in self._sizes.items()
        )
