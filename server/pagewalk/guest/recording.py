"""Assembles the agent's records into steps, and keeps the state that they lead to."""

from collections import defaultdict

from pagewalk.wire.schema import FIELDS, PAGE_SIZE
from pagewalk.wire.state import Change, State, Step

_TLB = FIELDS["tlb.cores"].id
_WORD = FIELDS["word.value"].id

# A step with more changes than this stands for bulk work, whose intermediate values nobody sees.
_MOST_UNMERGED_CHANGES = 256


def merged(changes: list[Change]) -> list[Change]:
    """The same effect, with one change for each field and key."""
    # A run overlaps other keys, so only the stretches between runs can be reordered.
    result: list[Change] = []
    stretch: dict[tuple[int, int], Change] = {}
    for change in changes:
        if change.run > 1:
            result += stretch.values()
            result.append(change)
            stretch = {}
        elif (earlier := stretch.get(change[:2])) is None:
            stretch[change[:2]] = change
        else:
            stretch[change[:2]] = Change(change.field, change.key, earlier.old, change.new)
    result += stretch.values()
    return [change for change in result if change.old != change.new]


class Recording:
    """The `tlb` and `word` entities exist only here: the kernel keeps no such tables.

    A core may hold a translation from its access until its next flush of that page, and a word
    keeps the value that an access saw until its frame is zeroed.
    """

    def __init__(self, state: State) -> None:
        self.state = state
        self._steps: list[Step] = []
        self._changes: list[Change] = []
        self._words_by_frame: defaultdict[int, set[int]] = defaultdict(set)
        for address in state.columns[_WORD]:
            self._words_by_frame[address // PAGE_SIZE].add(address)

    def begin_step(
        self, probe: int, core: int, args: tuple[int, int, int], at: tuple[str, int]
    ) -> None:
        self._close_step()
        self._steps.append(Step(probe, core, args, at[0], at[1], self._changes))

    def change(self, change: Change) -> None:
        self._changes.append(change)
        field, key, _, new, run = change
        self.state.set(field, key, new, run)

    def observe(self, field: int, key: int, value: int) -> None:
        old = self.state.columns[field].get(key, 0)
        if old == value:
            return
        self.change(Change(field, key, old, value))
        if field == _WORD and value:
            self._words_by_frame[key // PAGE_SIZE].add(key)

    def cached(self, core: int, page: int) -> None:
        self.observe(_TLB, page, self.state.columns[_TLB].get(page, 0) | 1 << core)

    def flushed(self, core: int, start: int, size: int) -> None:
        cached = self.state.columns[_TLB]
        if size // PAGE_SIZE < len(cached):
            pages = [page for page in range(start, start + size, PAGE_SIZE) if page in cached]
        else:
            pages = sorted(page for page in cached if start <= page < start + size)
        for page in pages:
            self.observe(_TLB, page, cached[page] & ~(1 << core))

    def zeroed(self, frame: int) -> None:
        for address in sorted(self._words_by_frame.pop(frame // PAGE_SIZE, ())):
            self.observe(_WORD, address, 0)

    def take_closed_steps(self) -> list[Step]:
        """All but the latest step, to which changes may still be added."""
        closed, self._steps = self._steps[:-1], self._steps[-1:]
        return closed

    def take_all_steps(self) -> list[Step]:
        self._close_step()
        steps, self._steps = self._steps, []
        return steps

    def _close_step(self) -> None:
        if len(self._changes) > _MOST_UNMERGED_CHANGES:
            self._changes[:] = merged(self._changes)
        self._changes = []
