"""The binary form of steps and keyframes. It holds numeric ids, so it never leaves the process."""

import zlib
from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pagewalk.wire.state import State, Step

STEP_WORDS = 9  # probe, core, call + 1, three arguments, file, line, end of its changes
CHANGE_WORDS = 5
FASTEST = 1

PlainChange = tuple[int, int, int, int, int]


class RecordedStep(NamedTuple):
    """A step, with the call that it belongs to. `changes` is None if they were left out."""

    probe: int
    core: int
    call: int | None
    args: tuple[int, int, int]
    file: str
    line: int
    changes: list[PlainChange] | None


class FileNames(dict[str, int]):
    """Numbers the source files that steps name, as they are first looked up."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __missing__(self, name: str) -> int:
        self[name] = len(self.names)
        self.names.append(name)
        return self[name]


class Chunk:
    """Consecutive steps as two flat arrays of words."""

    def __init__(self) -> None:
        self._steps = array("Q")
        self._changes = array("Q")

    def __len__(self) -> int:
        return len(self._steps) // STEP_WORDS

    def extend(self, steps: Sequence[Step], calls: Sequence[int | None], files: FileNames) -> None:
        words: list[int] = []
        changed: list[int] = []
        before = len(self._changes)
        for (probe, core, args, file, line, changes), call in zip(steps, calls, strict=True):
            for change in changes:
                changed += change
            call_word = 0 if call is None else call + 1
            words += (probe, core, call_word, *args, files[file], line, before + len(changed))
        self._steps.fromlist(words)
        self._changes.fromlist(changed)

    def replay_cost(self) -> int:
        """The steps to pass and the values to set, to get from one end to the other."""
        return len(self) + sum(self._changes[CHANGE_WORDS - 1 :: CHANGE_WORDS])

    def change_count(self) -> int:
        return len(self._changes) // CHANGE_WORDS

    def changes(self, start: int, stop: int) -> Iterator[PlainChange]:
        """The changes of the steps from `start` up to `stop`."""
        words = iter(self._changes[self._changes_before(start) : self._changes_before(stop)])
        return zip(words, words, words, words, words, strict=True)

    def fields(self) -> frozenset[int]:
        """The fields that its steps change."""
        return frozenset(self._changes[::CHANGE_WORDS])

    def last_change(self, fields: Collection[int], key: int, stop: int) -> int | None:
        """The index of the last step before `stop` that changes one of these fields of a key."""
        end = self._changes_before(stop)
        changed, keys, runs = (self._changes[word:end:CHANGE_WORDS] for word in (0, 1, 4))
        if key not in keys and max(runs, default=1) == 1:
            return None
        for index in reversed(range(len(keys))):
            if 0 <= key - keys[index] < runs[index] and changed[index] in fields:
                ends = self._steps[STEP_WORDS - 1 :: STEP_WORDS]
                return bisect_right(ends, index * CHANGE_WORDS)
        return None

    def steps(self, start: int, stop: int, files: FileNames) -> Iterator[RecordedStep]:
        for index in range(start, stop):
            offset = index * STEP_WORDS
            probe, core, call, first, second, third, file, line, _ = self._steps[
                offset : offset + STEP_WORDS
            ]
            yield RecordedStep(
                probe,
                core,
                call - 1 if call else None,
                (first, second, third),
                files.names[file],
                line,
                list(self.changes(index, index + 1)),
            )

    def copy(self) -> "Chunk":
        twin = Chunk()
        twin._steps, twin._changes = self._steps[:], self._changes[:]
        return twin

    def pack(self) -> bytes:
        return _pack([self._steps, self._changes])

    @staticmethod
    def unpack(data: bytes) -> "Chunk":
        chunk = Chunk()
        chunk._steps, chunk._changes = _unpack(data)
        return chunk

    def _changes_before(self, index: int) -> int:
        return self._steps[index * STEP_WORDS - 1] if index else 0


def pack_state(state: State) -> bytes:
    return _pack(
        [array("Q", list(part)) for column in state.columns for part in (column, column.values())]
    )


def unpack_state(data: bytes) -> State:
    parts = _unpack(data)
    state = State()
    state.columns = [
        dict(zip(keys, values, strict=True))
        for keys, values in zip(parts[::2], parts[1::2], strict=True)
    ]
    return state


def _pack(parts: list["array[int]"]) -> bytes:
    lengths = array("Q", [len(parts), *map(len, parts)])
    return zlib.compress(b"".join([lengths, *parts]), FASTEST)


def _unpack(data: bytes) -> list["array[int]"]:
    words = array("Q", zlib.decompress(data))
    offset = 1 + words[0]
    parts = []
    for length in words[1:offset]:
        parts.append(words[offset : offset + length])
        offset += length
    return parts
