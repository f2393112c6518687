"""What `pagewalk run` found in one file, for a person and as JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pagewalk.cli.output import count, say
from pagewalk.errors import InputError, PagewalkError
from pagewalk.language.files import place
from pagewalk.machine.totals import Totals
from pagewalk.scenario.runner import Verdict

_SHOWN = 10


@dataclass
class Report:
    """`title` is None if the file could not be read."""

    file: str
    title: str | None = None
    student: str = ""
    tasks: int = 0
    flaws: list[str] = field(default_factory=list)  # of a lesson's predictions and tasks
    is_journal: bool = False
    verdicts: list[Verdict] = field(default_factory=list)
    violations: list[str] = field(default_factory=list)
    deadlock: str | None = None
    notes: list[str] = field(default_factory=list)
    tally: Totals | None = None
    error: PagewalkError | None = None
    trace_error: InputError | None = None

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.problem]

    @property
    def status(self) -> int:
        if self.error:
            return self.error.exit_status
        return int(bool(self.failures or self.violations or self.deadlock or self.flaws))

    def add(self, verdict: Verdict) -> None:
        self.verdicts.append(verdict)
        self.violations += verdict.violations
        self.deadlock = verdict.deadlock or self.deadlock
        if verdict.call and verdict.call.stale:
            self.notes.append(f"{self._about(verdict)}: it went through a stale TLB entry")
        if verdict.note:
            self.notes.append(f"{self._where(verdict)}: {verdict.note}")

    def print(self) -> None:
        if self.title is None:
            return
        parts = [count(len(self.verdicts), "step")]
        parts += [count(self.tasks, "task")] if self.tasks else []
        parts += [f"for {self.student}"] if self.student else []
        heading = f"{place(self.file)}: {self.title} ({', '.join(parts)})"
        say(
            heading, label="FAIL" if self.status else "ok", colour="red" if self.status else "green"
        )
        _print_some([text for verdict in self.verdicts for text in self._complaints(verdict)])
        _print_some(self.flaws)
        if self.deadlock:
            say(f"  {self.deadlock}")
        for violation in self.violations if self.is_journal else ():
            say(f"  At the journal's end an invariant is broken: {violation}")
        _print_some([f"Note: {note}" for note in self.notes])

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "title": self.title,
            "passed": self.status == 0,
            "error": self.error and str(self.error),
            "failures": [_step_as_json(verdict) for verdict in self.failures],
            "violations": self.violations,
            "deadlock": self.deadlock,
            "flaws": self.flaws,
            "notes": self.notes,
            "tally": self.tally and self.tally._asdict(),
            "steps": [_step_as_json(verdict) for verdict in self.verdicts],
        }

    def _where(self, verdict: Verdict) -> str:
        if not self.is_journal:
            return place(self.file, verdict.line.line)
        return place(self.file) + (f", call {verdict.call.id}" if verdict.call else "")

    def _about(self, verdict: Verdict) -> str:
        return f"{self._where(verdict)}: {verdict.line.do} on core {verdict.line.core}"

    def _complaints(self, verdict: Verdict) -> Iterator[str]:
        if verdict.problem:
            reason = verdict.call and verdict.call.reason
            yield f"{self._about(verdict)}: {verdict.problem}" + (f". {reason}" if reason else "")
        for violation in verdict.violations:
            where = self._where(verdict)
            yield f"{where}: by the end of this step an invariant was broken: {violation}"


def _print_some(lines: list[str]) -> None:
    for line in lines[:_SHOWN]:
        say(f"  {line}")
    if len(lines) > _SHOWN:
        say(f"  and {len(lines) - _SHOWN:,} more, which --json lists")


def _step_as_json(verdict: Verdict) -> dict[str, Any]:
    line, outcome, call = verdict.line, verdict.outcome, verdict.call
    return {
        "line": line.line or None,
        "core": line.core,
        "do": line.do,
        "expect": line.expect,
        "value": None if outcome is None or outcome.value is None else hex(outcome.value),
        "error": outcome and outcome.error,
        "reason": call and call.reason,
        "stale": bool(call and call.stale),
        "tally": call and call.tally and call.tally._asdict(),
        "problem": verdict.problem,
    }
