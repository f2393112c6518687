"""Which ids of a log belong to its first process, and the core that each of those runs on."""

from pagewalk.strace.log import ATTACHED, GONE, Call
from pagewalk.strace.syntax import CREATING_CALLS


class Threads:
    """Every id is a thread of the first process, unless the log shows otherwise."""

    def __init__(self, cores: int) -> None:
        self.count = 0
        self.other_processes = 0
        self._cores = cores
        self._core_of: dict[int | None, int] = {}
        self._created: set[int] = set()  # shown to have begun during the log, and still alive
        self._foreign: set[int] = set()
        self._first_has_ended = False
        self._first_unnamed = True
        self._announced: set[Call] = set()

    def observe(self, call: Call, *, is_last_line: bool) -> None:
        if call.name in CREATING_CALLS:
            self._creation(call, is_last_line)
        elif call.name == ATTACHED and call.thread is not None:
            self._created.add(call.thread)
        elif call.name == "exit_group" and self.is_ours(call.thread):
            self._first_has_ended = True
        elif call.name == GONE and call.thread is not None:
            self._first_has_ended |= call.thread not in self._created
            self._created.discard(call.thread)
            self._foreign.discard(call.thread)
            self._core_of.pop(call.thread, None)

    def is_ours(self, thread: int | None) -> bool:
        if thread is None:  # the only one left, which may be a child that outlives its parent
            return not (self._first_has_ended and self._foreign)
        return thread not in self._foreign

    def core_of(self, thread: int | None) -> int:
        """Threads go to cores in turn, in the order of their first memory calls."""
        if thread not in self._core_of:
            # On a terminal, the first thread shows its id only once there is a second.
            if None in self._core_of and thread not in self._created and self._first_unnamed:
                self._first_unnamed = False
                self._core_of[thread] = self._core_of[None]
            else:
                self._core_of[thread] = self.count % self._cores
                self.count += 1
        return self._core_of[thread]

    def _creation(self, call: Call, is_last_line: bool) -> None:
        """Acts at the first line if it can, since the child's lines may come before the last."""
        if call in self._announced:
            self._announced.remove(call)
            return
        if not call.result:
            return
        if not is_last_line:
            self._announced.add(call)
        is_thread = call.args[0] if call.args else call.name.startswith("clone")
        self._created.add(call.result)
        self.other_processes += not is_thread
        if is_thread and self.is_ours(call.thread):
            self._foreign.discard(call.result)
        else:
            self._foreign.add(call.result)
