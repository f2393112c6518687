"""Joins the lines of a log into calls, and puts their beginnings and ends in order.

A call is reported twice, at its first line and at its last. The first report is held back until
the call's result is known, so that a failed munmap unmaps nothing and the lines of a vfork's
child are known as the child's.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO, NamedTuple

from pagewalk.errors import InputError
from pagewalk.language.files import in_file
from pagewalk.strace import syntax
from pagewalk.strace.arguments import MEMORY_CALLS, creates_thread, read_arguments
from pagewalk.strace.source import Source
from pagewalk.strace.syntax import CREATING_CALLS, FOLLOWED_CALLS, Ending, Start
from pagewalk.wire.schema import PAGE_SIZE

# Names for what is no call: a thread's end, and strace's word that it follows a new one.
GONE, ATTACHED = "gone", "attached"

_LOOKAHEAD = 50_000  # events; a call that stays unfinished for longer is reported without result
_FIRST_LINE_WITHIN = 16 << 20
_HOW_TO_RECORD = "Record one with `strace -f -o LOG PROGRAM`."
_EMPTY = f"The file is empty. {_HOW_TO_RECORD}"
_BINARY = f"The file is binary, not an strace log. {_HOW_TO_RECORD}"
_OTHER_TEXT = f"The file has no strace lines, so it is not a log. {_HOW_TO_RECORD}"
_ONLY_SUMMARY = "The file has only strace's summary. Record again without -c."
_SCENARIO = "The file is a scenario, not an strace log. Use `pagewalk run`."


@dataclass(slots=True, eq=False)
class Call:
    """`args` is None if the log lacks the first line, and `result` unless the call succeeded."""

    name: str
    thread: int | None
    line: int
    args: tuple[int, ...] | None = None
    result: int | None = None
    failed: bool = False
    ended: bool = False


class Event(NamedTuple):
    call: Call
    is_last_line: bool


class Log:
    """Iterates over events, with a None now and then while it reads lines that give none."""

    def __init__(self, stream: BinaryIO, filename: str) -> None:
        """Reads as far as the first line of strace's, and raises InputError if there is none."""
        self.source = Source(stream)
        self.cut_off = False
        self.finished = False
        self._line = 0
        self._events: deque[Event] = deque()
        self._unfinished: dict[int | None, Call] = {}
        self._interrupted: Start | None = None  # a line that other output has broken into
        self._address_digits: set[int] = set()
        self._every_line_has_id = False
        self._filename = filename
        batches = iter(self.source)
        try:
            self._batches = chain([self._find_first_line(batches)], batches)
        except InputError as error:
            raise in_file(filename, error) from None

    def __iter__(self) -> Iterator[Event | None]:
        try:
            yield from self._read_events()
        except InputError as error:
            raise in_file(self._filename, error) from None

    def _read_events(self) -> Iterator[Event | None]:
        events = self._events
        for batch in self._batches:
            for line in batch:
                self._line += 1
                if self._interrupted or syntax.may_matter(line):
                    self._read(line)
            while events and (events[0].call.ended or len(events) > _LOOKAHEAD):
                yield events.popleft()
            yield None
        self._line += 1
        self._read(self.source.unterminated, may_be_cut=True)
        self.cut_off |= self._interrupted is not None
        for thread in list(self._unfinished):
            self._abandon(thread)
        while events:
            yield events.popleft()
        self.finished = True

    def _find_first_line(self, batches: Iterator[list[str]]) -> list[str]:
        """Reads up to the first batch with a line of strace's, or says what the file is instead."""
        problem = _EMPTY
        for batch in batches:
            # The last batch is followed by a line that no newline ends.
            for line in (*batch, self.source.unterminated):
                if "\0" in line:
                    raise InputError(_BINARY)
                if syntax.is_from_strace(line):
                    self._every_line_has_id = syntax.begins_with_id(line)
                    return batch
                if line.startswith("steps:"):
                    problem = _SCENARIO
                elif "usecs/call" in line:
                    problem = _ONLY_SUMMARY
                elif problem is _EMPTY and line.strip():
                    problem = _OTHER_TEXT
            self._line += len(batch)
            if self.source.bytes_read > _FIRST_LINE_WITHIN:
                break
        raise InputError(problem)

    def _read(self, line: str, *, may_be_cut: bool = False) -> None:
        if (attached := syntax.attached_thread(line)) is not None:
            self._announce(ATTACHED, attached)
        start = syntax.read_start(line)
        if start and self._every_line_has_id and start.thread is None:
            start = None
        if start and start.kind == "notice":
            self._notice(start)
            return
        if start:
            self._interrupted = start if start.name in FOLLOWED_CALLS else None
        elif self._interrupted and syntax.is_from_strace(line):
            self._interrupted = None
        start = self._interrupted
        if start and (ending := syntax.read_ending(line)):
            self._interrupted = None
            call = self._begin(start) if start.kind == "called" else self._resume(start)
            if call and may_be_cut and self._is_cut(call, ending):
                self.cut_off = True
                if start.kind == "called":
                    self._events.pop()
                    return
                ending = Ending()
            if call:
                self._end(call, start.thread, ending)

    def _notice(self, notice: Start) -> None:
        is_gone, thread = syntax.departed_thread(notice)
        if is_gone:
            self._interrupted = None
            self._abandon(thread)
            self._announce(GONE, thread)

    def _announce(self, name: str, thread: int | None) -> None:
        self._events.append(Event(Call(name, thread, self._line, ended=True), True))

    def _begin(self, start: Start) -> Call | None:
        args: tuple[int, ...] | None = ()
        if start.name in MEMORY_CALLS:
            args = read_arguments(start.name, start.rest)
        elif start.name in CREATING_CALLS:
            hides_flags = start.name == "clone3" and start.rest.startswith("0x")
            args = () if hides_flags else (creates_thread(start.rest),)
        if args is None:
            return None
        self._abandon(start.thread)
        call = Call(start.name, start.thread, self._line, args)
        self._events.append(Event(call, False))
        return call

    def _resume(self, start: Start) -> Call:
        # On a terminal, strace leaves the id out whenever it follows only one thread.
        for thread in (start.thread, None) if start.thread else tuple(self._unfinished):
            if thread in self._unfinished and self._unfinished[thread].name == start.name:
                return self._unfinished.pop(thread)
        self._abandon(start.thread)
        return Call(start.name, start.thread, self._line)

    def _end(self, call: Call, thread: int | None, ending: Ending) -> None:
        if ending.unfinished:
            self._unfinished[thread] = call
            return
        call.result, call.failed, call.ended = ending.value, ending.failed, True
        self._events.append(Event(call, True))
        if call.result and call.name in ("mmap", "mremap", "brk"):
            self._address_digits.add(len(hex(call.result)))

    def _abandon(self, thread: int | None) -> None:
        if call := self._unfinished.pop(thread, None):
            self._end(call, thread, Ending())

    def _is_cut(self, call: Call, ending: Ending) -> bool:
        """Whether the address at the very end of the file has lost digits."""
        if ending.value is None or call.name not in ("mmap", "mremap", "brk"):
            return False
        if not self.source.unterminated[-1].isalnum():
            return False
        asked = call.args[0] if call.args else 0
        if asked and (ending.value == asked or hex(asked).startswith(hex(ending.value))):
            return ending.value != asked
        if ending.value == 0 or (call.name != "brk" and ending.value % PAGE_SIZE):
            return True
        return len(hex(ending.value)) < min(self._address_digits, default=0)
