"""Decides when each logged call takes effect, and counts what became of it."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from pagewalk.strace.arguments import MEMORY_CALLS
from pagewalk.strace.caller import Caller, Target
from pagewalk.strace.log import Call, Log
from pagewalk.strace.space import Space
from pagewalk.strace.syntax import EXECUTING_CALLS
from pagewalk.strace.threads import Threads
from pagewalk.strace.translator import Skip, Translator
from pagewalk.wire.schema import PAGE_SIZE

# These need their range to be mapped, which is certain only at their first line. The others
# receive a range, which is certainly free only at their last.
_AT_FIRST_LINE = ("munmap", "mprotect", "madvise")
_LARGEST_SIZE = 1 << 57  # a call that seems to have succeeded with more is garbled
_MISMATCHES_SHOWN = 20


class Replay:
    """Iterating replays the log. It yields after each call, and now and then between calls."""

    def __init__(
        self, stream: BinaryIO | Log, filename: str, target: Target, *, cores: int, touch: bool
    ) -> None:
        """Takes a Log from a caller that wants the file checked before it boots a machine."""
        self._log = stream if isinstance(stream, Log) else Log(stream, filename)
        self._target = target
        self._threads = Threads(cores)
        self._caller = Caller(target)
        self._space = Space(self._caller, touch=touch)
        self._translator = Translator(self._caller, self._space)
        self._done_early: set[Call] = set()
        self._counts: Counter[str] = Counter()
        self._skipped: Counter[Skip] = Counter()
        self._mismatches: list[dict[str, Any]] = []

    @property
    def bytes_read(self) -> int:
        return self._log.source.bytes_read

    @property
    def calls(self) -> int:
        """The log's memory calls that have been replayed or skipped."""
        return self._counts["replayed"] + self._skipped.total()

    def __iter__(self) -> Iterator[None]:
        for event in self._log:
            if event is None or self._handle(*event):
                yield

    def summary(self) -> dict[str, Any]:
        """The counts so far. `mapped_bytes` comes from a snapshot of the kernel."""
        return {
            "calls": self.calls,
            "replayed": self._counts["replayed"],
            "skipped": self._skipped.total(),
            "mismatched": self._counts["mismatched"],
            "mapped_bytes": self._target.snapshot().mapped_bytes(),
            "threads": self._threads.count,
            "split": self._counts["split"],
            "file_mappings": self._translator.file_mappings,
            "touched_bytes": self._space.touched_bytes,
            "skipped_by_reason": {reason.name: n for reason, n in self._skipped.most_common()},
            "mismatches": list(self._mismatches),
            "notes": list(self._notes()),
        }

    def _handle(self, call: Call, is_last_line: bool) -> bool:
        """Whether a logged call has been dealt with."""
        if call.name not in MEMORY_CALLS:
            self._threads.observe(call, is_last_line=is_last_line)
            is_exec = is_last_line and call.name in EXECUTING_CALLS and call.result == 0
            if is_exec and self._threads.is_ours(call.thread):
                self._caller.begin(core=0)
                self._translator.execve()
            return is_exec
        if call in self._done_early:
            self._done_early.remove(call)
            return False
        if not is_last_line:
            if not self._begin(call):
                return False
            self._done_early.add(call)
        self._finish(call)
        return True

    def _begin(self, call: Call) -> bool:
        """Whether the call takes effect here, at its first line."""
        if call.name == "mremap" and call.args and not self._reason_to_skip(call):
            self._translator.begin_mremap(call, *call.args)
        return call.name in _AT_FIRST_LINE and (call.ended or call.name == "munmap")

    def _reason_to_skip(self, call: Call) -> Skip | None:
        if not self._threads.is_ours(call.thread):
            return Skip.other_process
        if call.failed:
            return Skip.failed_on_linux
        if call.args is None or max(call.args[1:], default=0) > _LARGEST_SIZE:
            return Skip.incomplete
        if call.result is None:
            # An munmap that never returned has still begun, and valid arguments do not fail.
            is_valid_munmap = call.name == "munmap" and call.args[0] % PAGE_SIZE == 0
            return None if is_valid_munmap else Skip.incomplete
        return None

    def _finish(self, call: Call) -> None:
        reason = self._reason_to_skip(call)
        if reason is not Skip.other_process:
            self._caller.begin(self._threads.core_of(call.thread))
        reason = reason or self._translator.replay(call, call.args or (), call.result or 0)
        if reason:
            self._skipped[reason] += 1
            return
        self._counts["replayed"] += 1
        self._counts["split"] += self._caller.was_split
        if self._caller.failure:
            self._counts["mismatched"] += 1
            if len(self._mismatches) < _MISMATCHES_SHOWN:
                self._mismatches.append({"line": call.line, "message": self._caller.failure})

    def _notes(self) -> Iterator[str]:
        if self._translator.file_mappings:
            yield "File mappings are replayed as anonymous ones."
        if self._threads.other_processes:
            others = self._threads.other_processes
            yield f"Only the first process is replayed, and not the {others} that it started."
        if self._translator.saw_another_heap:
            yield (
                "The log has the heaps of several programs, but not the fork or execve between "
                "them. Record it with -e trace=memory,process."
            )
        if self._space.untouched_bytes:
            yield "Memory was too small to touch every page. Raise it with --set memory=SIZE."
        if self._log.cut_off:
            yield "The last line is cut off, and was left out."
        if self._log.finished and not self._counts["replayed"] and not self._skipped:
            yield "The log has no memory calls. Record it with -e trace=memory,process."
