"""`pagewalk run` on a journal: replays it, and judges the machine that it leaves."""

from collections.abc import Iterator

from pagewalk.cli.output import count, progress
from pagewalk.cli.report import Report
from pagewalk.errors import InputError, MachineError
from pagewalk.language.files import place
from pagewalk.machine.journal.file import JournalFile
from pagewalk.machine.machine import Machine
from pagewalk.machine.origins import program_of
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.replay import replay
from pagewalk.scenario import Line
from pagewalk.scenario.runner import Verdict
from pagewalk.scenario.stuck import describe_cycle, describe_wait
from pagewalk.trace.shapes import call_text


def run_journal(journal: JournalFile, machine: Machine, report: Report) -> None:
    program = program_of(journal.scenario, machine) if journal.scenario else None
    assert program is None or isinstance(program, ScenarioProgram)
    report.title = program.scenario.title if program else "A journal"
    try:
        with progress(report.file, journal.size) as show:
            for _ in replay(machine, journal.entries(), program):
                show(journal.bytes_read)
        report.deadlock = describe_cycle(machine.deadlock, machine.held)
        if machine.running:
            report.notes.append(
                f"the journal ends with {count(len(machine.running), 'call')} under way, "
                "so the invariants were not checked"
            )
        else:
            report.violations = machine.check()
    except MachineError as error:
        report.error = MachineError(f"{place(report.file)}: {error.message}", kind=error.kind)
    except InputError as error:
        report.error = error
    for verdict in _verdicts(machine, program):
        report.add(verdict)
    report.notes += filter(None, [journal.caveat if report.error else journal.notice])


def _verdicts(machine: Machine, program: ScenarioProgram | None) -> Iterator[Verdict]:
    """One for each call. Those that came from the console have no expectation."""
    results = {result.call: result for result in program.results} if program else {}
    calls = machine.recording.calls
    for call in calls.window(calls.first, machine.call_count)[1]:
        result = results.get(call.id)
        line = result.line if result else Line(call.core, call_text(call), None, None, 0)
        problem = result.problem if result and call.outcome else None
        if call.outcome is None and machine.is_stranded:
            problem = f"never ends: it waits for {describe_wait(machine.held[call.core])}"
        yield Verdict(line, call.outcome, problem, call)
