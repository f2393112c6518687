"""`pagewalk run`: scenarios and journals, each on a fresh machine."""

import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.journals import run_journal
from pagewalk.cli.output import complain, complain_about, progress, say, show_warnings
from pagewalk.cli.report import Report
from pagewalk.course import load_lesson
from pagewalk.course.model import Lesson
from pagewalk.course.rehearsal import flaws_of
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.files import in_file, place
from pagewalk.machine.journal.file import SIZE_LIMIT, JournalFile, looks_like_journal
from pagewalk.machine.machine import Machine
from pagewalk.scenario.document import MAX_BYTES
from pagewalk.scenario.runner import run_scenario


def run(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Scenarios or journals; - is standard input."),
    ],
    as_json: options.JsonOption = False,
    trace: options.TraceOption = None,
    student: options.StudentOption = "",
    seeds: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="Run each file with the `params` of N students."),
    ] = 1,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Run each scenario on a fresh machine, and check its expectations and the invariants."""
    settings = options.machine_settings(set_values, app)
    students = [student, *(f"{student or 'student'}-{number}" for number in range(2, seeds + 1))]
    runs = [(file, each) for file in files for each in students]
    if trace and len(runs) > 1:
        raise InputError("--trace holds one machine's steps. Give one scenario with it.")
    options.check_output_path("--trace", trace, files[0])

    boot = partial(Machine, accel=accel, osv=options.inside_osv(osv_kernel))
    statuses, objects = [], []
    trace_error = None
    for file, whose in runs:
        report = _run_file(file, settings, boot, trace, whose)
        statuses.append(report.status)
        if as_json:
            objects.append(report.as_json())
        else:
            report.print()
        if report.error:
            complain_about(report.error)
        trace_error = report.trace_error
    if as_json:
        print(json.dumps({"version": 1, "passed": not any(statuses), "scenarios": objects}))
    elif len(runs) > 1:
        say(f"{statuses.count(0)} of {len(runs)} scenarios passed.")
    if trace_error:
        complain(str(trace_error))
        statuses.append(trace_error.exit_status)
    raise typer.Exit(max(statuses))


def _run_file(
    file: str,
    settings: Mapping[str, object],
    boot: partial[Machine],
    trace: Path | None,
    student: str,
) -> Report:
    report = Report(file, student=student)
    try:
        with open_input(file) as stream:
            data = stream.read(MAX_BYTES + 1)
            if not looks_like_journal(data):
                folder = options.folder_of(file)
                lesson = load_lesson(data, file, settings, student=student, folder=folder)
                with _machine(lesson.scenario.machine, boot, trace, report) as machine:
                    _run_steps(lesson, machine, report)
                report.tasks = len(lesson.tasks)
                report.flaws = [str(in_file(file, flaw)) for flaw in flaws_of(lesson, boot)]
                return report
            if settings.keys() - {"kernel"}:
                raise InputError(
                    f"{place(file)} is a journal, whose machine is fixed. Leave out --set."
                )
            whole = stream if stream.seekable() else io.BytesIO(data + stream.read(SIZE_LIMIT))
            journal, report.is_journal = JournalFile(whole, file, settings.get("kernel")), True
            with _machine(journal.config, boot, trace, report) as machine:
                journal.check_platform(machine.platform)
                run_journal(journal, machine, report)
    except InputError as error:
        report.error = error
    return report


@contextmanager
def _machine(
    config: MachineConfig, boot: partial[Machine], trace: Path | None, report: Report
) -> Iterator[Machine]:
    # A machine that cannot boot would fail for every file, so that error ends the command.
    with boot(config, record=report.is_journal or trace is not None) as machine:
        show_warnings(machine.build)
        yield machine
        report.tally = machine.tally
        report.notes += [hazard.text for hazard in machine.hazards if hazard.by_application]
        if trace:
            try:
                machine.save_trace(trace)
            except InputError as error:
                report.trace_error = error


def _run_steps(lesson: Lesson, machine: Machine, report: Report) -> None:
    scenario = lesson.scenario
    report.title = scenario.title
    shows_a_bug = bool(lesson.predictions and scenario.machine.bugs)
    if shows_a_bug:
        report.notes.append("this lesson shows a planted bug, so the invariants were not checked")
    lines = [line for group in scenario.groups for line in group]
    try:
        with progress(report.file, len(lines)) as show:
            for verdict in run_scenario(scenario, machine, checks_invariants=not shows_a_bug):
                report.add(verdict)
                show(len(report.verdicts))
    except MachineError as error:
        where = place(report.file, lines[len(report.verdicts)].line)
        report.error = MachineError(f"{where}: {error.message}", kind=error.kind)
