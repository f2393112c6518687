"""Keeps this kernel's address space the same as the recorded one, but for where things lie.

Every range here is in Linux's addresses, and in whole pages. The kernel is only ever given
addresses that the map knows, so no call can reach into a hole where something else now lies.
"""

from itertools import count

from pagewalk.strace.addresses import AddressMap, Piece, gaps, joined
from pagewalk.strace.caller import Caller
from pagewalk.wire.schema import CONSTANTS

_WRITE = CONSTANTS["PROT_WRITE"]
_FIXED = CONSTANTS["MAP_FIXED"]
_POPULATE = CONSTANTS["MAP_POPULATE"]
_MAY_MOVE = CONSTANTS["MREMAP_MAYMOVE"]
_REMAP_FIXED = CONSTANTS["MREMAP_FIXED"]
_POPULATING_ADVICE = (CONSTANTS["MADV_POPULATE_READ"], CONSTANTS["MADV_POPULATE_WRITE"])


class Space:
    def __init__(self, caller: Caller, *, touch: bool) -> None:
        self.known = AddressMap()
        self.touched_bytes = 0
        self.untouched_bytes = 0
        self._caller = caller
        self._touching = touch
        self._placements = count()

    def map_anywhere(self, start: int, end: int, prot: int, flags: int) -> None:
        self.vacate(start, end)
        self._map(Piece(start, end, 0, next(self._placements), prot, flags), flags)

    def map_fixed(self, start: int, end: int, prot: int, flags: int) -> None:
        # MAP_FIXED cannot span buckets, so it joins only the pieces of one placement.
        runs = joined(self.known.take(start, end), lambda piece: piece.placement)
        unknown = list(gaps(runs, start, end))
        self._note_split(len(runs) + len(unknown))
        for run in runs:
            self._map(run._replace(prot=prot, flags=flags), flags | _FIXED)
        for gap in unknown:
            self._caller.note("MAP_FIXED where the log shows no mapping, so it maps anywhere")
            self.map_anywhere(*gap, prot, flags)

    def unmap(self, pieces: list[Piece]) -> None:
        """Unmaps pieces that were taken from the map."""
        self._call_on_each("munmap", pieces)

    def vacate(self, start: int, end: int) -> None:
        """Unmaps what is left in a range that Linux has given out anew."""
        for run in joined(self.known.take(start, end)):
            self._caller.call("munmap", run.here, run.size, note="Linux has reused these addresses")

    def protect(self, pieces: list[Piece], prot: int) -> None:
        """Changes pieces that were taken from the map, and puts them back."""
        self._call_on_each("mprotect", pieces, prot)
        self.known.put(piece._replace(prot=prot) for piece in pieces)
        for run in joined(piece for piece in pieces if not piece.prot & _WRITE):
            self._touch(run._replace(prot=prot))

    def advise(self, pieces: list[Piece], advice: int) -> None:
        size = sum(piece.size for piece in pieces)
        if advice in _POPULATING_ADVICE and not self._caller.can_populate(size):
            self._caller.note("too large to populate on this machine")
            advice = CONSTANTS["MADV_WILLNEED"]
        self._call_on_each("madvise", pieces, advice)

    def remap(self, pieces: list[Piece], old: range, new: range, flags: int) -> None:
        """Resizes or moves pieces that were taken from the map. `old` is where they were."""
        runs = joined(pieces, lambda piece: (piece.placement, piece.prot, piece.flags))
        if len(runs) == 1 and runs[0].size == len(old):
            self._remap_one(runs[0], new, flags)
            return

        # Where pieces stay as they are, only the map needs to learn that Linux has moved them.
        self._note_split(2)
        self.vacate(new.start, new.stop)
        kept_end, distance = old.start + len(new), new.start - old.start
        self.unmap([p.part(kept_end, old.stop) for p in pieces if p.end > kept_end])
        if len(new) > len(old) and pieces[-1].end == old.stop:
            *pieces, last = pieces
            self._remap_one(last, range(last.start + distance, new.stop), _MAY_MOVE)
        self.known.put(
            p.part(old.start, kept_end).moved_by(distance) for p in pieces if p.start < kept_end
        )
        if len(new) > len(old) and not self._caller.failure:
            for gap in list(gaps(self.known.within(new.start, new.stop), new.start, new.stop)):
                self.map_anywhere(*gap, runs[0].prot, runs[0].flags)

    def _remap_one(self, piece: Piece, new: range, flags: int) -> None:
        target = joined(self.known.within(new.start, new.stop), lambda each: each.placement)
        if flags & _REMAP_FIXED and len(target) == 1 and target[0].size == len(new):
            self.known.take(new.start, new.stop)
            placement = target[0].placement
            here = self._caller.call(
                "mremap", piece.here, piece.size, len(new), _MAY_MOVE | _REMAP_FIXED, target[0].here
            )
        else:
            self.vacate(new.start, new.stop)
            if flags & _REMAP_FIXED:
                self._caller.note("MREMAP_FIXED to no single known mapping, so it goes anywhere")
            elif len(new) > piece.size and not flags & _MAY_MOVE:
                self._caller.note("it may move here, where its neighbours are not Linux's")
            flags = _MAY_MOVE if len(new) > piece.size else flags & _MAY_MOVE
            here = self._caller.call("mremap", piece.here, piece.size, len(new), flags)
            placement = piece.placement if here == piece.here else next(self._placements)

        if here is None:
            self.unmap([piece])  # Linux no longer has it there
            return
        piece_now = Piece(new.start, new.stop, here, placement, piece.prot, piece.flags)
        self.known.put([piece_now])
        if len(new) > piece.size:
            self._touch(piece_now.part(new.start + piece.size, new.stop))

    def _map(self, piece: Piece, flags: int) -> None:
        if flags & _POPULATE and not self._caller.can_populate(piece.size):
            self._caller.note("too large to populate on this machine")
            flags &= ~_POPULATE
        here = self._caller.call("mmap", piece.here, piece.size, piece.prot, flags)
        if here is not None:
            piece = piece._replace(here=here, flags=piece.flags & ~_POPULATE)
            self.known.put([piece])
            if not flags & _POPULATE:
                self._touch(piece)

    def _touch(self, piece: Piece) -> None:
        if self._touching and piece.prot & _WRITE:
            touched = self._caller.touch(piece.here, piece.size)
            self.touched_bytes += touched
            self.untouched_bytes += piece.size - touched

    def _call_on_each(self, function: str, pieces: list[Piece], *args: int) -> None:
        runs = joined(pieces)
        self._note_split(len(runs))
        for run in runs:
            self._caller.call(function, run.here, run.size, *args)

    def _note_split(self, parts: int) -> None:
        if parts > 1:
            self._caller.was_split = True
            self._caller.note("one part of a call whose range is in one piece only on Linux")
