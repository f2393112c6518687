"""Runs one group of a scenario on a machine: a lone line, or the lines of a `together`.

It leaves marks in the machine's journal, from which a replay finds its place in the scenario:
`{"line": 3}` where a line starts, with a `"problem"` if it could not, and `{"followed": 2}` where
a move of the schedule is complete.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.results import Outcome, Progress
from pagewalk.guest.script import Answer, Move
from pagewalk.machine.journal.entries import Mark
from pagewalk.machine.machine import Machine
from pagewalk.scenario.expectation import can_judge, cause_of, judge
from pagewalk.scenario.model import Line, Scenario, Schedule
from pagewalk.scenario.scope import Scope, values_before
from pagewalk.trace.calls import Call


@dataclass(slots=True)
class LineResult:
    """`passed` is None until the line has ended, and `problem` says why it is False."""

    line: Line
    index: int
    group: int
    call: int | None = None
    passed: bool | None = None
    problem: str | None = None
    outcome: Outcome | None = None


def results_for(scenario: Scenario) -> Iterator[list[LineResult]]:
    """Each group's results, before anything has run."""
    first = 0
    for group, lines in enumerate(scenario.groups):
        yield [LineResult(line, index, group) for index, line in enumerate(lines, first)]
        first += len(lines)


def misplaced_mark() -> InputError:
    return InputError("The journal's calls do not fit its scenario. Save the journal again.")


class GroupRun:
    """Each core runs its lines in order. The schedule says who moves, and after it the seed."""

    def __init__(self, results: list[LineResult], schedule: Schedule, machine: Machine) -> None:
        self.failed = 0
        self.calls: dict[int, Call] = {}  # by the index of their line
        self.missed: Move | Answer | None = None  # the move at which the schedule was given up
        self._machine = machine
        self._schedule = schedule
        self._followed = 0
        self._is_lone = len(results) == 1 and not schedule
        self._waiting: dict[int, deque[LineResult]] = {}
        for result in results:
            self._waiting.setdefault(result.line.core, deque()).append(result)
        before = values_before((result.line for result in results), machine.names)
        self._scopes = {core: Scope(machine.names, before) for core in self._waiting}
        self._under_way: dict[int, LineResult] = {}
        self._unjudged: list[tuple[LineResult, Outcome]] = []
        self._meant: LineResult | None = None  # the call that the schedule's next move is for
        self._note_followed(0)

    @property
    def is_over(self) -> bool:
        return not self._under_way and not any(self._waiting.values())

    def catch_up(self, *, hold: bool = True) -> None:
        """Gives each idle core its next line. Without `hold`, a lone line runs at once."""
        machine = self._machine
        self.judge_ended()
        try:
            for core, waiting in self._waiting.items():
                while waiting and core not in machine.running and not machine.failure:
                    self._start(waiting.popleft(), hold=hold or not self._is_lone)
        finally:
            self.judge_ended()

    def judge_ended(self) -> None:
        for core, result in list(self._under_way.items()):
            if outcome := self.calls[result.index].outcome:
                self._judge(result, outcome)
            elif failure := self._machine.failure:
                self._conclude(result, failure.message)
            else:
                continue
            del self._under_way[core]
        while self._unjudged and self.is_over:
            result, outcome = self._unjudged.pop()
            names = self._scopes[result.line.core].for_expect(result.line, outcome)
            self._conclude(result, judge(result.line, outcome, names))

    def move(self, stop_before: frozenset[str], cores: Iterable[int] | None = None) -> bool:
        """Moves up to one of some probes, the end of a scheduled move, or a core's next line.

        Without probes to stop before, False means that nothing is left that could move.
        """
        machine = self._machine
        try:
            while self._followed < len(self._schedule):
                if self._follow(self._schedule[self._followed], stop_before):
                    return True
            have_more = [core for core, waiting in self._waiting.items() if waiting]
            machine.advance(stop_before, cores, until_end_of=have_more)
            return any(core not in machine.running for core in have_more)
        finally:
            self.catch_up()

    def restore(self, mark: Mark, started: Call | Outcome | None) -> None:
        followed = mark.get("followed")
        if isinstance(followed, int) and 0 <= followed <= len(self._schedule):
            self._note_followed(followed)
            return
        for core, waiting in self._waiting.items():
            if waiting and waiting[0].index == mark.get("line") and core not in self._under_way:
                if started is None:
                    self._conclude(waiting.popleft(), str(mark.get("problem")))
                else:
                    self._note_start(waiting.popleft(), started)
                return
        raise misplaced_mark()

    def _follow(self, move: Move | Answer, stop_before: frozenset[str]) -> bool:
        """False if the core was already there, or could not move."""
        if self._meant and self._meant.outcome:  # a user has moved it to its end
            progress = Progress(followed=1)
        else:
            progress = self._machine.follow([move], stop_before)
            self.judge_ended()
        if progress.diverged:
            self.missed = move
        if progress.diverged or progress.followed:
            self._note_followed(len(self._schedule) if progress.diverged else self._followed + 1)
            self._machine.mark({"followed": self._followed})
        return bool(progress.moves or progress.endings)

    def _note_followed(self, moves: int) -> None:
        self._followed = moves
        if moves < len(self._schedule):
            move = self._schedule[moves]
            core = move.asker if isinstance(move, Answer) else move.core
            calls = (result for result in self._waiting[core] if result.line.function)
            self._meant = self._under_way.get(core) or next(calls, None)

    def _start(self, result: LineResult, *, hold: bool) -> None:
        machine, line = self._machine, result.line
        mark: Mark = {"line": result.index}
        names = self._scopes[line.core]
        try:
            started = machine.submit(line.do, core=line.core, hold=hold, mark=mark, names=names)
        except InputError as error:  # such as a name that a failed call never bound
            self._conclude(result, cause_of(error))
            machine.mark(mark | {"problem": result.problem})
        except MachineError as error:
            if lost := machine.running.get(line.core):
                result.call = lost.id
            self._conclude(result, error.message)
            raise
        else:
            self._note_start(result, started)

    def _note_start(self, result: LineResult, started: Call | Outcome) -> None:
        if isinstance(started, Call):
            result.call, self.calls[result.index] = started.id, started
            self._under_way[result.line.core] = result
        else:
            self._judge(result, started)

    def _judge(self, result: LineResult, outcome: Outcome) -> None:
        line, scope = result.line, self._scopes[result.line.core]
        result.outcome = outcome
        names = scope.for_expect(line, outcome)
        problem = judge(line, outcome, names)
        if problem and not can_judge(line, names):  # another core may yet bind the name
            self._unjudged.append((result, outcome))
        else:
            self._conclude(result, problem)
        scope.bind(line, outcome)

    def _conclude(self, result: LineResult, problem: str | None) -> None:
        result.problem = problem
        result.passed = problem is None
        self.failed += problem is not None
