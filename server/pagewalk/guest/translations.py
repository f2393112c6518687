"""Which cores may have which translations cached: each one from its access to its next flush.

What QEMU's TLBs really hold depends on the wall clock, so no check rests on that.
"""

from typing import NamedTuple

from pagewalk.guest.waits import cores_in, name_cores
from pagewalk.wire.schema import PAGE_SIZE

_MOST_HAZARDS = 20


class Hazard(NamedTuple):
    """A frame was freed while a TLB may still lead to it. `step` is the position after that."""

    text: str
    by_application: bool
    step: int | None


def _keys_in(table: dict[int, dict[int, int]], start: int, size: int) -> list[int]:
    if size // PAGE_SIZE < len(table):
        return [key for key in range(start, start + size, PAGE_SIZE) if key in table]
    return sorted(key for key in table if start <= key < start + size)


class Translations:
    def __init__(self) -> None:
        self.hazards: list[Hazard] = []
        # The same bits for cores, by page and then frame, and by frame and then page.
        self._by_page: dict[int, dict[int, int]] = {}
        self._by_frame: dict[int, dict[int, int]] = {}

    def cached(self, core: int, page: int, frame: int) -> int:
        """Gives the cores that may now have the page cached."""
        frames = self._by_page.setdefault(page, {})
        cores = frames[frame] = frames.get(frame, 0) | 1 << core
        self._by_frame.setdefault(frame, {})[page] = cores
        for others in frames.values():
            cores |= others
        return cores

    def flushed(self, core: int, start: int, size: int) -> list[int]:
        """Gives the pages of the range that any core had cached."""
        pages = _keys_in(self._by_page, start, size)
        for page in pages:
            for frame, cores in list(self._by_page[page].items()):
                self._set(page, frame, cores & ~(1 << core))
        return pages

    def flushed_everywhere(self) -> None:
        self._by_page.clear()
        self._by_frame.clear()

    def freed(self, first: int, count: int, *, by_application: bool, step: int | None) -> None:
        for frame in _keys_in(self._by_frame, first, count * PAGE_SIZE):
            for page, cores in self._by_frame[frame].items():
                if len(self.hazards) == _MOST_HAZARDS:
                    return
                text = (
                    f"the frame at {frame:#x} was freed while {name_cores(cores_in(cores))} "
                    f"may still have had it in a TLB, for the page at {page:#x}"
                )
                self.hazards.append(Hazard(text, by_application, step))

    def _set(self, page: int, frame: int, cores: int) -> None:
        for table, outer, inner in ((self._by_page, page, frame), (self._by_frame, frame, page)):
            if cores:
                table[outer][inner] = cores
            else:
                del table[outer][inner]
                if not table[outer]:
                    del table[outer]
