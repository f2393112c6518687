"""Where each range of the recorded address space lies on this kernel."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sortedcontainers import SortedDict


class Piece(NamedTuple):
    """Linux's addresses from `start` to `end` are mapped here from `here` on.

    Pieces with one `placement` descend from one choice of address by this kernel, so they lie in
    one bucket. A piece never spans two of the kernel's VMAs.
    """

    start: int
    end: int
    here: int
    placement: int
    prot: int
    flags: int

    @property
    def size(self) -> int:
        return self.end - self.start

    def part(self, start: int, end: int) -> "Piece":
        start, end = max(start, self.start), min(end, self.end)
        return Piece(start, end, self.here + start - self.start, *self[3:])

    def moved_by(self, distance: int) -> "Piece":
        """The same memory here, after Linux has moved it."""
        return Piece(self.start + distance, self.end + distance, *self[2:])


class AddressMap:
    """Pieces that do not overlap, ordered by their Linux address."""

    def __init__(self) -> None:
        self._by_end: SortedDict[int, Piece] = SortedDict()

    def within(self, start: int, end: int) -> list[Piece]:
        """What is known of a range, cut to fit it."""
        return [piece.part(start, end) for piece in self._overlapping(start, end)]

    def below(self, address: int) -> Piece | None:
        """The piece that holds the byte just below an address."""
        return next(iter(self._overlapping(address - 1, address)), None)

    def take(self, start: int, end: int) -> list[Piece]:
        """Forgets a range, and returns what was known of it."""
        pieces = self._overlapping(start, end)
        for piece in pieces:
            del self._by_end[piece.end]
        if pieces and pieces[0].start < start:
            self.put([pieces[0].part(pieces[0].start, start)])
        if pieces and pieces[-1].end > end:
            self.put([pieces[-1].part(end, pieces[-1].end)])
        return [piece.part(start, end) for piece in pieces]

    def put(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            self._by_end[piece.end] = piece

    def _overlapping(self, start: int, end: int) -> list[Piece]:
        found = []
        for key in self._by_end.irange(minimum=start + 1) if start < end else ():
            piece = self._by_end[key]
            if piece.start >= end:
                break
            found.append(piece)
        return found


def joined(pieces: Iterable[Piece], alike: Callable[[Piece], object] | None = None) -> list[Piece]:
    """Makes one piece of those that are neighbours both on Linux and here, and are `alike`."""
    runs: list[Piece] = []
    for piece in pieces:
        last = runs[-1] if runs else None
        if (
            last
            and (last.end, last.here + last.size) == (piece.start, piece.here)
            and (alike is None or alike(last) == alike(piece))
        ):
            runs[-1] = last._replace(end=piece.end)
        else:
            runs.append(piece)
    return runs


def gaps(pieces: Iterable[Piece], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts of a range that the pieces leave out."""
    for piece in pieces:
        if start < piece.start:
            yield start, piece.start
        start = piece.end
    if start < end:
        yield start, end
