"""A guest that takes lines of the call language, with the names that they bind."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pagewalk.builds.build import Build
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.churn import ChurnPlan
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.results import Ending, Outcome
from pagewalk.guest.script import Move
from pagewalk.language import Statement, parse_line
from pagewalk.machine.driver import Driver
from pagewalk.machine.journal.entries import Evaluated, Mark, Marked, ScenarioText
from pagewalk.machine.journal.file import journal_lines, write_journal
from pagewalk.osv.boot import Osv
from pagewalk.trace.calls import Call
from pagewalk.trace.file import write_trace
from pagewalk.trace.store import STEP_LIMIT

BUSY = Outcome(None, "EBUSY")


class Machine(Driver):
    """Runs lines and calls on a real kernel. `Driver` has the ways to step them."""

    def __init__(
        self,
        config: MachineConfig,
        *,
        accel: Accel = "tcg",
        record: bool = True,
        step_limit: int = STEP_LIMIT,
        has_stub: bool = False,
        osv: Osv | None = None,
        build: Build | None = None,
    ) -> None:
        super().__init__(
            config,
            accel=accel,
            record=record,
            step_limit=step_limit,
            has_stub=has_stub,
            osv=osv,
            build=build,
        )
        self.names: dict[str, int] = {}  # in the order in which they were last bound
        self.replaying = False

    def run(
        self,
        function: str,
        args: Sequence[int],
        *,
        core: int = 0,
        text: str | None = None,
        note: str | None = None,
    ) -> Outcome:
        """Runs one call to its end, moving no other."""
        self.check_core(core)
        if core in self.running:
            return BUSY
        words = self.build.functions[function].all_args(args)
        call = Call(self.call_count, core, function, words, text, note=note)
        self.perform([call], [Move(core)])
        return self._outcome(call)

    def run_lines(self, lines: Sequence[tuple[int, str]]) -> list[Outcome]:
        """Starts lines of the call language together, each on its core, and runs them all."""
        if len(lines) == 1:
            core, text = lines[0]
            return [self._outcome(self.submit(text, core=core))]
        results = self.start_together(lines)
        self.advance(cores=[result.core for result in results if isinstance(result, Call)])
        return [self._outcome(result) for result in results]

    def submit(
        self,
        text: str,
        *,
        core: int = 0,
        hold: bool = False,
        names: Mapping[str, int] | None = None,
        mark: Mark | None = None,
    ) -> Call | Outcome:
        """Runs a line until it ends or blocks, or with `hold` only starts it.

        Gives an outcome in place of a call if the line is no call, or if its core is busy.
        """
        self.check_core(core)
        statement = parse_line(text, self.names if names is None else names, self.build.functions)
        return self._submit(statement, text, core, hold, mark)

    def start_together(self, lines: Sequence[tuple[int, str]]) -> list[Call | Outcome]:
        """Starts all of the lines, or none if one cannot be read."""
        for core, _ in lines:
            self.check_core(core)
        statements = [parse_line(text, self.names, self.build.functions) for _, text in lines]
        return [
            self._submit(statement, text, core, hold=True, mark=None)
            for statement, (core, text) in zip(statements, lines, strict=True)
        ]

    def evaluate(self, line: Evaluated) -> Outcome:
        """Takes a line that is no call."""
        self._bind(line.name, line.value)
        if self._history and (line.name or line.mark):
            self._history.note(line)
        return Outcome(line.value, None)

    def mark(self, mark: Mark) -> None:
        if self._history and not self.replaying:
            self._history.note(Marked(mark=mark))

    def measure(self) -> dict[str, int]:
        """The figures of agent/wire/measures.toml, from the kernel."""
        if self.running:
            raise InputError(f"Core {min(self.running)} is in a call. Run to the end first.")
        with self.keeper.live_guest() as guest:
            return guest.measure()

    def churn(self, plan: ChurnPlan) -> None:
        """The three methods below, for a caller that waits for the end."""
        self.plan_churn(plan)
        while self.run_churn(seconds=1) < plan.count:
            pass
        self.end_churn()

    def plan_churn(self, plan: ChurnPlan) -> None:
        """This ends the part of the machine's past that can be replayed."""
        with self.keeper.live_guest() as guest:
            guest.plan_churn(plan)
        if self._history:
            self.end_replayable_part("workload")

    def run_churn(self, seconds: float) -> int:
        with self.keeper.live_guest() as guest:
            return guest.run_churn(seconds)

    def end_churn(self) -> None:
        with self.keeper.live_guest() as guest:
            guest.end_churn()
            if self._history:
                self._history.checkpoint(guest.state)

    def save_trace(self, path: Path) -> None:
        write_trace(path, self.recording, self.describe(), self.build)

    def save_journal(self, path: Path, scenario: ScenarioText | None = None) -> None:
        entries = self.history.excerpt()
        write_journal(
            path, journal_lines(entries, self.config, self.build, scenario, self.platform)
        )

    def _submit(
        self, statement: Statement, text: str, core: int, hold: bool, mark: Mark | None
    ) -> Call | Outcome:
        function, name = statement.function, statement.name
        text = text.strip().encode(errors="replace").decode()  # UTF-8 has no lone surrogates
        if function is None:
            return self.evaluate(Evaluated(text=text, name=name, value=statement.value, mark=mark))
        self.ensure_alive()
        if core in self.running:
            return BUSY
        call = Call(
            self.call_count, core, function, statement.args, text, name, hold=hold, mark=mark
        )
        self.perform([call], [] if hold else [Move(core)])
        return call

    def _finish(self, call: Call, ending: Ending) -> None:
        super()._finish(call, ending)
        self._bind(call.name, ending.outcome.value)

    def _bind(self, name: str | None, value: int | None) -> None:
        """A call that fails has no value, and leaves its name as it was."""
        if name is not None and value is not None:
            self.names.pop(name, None)
            self.names[name] = value

    def _outcome(self, result: Call | Outcome) -> Outcome:
        if isinstance(result, Outcome):
            return result
        if result.outcome is None:
            wait = self.held[result.core].waits_for
            raise MachineError(
                f"The {result.function} on core {result.core} cannot end: it waits for "
                f"{wait.text if wait else 'another core'}. Let that core go on first.",
                kind="blocked",
            )
        return result.outcome
