"""Runs a scenario once, under one schedule, and notes where that could have gone another way."""

from collections import deque
from collections.abc import Sequence

from pagewalk.errors import InputError
from pagewalk.explore.batcher import Batcher
from pagewalk.explore.failure import Finding
from pagewalk.explore.legs import Fork, Leg, forks_in
from pagewalk.explore.status import Kind
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Outcome
from pagewalk.guest.script import Move, Start
from pagewalk.guest.waits import find_deadlock
from pagewalk.language import parse_line
from pagewalk.scenario import Line, Scenario, judge
from pagewalk.scenario.expectation import can_judge, cause_of, spell_outcome
from pagewalk.scenario.scope import Scope, values_before
from pagewalk.scenario.stuck import describe_cycle, describe_wait

_FINDINGS_KEPT = 4
_LINES_AHEAD = 256

# Each core's lines that have not ended, with their indexes. The first is under way.
_Waiting = dict[int, deque[tuple[int, Line]]]


class Trial:
    """Repeats a fork's known legs, and from there on switches cores only when it must."""

    def __init__(self, guest: Guest, scenario: Scenario, fork: Fork) -> None:
        self.legs: list[Leg] = []
        self.forks: list[tuple[Fork, bool]] = []  # and whether each takes one more preemption
        self.outcomes: list[Outcome | None] = [None] * sum(map(len, scenario.groups))
        self.unmet: dict[Line, str] = {}  # expectations
        self.findings: list[Finding] = []
        self._guest = guest
        self._scenario = scenario
        self._known = deque(fork.known_legs())
        self._next_core = fork.core
        self._batcher = Batcher(guest)
        self._names: dict[str, int] = {}

    def run(self, *, runs_ahead: bool) -> None:
        """Raises DivergedError, and MachineError if the kernel is lost.

        With `runs_ahead`, a lone line that blocks also counts as a divergence.
        """
        first = 0
        groups = self._scenario.groups
        for number, lines in enumerate(groups):
            if runs_ahead and self._is_past_the_fork and not self._batcher.is_ahead:
                self._run_ahead(number)
            if not self._run_group(number, lines, first):
                return
            done = self.outcomes[first : first + len(lines)]
            is_last = None in done or number == len(groups) - 1
            if (
                self._is_past_the_fork
                and (is_last or len(lines) > 1)
                and not self._invariants_hold()
            ):
                return
            if is_last:
                return
            first += len(lines)

    def find(self, kind: Kind, text: str) -> None:
        finding = Finding(kind, text)
        if len(self.findings) < _FINDINGS_KEPT and finding not in self.findings:
            self.findings.append(finding)

    @property
    def _is_past_the_fork(self) -> bool:
        return self._next_core is None and not self._known

    def _run_group(self, number: int, lines: Sequence[Line], first: int) -> bool:
        """False if calls are left that can never end."""
        waiting: _Waiting = {}
        for index, line in enumerate(lines, first):
            waiting.setdefault(line.core, deque()).append((index, line))
        before = values_before(lines, self._names)
        scopes = {core: Scope(self._names, before) for core in waiting}
        for core in scopes:
            self._start_next_call(waiting, core, scopes[core])

        at_work: set[int] = set()  # cores between their first step and their last
        overlapped: set[int] = set()  # cores whose current call has met another core at work
        core = lines[0].core
        while waiting:
            if (leg := self._next_leg(number, waiting, core)) is None:
                return False
            core = leg.move.core
            at_work.add(core)
            if len(at_work) > 1:
                overlapped |= at_work
            if leg.ending is None:
                continue
            if leg.ending.stale and core not in overlapped:
                self._find_stale(leg.line, leg.ending.outcome)
            overlapped.discard(core)
            self._conclude(*waiting[core].popleft(), leg.ending.outcome, scopes[core])
            self._start_next_call(waiting, core, scopes[core])
            if core not in waiting:
                at_work.remove(core)
        return True

    def _start_next_call(self, waiting: _Waiting, core: int, scope: Scope) -> None:
        """Leaves the call at the head of the core's lines, or drops a core that has none left."""
        lines = waiting[core]
        while lines:
            index, line = lines[0]
            try:
                statement = parse_line(line.do, scope, self._guest.build.functions)
            except InputError as error:
                self.unmet[line] = f"could not run. {cause_of(error)}"
            else:
                if statement.function:
                    self._batcher.start(Start(core, statement.function, statement.args))
                    return
                self._conclude(index, line, Outcome(statement.value, None), scope)
            lines.popleft()
        del waiting[core]

    def _conclude(self, index: int, line: Line, outcome: Outcome, scope: Scope) -> None:
        self.outcomes[index] = outcome
        if line.expect or outcome.error:
            names = scope.for_expect(line, outcome)
            if (problem := judge(line, outcome, names)) and can_judge(line, names):
                self.unmet[line] = problem
        scope.bind(line, outcome)
        if line.binds and outcome.value is not None:
            self._names[line.binds] = outcome.value

    def _next_leg(self, group: int, waiting: _Waiting, last_core: int) -> Leg | None:
        if self._known:
            leg = self._known.popleft()
            self.legs.append(leg)
            self._batcher.repeat(leg)
            return leg
        core, self._next_core = self._next_core, None
        is_forced = core is not None
        if core is None:
            core = next(
                (
                    each
                    for each in (last_core, *waiting)
                    if each in waiting and self._is_ready(each)
                ),
                None,
            )
        if core is None:
            self._find_stuck(waiting)
            return None

        # Listed before it runs, so that a schedule that ends in a panic is whole.
        self.legs.append(Leg(group, waiting[core][0][1], Move(core)))
        ending, turns = self._batcher.move(core)
        for hazard in self._guest.hazards[:1]:
            self.find("translation", _sentence(hazard.text))
        waits_for = None if ending else describe_wait(self._batcher.held[core])
        self.legs[-1] = self.legs[-1]._replace(ending=ending, waits_for=waits_for)
        for fork, preempts in forks_in(self.legs, len(self.legs) - 1, turns):
            if fork.stop or not is_forced:  # the other choices there are the parent's forks
                self.forks.append((fork, preempts))
        return self.legs[-1]

    def _is_ready(self, core: int) -> bool:
        return core not in self._batcher.held or self._batcher.held[core].waits_for is None

    def _run_ahead(self, number: int) -> None:
        """Sends the lone lines from this group on at once, up to the first that binds a name."""
        starts = []
        groups = self._scenario.groups
        for line, *others in groups[number : number + _LINES_AHEAD]:
            try:
                statement = (
                    None
                    if others
                    else parse_line(line.do, self._names, self._guest.build.functions)
                )
            except InputError:
                break
            if statement is None or statement.function is None:
                break
            starts.append(Start(line.core, statement.function, statement.args))
            if statement.name:
                break
        if len(starts) > 1:
            self._batcher.run_ahead(starts)

    def _invariants_hold(self) -> bool:
        hazards = {hazard.text for hazard in self._guest.hazards}
        violations = [each for each in self._guest.check() if each not in hazards]
        for violation in violations:
            self.find("invariant", f"An invariant is broken: {violation}.")
        return not violations

    def _find_stale(self, line: Line, outcome: Outcome) -> None:
        self.find(
            "translation",
            f"`{line.do}` on core {line.core} gave {spell_outcome(line, outcome)} through a stale "
            "TLB entry, against what the page table says.",
        )

    def _find_stuck(self, waiting: _Waiting) -> None:
        if cycle := describe_cycle(find_deadlock(self._batcher.held), self._batcher.held):
            self.find("deadlock", cycle)
            return
        for core, lines in waiting.items():
            wanted = describe_wait(self._batcher.held[core])
            self.find(
                "deadlock", f"`{lines[0][1].do}` on core {core} never ends: it waits for {wanted}."
            )


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:].rstrip('.')}."
