"""`pagewalk run`: scenarios, each on a fresh machine."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import complain, count, progress, say
from pagewalk.errors import InputError, MachineError, PagewalkError
from pagewalk.guest.config import Accel
from pagewalk.language.files import place
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Scenario, load_scenario
from pagewalk.scenario.document import MAX_BYTES
from pagewalk.scenario.runner import Verdict, run_scenario

_FAILURES_SHOWN = 10


@dataclass
class _Report:
    file: str
    scenario: Scenario | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    error: PagewalkError | None = None
    trace_error: InputError | None = None

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.problem]

    @property
    def violations(self) -> tuple[str, ...]:
        return self.verdicts[-1].violations if self.verdicts else ()

    @property
    def status(self) -> int:
        return self.error.exit_status if self.error else int(bool(self.failures or self.violations))


def run(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Scenarios; - is standard input.")
    ],
    as_json: options.JsonOption = False,
    trace: options.TraceOption = None,
    set_values: options.SetOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Run each scenario on a fresh machine, and check its expectations and the invariants."""
    settings = options.machine_settings(set_values)
    if trace and len(files) > 1:
        raise InputError("--trace holds one machine's steps. Give one scenario with it.")
    options.check_trace_path(trace, files[0])

    statuses, objects = [], []
    trace_error = None
    for file in files:
        report = _run_file(file, settings, accel, trace)
        statuses.append(report.status)
        if as_json:
            objects.append(_as_json(report))
        else:
            _print(report)
        if report.error:
            complain(str(report.error))
        trace_error = report.trace_error
    if as_json:
        print(json.dumps({"version": 1, "passed": not any(statuses), "scenarios": objects}))
    elif len(files) > 1:
        say(f"{statuses.count(0)} of {len(files)} scenarios passed.")
    if trace_error:
        complain(str(trace_error))
        statuses.append(trace_error.exit_status)
    raise typer.Exit(max(statuses))


def _run_file(
    file: str, settings: Mapping[str, object], accel: Accel, trace: Path | None
) -> _Report:
    report = _Report(file)
    try:
        with open_input(file) as stream:
            scenario = report.scenario = load_scenario(stream.read(MAX_BYTES + 1), file, settings)
    except InputError as error:
        report.error = error
        return report

    # A machine that cannot boot would fail for every file, so that error ends the command.
    with Machine(scenario.machine, accel=accel, record=trace is not None) as machine:
        lines = [line for group in scenario.groups for line in group]
        try:
            with progress(file, len(lines)) as show:
                for verdict in run_scenario(scenario, machine):
                    report.verdicts.append(verdict)
                    show(len(report.verdicts))
        except MachineError as error:
            where = place(file, lines[len(report.verdicts)].line)
            report.error = MachineError(f"{where}: {error.message}", kind=error.kind)
        if trace:
            try:
                machine.save_trace(trace)
            except InputError as error:
                report.trace_error = error
    return report


def _print(report: _Report) -> None:
    if report.scenario is None:
        return
    steps = count(len(report.verdicts), "step")
    heading = f"{place(report.file)}: {report.scenario.title} ({steps})"
    if report.status == 0:
        say(heading, label="ok", colour="green")
        return
    say(heading, label="FAIL", colour="red")
    failures = report.failures
    for line, _, problem, _ in failures[:_FAILURES_SHOWN]:
        say(f"  {place(report.file, line.line)}: {line.do} on core {line.core}: {problem}")
    if len(failures) > _FAILURES_SHOWN:
        say(f"  and {len(failures) - _FAILURES_SHOWN:,} more, which --json lists")
    for violation in report.violations:
        where = place(report.file, report.verdicts[-1].line.line)
        say(f"  {where}: by the end of this step an invariant was broken: {violation}")


def _as_json(report: _Report) -> dict[str, Any]:
    return {
        "file": report.file,
        "title": report.scenario and report.scenario.title,
        "passed": report.status == 0,
        "error": report.error and str(report.error),
        "failures": [_step_as_json(verdict) for verdict in report.failures],
        "violations": report.violations,
        "steps": [_step_as_json(verdict) for verdict in report.verdicts],
    }


def _step_as_json(verdict: Verdict) -> dict[str, Any]:
    line, outcome = verdict.line, verdict.outcome
    return {
        "line": line.line,
        "core": line.core,
        "do": line.do,
        "expect": line.expect,
        "value": None if outcome is None or outcome.value is None else hex(outcome.value),
        "error": outcome and outcome.error,
        "problem": verdict.problem,
    }
