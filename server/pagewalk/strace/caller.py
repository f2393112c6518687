"""Makes the kernel calls that stand for one logged call, and keeps frames from running out."""

from collections.abc import Sequence
from typing import Protocol

from pagewalk.guest.results import Outcome
from pagewalk.wire.schema import PAGE_SIZE, WORD_MASK
from pagewalk.wire.state import State
from pagewalk.wire.writing import spell_call

# Touching stops with this share of the frames free, for the nodes that later mappings need.
_RESERVED_SHARE = 8
_ENTRIES_PER_TABLE = 512
_TABLES_AT_THE_EDGES = 6 * PAGE_SIZE


class Target(Protocol):
    def run(
        self,
        function: str,
        args: Sequence[int],
        *,
        core: int = 0,
        text: str | None = None,
        note: str | None = None,
    ) -> Outcome: ...

    def snapshot(self) -> State: ...


class Caller:
    """`notes` go with every kernel call until `begin` announces the next logged one."""

    def __init__(self, target: Target) -> None:
        self.notes: list[str] = []
        self.failure: str | None = None
        self.was_split = False
        self._target = target
        self._core = 0
        self._reserve: int | None = None
        self._spare = 0  # the free bytes beyond the reserve, less what was spent since asking
        self._may_have_more = True

    def begin(self, core: int) -> None:
        self._core, self.notes, self.failure, self.was_split = core, [], None, False

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def call(self, function: str, *args: int, note: str | None = None) -> int | None:
        """The call's value. If it fails, the logged call is a mismatch."""
        outcome = self._run(function, args, note or "; ".join(self.notes) or None)
        if outcome.error:
            self.failure = self.failure or f"{spell_call(function, args)} gave {outcome.error}"
        if function != "mprotect" and (function != "mmap" or args[0]):
            self._may_have_more = True
        return outcome.value

    def touch(self, address: int, size: int) -> int:
        """Stores to as many pages as memory allows, and returns their bytes."""
        size = min(size, self._affordable(size))
        if size:
            self._spend(size)
            self._run("touch", (address, size), "added, since strace sees no page faults")
        return size

    def can_populate(self, size: int) -> bool:
        """Whether there are frames for all of a range. If so, they count as taken."""
        if self._affordable(size) < size:
            return False
        self._spend(size)
        return True

    def _affordable(self, wanted: int) -> int:
        if _cost(wanted) > self._spare and self._may_have_more:
            free = (
                self._run("stat_free_phys_mem", (), "added, to see what memory allows").value or 0
            )
            self._reserve = self._reserve or free // _RESERVED_SHARE
            self._spare, self._may_have_more = free - self._reserve, False
        usable = max(0, self._spare - _TABLES_AT_THE_EDGES)
        return (usable - usable // _ENTRIES_PER_TABLE) // PAGE_SIZE * PAGE_SIZE

    def _spend(self, size: int) -> None:
        self._spare -= _cost(size)
        self._may_have_more = True  # since the cost is an upper bound

    def _run(self, function: str, args: Sequence[int], note: str | None) -> Outcome:
        words = [arg & WORD_MASK for arg in args]
        return self._target.run(
            function, words, core=self._core, text=spell_call(function, args), note=note
        )


def _cost(size: int) -> int:
    """At most this many bytes of frames back a range, with its page tables."""
    return size + size // _ENTRIES_PER_TABLE + _TABLES_AT_THE_EDGES
