"""What each of Linux's memory calls means for the replayed address space."""

from enum import Enum

from pagewalk.strace.addresses import Piece, joined
from pagewalk.strace.caller import Caller
from pagewalk.strace.log import Call
from pagewalk.strace.space import Space
from pagewalk.wire.schema import CONSTANTS, PAGE_SIZE, WORD_MASK


def _bits(*names: str) -> int:
    return sum(CONSTANTS[name] for name in names)


_PERMISSIONS = _bits("PROT_READ", "PROT_WRITE", "PROT_EXEC")
_KEPT_FLAGS = _bits("MAP_NORESERVE", "MAP_STACK", "MAP_DENYWRITE", "MAP_POPULATE")
_HEAP_PROT = _bits("PROT_READ", "PROT_WRITE")
_HEAP_FLAGS = _bits("MAP_PRIVATE", "MAP_ANONYMOUS")
_ADVICE = {value for name, value in CONSTANTS.items() if name.startswith("MADV_")}
_DEFAULT_HUGE_SHIFT = 21
# No heap moves this far in one call. Another process's heap lies further away, almost always.
_FARTHEST_BREAK = 64 << 30


class Skip(Enum):
    """Why a call is not replayed. The names are the keys of `skipped_by_reason`."""

    failed_on_linux = "failed on Linux"
    mapped_before_log = "touched only memory that the log does not show being mapped"
    other_process = "made by another process"
    incomplete = "cut short or garbled in the log"
    unknown_advice = "gave advice that this kernel does not know"


def _whole_pages(size: int, page: int = PAGE_SIZE) -> int:
    return -(-size // page) * page


class Translator:
    """Each call gives None if it was replayed, or else the reason why not."""

    def __init__(self, caller: Caller, space: Space) -> None:
        self.file_mappings = 0
        self.saw_another_heap = False
        self._caller = caller
        self._space = space
        self._heap: range | None = None
        self._moving: dict[Call, list[Piece]] = {}

    def replay(self, call: Call, args: tuple[int, ...], result: int) -> Skip | None:
        if call.name == "mmap":
            self._mmap(result, *args[1:])
            return None
        if call.name == "brk":
            return self._brk(args[0], result)
        if call.name == "mremap":
            return self._mremap(call, result, *args)

        start, end = args[0], args[0] + _whole_pages(args[1])
        if call.name == "madvise" and args[2] not in _ADVICE:
            return Skip.unknown_advice
        known = self._space.known
        pieces = known.within(start, end) if call.name == "madvise" else known.take(start, end)
        if not pieces:
            return Skip.mapped_before_log
        if call.name == "munmap":
            self._space.unmap(pieces)
        elif call.name == "mprotect":
            self._space.protect(pieces, args[2] & _PERMISSIONS)
        else:
            self._space.advise(pieces, args[2])
        return None

    def begin_mremap(self, call: Call, start: int, size: int, _: int, flags: int) -> None:
        """Frees the old addresses, which another thread may get before the last line."""
        if size and not flags & CONSTANTS["MREMAP_DONTUNMAP"] and call not in self._moving:
            self._moving[call] = self._space.known.take(start, start + _whole_pages(size))

    def execve(self) -> None:
        self._caller.note("execve empties the address space")
        for run in joined(self._space.known.take(0, WORD_MASK)):
            self._caller.call("munmap", run.here, run.size)
        self._heap = None

    def _mmap(self, start: int, size: int, prot: int, flags: int) -> None:
        page = PAGE_SIZE
        if flags & CONSTANTS["MAP_HUGETLB"]:
            self._caller.note("huge pages, replayed as small ones")
            page = max(
                page, 1 << (flags >> CONSTANTS["MAP_HUGE_SHIFT"] & 63 or _DEFAULT_HUGE_SHIFT)
            )
        if not flags & CONSTANTS["MAP_ANONYMOUS"]:
            self._caller.note("a file mapping, replayed as an anonymous one")
            self.file_mappings += 1
        sharing = flags & CONSTANTS["MAP_SHARED"] or CONSTANTS["MAP_PRIVATE"]
        flags_here = sharing | CONSTANTS["MAP_ANONYMOUS"] | flags & _KEPT_FLAGS
        place = (
            self._space.map_fixed if flags & CONSTANTS["MAP_FIXED"] else self._space.map_anywhere
        )
        place(start, start + _whole_pages(size, page), prot & _PERMISSIONS, flags_here)

    def _mremap(
        self, call: Call, result: int, start: int, old_size: int, new_size: int, flags: int
    ) -> Skip | None:
        self.begin_mremap(call, start, old_size, new_size, flags)
        old = range(start, start + _whole_pages(old_size))
        new = range(result, result + _whole_pages(new_size))
        moving = self._moving.pop(call, None)
        pieces = self._space.known.within(start, start + PAGE_SIZE) if moving is None else moving
        if not pieces:
            self._space.vacate(new.start, new.stop)
            return Skip.mapped_before_log
        if moving is None:
            self._caller.note("an mremap that leaves the old mapping, replayed as a new one")
            self._space.map_fixed(new.start, new.stop, pieces[0].prot, pieces[0].flags)
        else:
            self._space.remap(pieces, old, new, flags)
        return None

    def _brk(self, asked: int, result: int) -> Skip | None:
        """brk returns the old break when it fails, and when it is only asked for it."""
        end = _whole_pages(result)
        heap = range(end, end) if self._heap is None else self._heap
        if abs(end - heap.stop) > _FARTHEST_BREAK:
            self.saw_another_heap = True
            return Skip.other_process
        self._heap = range(heap.start, max(end, heap.start))
        if self._heap.stop != heap.stop:
            self._caller.note("brk: the heap")
            self._resize_heap(heap, self._heap.stop)
        return Skip.failed_on_linux if asked and asked != result else None

    def _resize_heap(self, heap: range, end: int) -> None:
        """Only the heap's top piece is resized: mprotect or munmap may have split the rest."""
        known = self._space.known
        below = known.below(heap.stop)
        top = below.part(heap.start, heap.stop) if below and heap else None
        if top and top.start < end and (top.prot, top.flags) == (_HEAP_PROT, _HEAP_FLAGS):
            pieces = known.take(top.start, top.end)
            old, new = range(top.start, top.end), range(top.start, end)
            self._space.remap(pieces, old, new, CONSTANTS["MREMAP_MAYMOVE"])
        elif end > heap.stop:
            self._space.map_anywhere(heap.stop, end, _HEAP_PROT, _HEAP_FLAGS)
        else:
            self._space.unmap(known.take(end, heap.stop))
