"""A machine's steps on disk, with keyframes so that any position is cheap to reach."""

import threading
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.trace.chunk import Chunk, FileNames, RecordedStep, pack_state, unpack_state
from pagewalk.trace.spool import Extent, Spool
from pagewalk.wire.state import State, Step

STEP_LIMIT = 5_000_000
SEGMENTS_PER_LIMIT = 32
CHUNK_STEPS = 512
CHUNK_CHANGES = 8192
# A step with more changes has a chunk to itself, so that its neighbours are read without them.
MOST_LISTED_CHANGES = 10_000
LEAST_KEYFRAME_DISTANCE = 4096


class Piece(NamedTuple):
    """A chunk or a keyframe: the position at which it begins, and where it is stored."""

    position: int
    extent: Extent
    fields: frozenset[int] = frozenset()  # those that a chunk changes
    outline: RecordedStep | None = None  # the one step of a chunk, if it has very many changes


class Segment:
    """A stretch of the trace in a file of its own. It begins with a keyframe."""

    def __init__(self, position: int, keyframe: bytes) -> None:
        self.position = position
        self.spool = Spool()
        self.chunks: list[Piece] = []
        self.keyframes = [Piece(position, self.spool.append(keyframe))]


def _latest(pieces: list[Piece], position: int) -> Piece:
    return pieces[bisect_right(pieces, position, key=lambda piece: piece.position) - 1]


class Trace:
    """The steps between the positions `first` and `end`. One thread writes; any may read."""

    def __init__(self, initial: State, *, limit: int = STEP_LIMIT) -> None:
        self.first = 0
        self.end = 0
        self._limit = limit
        self._lock = threading.Lock()
        self._files = FileNames()
        self._segments = [Segment(0, pack_state(initial))]
        self._tail = Chunk()
        self._field_sets: dict[frozenset[int], frozenset[int]] = {}  # few differ, so pieces share
        self._has_gap = False  # A write failed, so later steps would not follow on from `end`.
        self._cost_since_keyframe = 0

    def append(self, steps: Sequence[Step], calls: Sequence[int | None]) -> None:
        """Adds steps, each with the id of its call."""
        with self._lock:
            if self._has_gap:
                return
            start, self._has_gap = 0, True
            for index, step in enumerate(steps):
                if len(step.changes) > MOST_LISTED_CHANGES:
                    self._extend(steps[start:index], calls[start:index])
                    self._add_large_step(step, calls[index])
                    start = index + 1
            self._extend(steps[start:], calls[start:])
            self._has_gap = False

    def checkpoint(self, state: State) -> None:
        """Offers the state at `end` as a keyframe, and drops the oldest steps beyond the limit.

        A keyframe is taken once replaying from the last one costs about as much as loading a new
        one. So keyframes take space in proportion to the steps, and a seek takes time in
        proportion to the state, however large either grows.
        """
        segment_is_full = self.end - self._segments[-1].position > self._limit // SEGMENTS_PER_LIMIT
        cost = self._cost_since_keyframe
        if segment_is_full or (
            cost >= LEAST_KEYFRAME_DISTANCE and cost >= sum(map(len, state.columns)) // 2
        ):
            self._add_keyframe(pack_state(state), in_new_segment=segment_is_full)
        while self.end - self.first > self._limit and len(self._segments) > 1:
            with self._lock:
                self._segments.pop(0).spool.close()
                self.first = self._segments[0].position

    def steps(self, start: int, stop: int) -> Iterator[RecordedStep]:
        """The steps that lead from position `start` to `stop`."""
        for chunk, low, high in self._chunks(start, stop):
            yield from chunk.steps(low, high, self._files)

    def outlines(self, start: int, stop: int) -> Iterator[RecordedStep]:
        """As `steps`, but a step with very many changes comes without them."""
        while start < stop:
            piece = self._piece_at(start)
            if piece and piece.outline:
                yield piece.outline
                start += 1
            else:
                chunk, low, high = next(self._chunks(start, stop))
                yield from chunk.steps(low, high, self._files)
                start += high - low

    def last_change(self, fields: Collection[int], key: int, before: int) -> int | None:
        """The position, `before` at most, after the latest change to one of a key's fields."""
        while before > self.first:
            piece = self._piece_at(before - 1)
            if piece and piece.fields.isdisjoint(fields):
                before = piece.position
                continue
            position, chunk = self._chunk_at(before - 1)
            if (index := chunk.last_change(fields, key, before - position)) is not None:
                return position + index + 1
            before = position
        return None

    def state_at(self, position: int) -> State:
        with self._lock:
            segment = self._segment_at(position)
            keyframe = _latest(segment.keyframes, position)
            data = segment.spool.read(keyframe.extent)
        state = unpack_state(data)
        for chunk, low, high in self._chunks(keyframe.position, position):
            for field, key, _, new, run in chunk.changes(low, high):
                state.set(field, key, new, run)
        return state

    def close(self) -> None:
        with self._lock:
            while self._segments:
                self._segments.pop().spool.close()

    def _add_keyframe(self, data: bytes, *, in_new_segment: bool) -> None:
        with self._lock:
            self._flush_tail()
            if in_new_segment:
                self._segments.append(Segment(self.end, data))
            else:
                segment = self._segments[-1]
                segment.keyframes.append(Piece(self.end, segment.spool.append(data)))
            self._cost_since_keyframe = 0

    def _extend(self, steps: Sequence[Step], calls: Sequence[int | None]) -> None:
        start = 0
        while start < len(steps):
            stop = min(len(steps), start + CHUNK_STEPS - len(self._tail))
            self._tail.extend(steps[start:stop], calls[start:stop], self._files)
            self.end += stop - start
            start = stop
            if len(self._tail) >= CHUNK_STEPS or self._tail.change_count() >= CHUNK_CHANGES:
                self._flush_tail()

    def _add_large_step(self, step: Step, call: int | None) -> None:
        self._flush_tail()
        self._tail.extend([step], [call], self._files)
        self.end += 1
        probe, core, args, file, line, _ = step
        self._flush_tail(RecordedStep(probe, core, call, args, file, line, None))

    def _flush_tail(self, outline: RecordedStep | None = None) -> None:
        if len(self._tail):
            segment = self._segment_at(self.end)
            extent = segment.spool.append(self._tail.pack())
            fields = self._tail.fields()
            fields = self._field_sets.setdefault(fields, fields)
            segment.chunks.append(Piece(self.end - len(self._tail), extent, fields, outline))
            self._cost_since_keyframe += self._tail.replay_cost()
            self._tail = Chunk()

    def _chunks(self, start: int, stop: int) -> Iterator[tuple[Chunk, int, int]]:
        """Each chunk with steps between two positions, and the indices of those steps in it."""
        while start < stop:
            position, chunk = self._chunk_at(start)
            high = min(len(chunk), stop - position)
            yield chunk, start - position, high
            start = position + high

    def _piece_at(self, position: int) -> Piece | None:
        """The stored chunk with the step that follows a position, or None for the tail."""
        with self._lock:
            self._segment_at(position + 1)
            if position >= self.end - len(self._tail):
                return None
            return _latest(self._segment_at(position).chunks, position)

    def _chunk_at(self, position: int) -> tuple[int, Chunk]:
        with self._lock:
            self._segment_at(position + 1)
            segment = self._segment_at(position)
            tail_position = self.end - len(self._tail)
            if position >= tail_position:
                return tail_position, self._tail.copy()
            piece = _latest(segment.chunks, position)
            data = segment.spool.read(piece.extent)
        return piece.position, Chunk.unpack(data)

    def _segment_at(self, position: int) -> Segment:
        if not self._segments:
            raise InputError("This machine was deleted, and its steps with it. Start a new one.")
        if position > self.end:
            raise InputError(f"Step {position} has not happened yet. The latest is {self.end}.")
        if position < self.first:
            raise InputError(
                f"Step {position} is no longer kept: the limit is {self._limit:,} steps for each "
                f"machine. The earliest is {self.first}."
            )
        return next(each for each in reversed(self._segments) if each.position <= position)
