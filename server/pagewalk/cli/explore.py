"""`pagewalk explore`: the schedules of a scenario, until one fails."""

import json
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Annotated

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import count, say, status_line
from pagewalk.errors import MachineError
from pagewalk.explore.failure import Failure, describe_leg
from pagewalk.explore.legs import Leg
from pagewalk.explore.search import Bounds, Search
from pagewalk.guest.config import Accel
from pagewalk.language.files import place
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.machine import Machine
from pagewalk.osv.boot import Osv
from pagewalk.scenario import Scenario, load_scenario
from pagewalk.scenario.document import MAX_BYTES
from pagewalk.scenario.runner import run_scenario
from pagewalk.scenario.schedule import spell_move
from pagewalk.scenario.writer import write_scenario

_INTERRUPTED = 130
_DEFAULTS = Bounds()

PreemptionsOption = Annotated[
    int,
    typer.Option(min=0, metavar="N", help="How often a schedule may stop a call that could go on."),
]
SchedulesOption = Annotated[
    int, typer.Option(min=1, metavar="N", help="Give up after this many schedules.")
]
SecondsOption = Annotated[
    float | None, typer.Option(min=0, metavar="S", help="Give up after this many seconds.")
]
JournalOption = Annotated[
    Path | None,
    typer.Option(metavar="OUT", help="Save the failing schedule as a journal, for the page."),
]


def explore(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A scenario; - is standard input.")],
    preemptions: PreemptionsOption = _DEFAULTS.preemptions,
    max_schedules: SchedulesOption = _DEFAULTS.schedules,
    max_seconds: SecondsOption = None,
    journal: JournalOption = None,
    as_json: options.JsonOption = False,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Try the interleavings of a scenario, and print a schedule that fails, if one does."""
    settings = options.machine_settings(set_values, app)
    options.check_output_path("--journal", journal, file)
    with open_input(file) as stream:
        scenario = load_scenario(
            stream.read(MAX_BYTES + 1), file, settings, folder=options.folder_of(file)
        )
    osv = options.inside_osv(osv_kernel)
    search = Search(scenario, Bounds(preemptions, max_schedules, max_seconds), accel=accel, osv=osv)
    was_interrupted = not _run(search)

    failure = search.failure
    if as_json:
        about = {"version": 1, "file": file, "title": scenario.title, "passed": failure is None}
        print(json.dumps(about | search.status().model_dump(exclude={"running"})))
    else:
        _print(search, file)
    if failure and journal:
        _save(failure.applied_to(scenario), file, journal, accel, osv)
    if failure and not as_json:
        say(_how_to_see(failure, journal))
    raise typer.Exit(1 if failure else _INTERRUPTED if was_interrupted else 0)


def _run(search: Search) -> bool:
    """False after Ctrl-C, which still leaves counts worth printing."""
    try:
        with status_line() as show:
            for _ in search:
                level = count(search.preemptions, "preemption")
                show(f"Schedules with {level}: {search.tried:,} tried, {search.queued:,} queued")
    except KeyboardInterrupt:
        search.stop()
        return False
    return True


def _save(scenario: Scenario, file: str, path: Path, accel: Accel, osv: Osv | None) -> None:
    """Runs the schedule once more, on a machine that records."""
    origin = ScenarioText(f"{PurePath(file).stem}.yaml", write_scenario(scenario))
    with Machine(scenario.machine, accel=accel, osv=osv) as machine:
        with suppress(MachineError):  # the journal then leads to the same panic
            for _ in run_scenario(scenario, machine):
                pass
        machine.save_journal(path, origin)


def _print(search: Search, file: str) -> None:
    heading = f"{place(file)}: {search.scenario.title}"
    if search.failure:
        say(heading, label="FAIL", colour="red")
        _print_failure(search.failure, search.scenario, file)
    else:
        say(
            heading,
            label="ok" if search.complete else "ok?",
            colour="green" if search.complete else "yellow",
        )
    for note in search.notes:
        about = f"{place(file, note.line)}: {note.do} on core {note.core}"
        say(f"  Note: in {count(note.schedules, 'schedule')}, {about}: {note.problem}")
    say(f"Tried {count(search.tried, 'schedule')} in {search.seconds:.1f} s. {_verdict(search)}")


def _verdict(search: Search) -> str:
    if search.failure:
        fewer = search.preemptions and not search.diverged
        return "The search is not complete: it stopped at this failure." + (
            " No schedule with fewer preemptions fails." if fewer else ""
        )
    if not search.complete:
        level = count(search.preemptions, "preemption")
        return f"None failed, but the search is incomplete, at {level}. {search.notice}"
    verdict = (
        f"None failed. The search is complete to {count(search.bounds.preemptions, 'preemption')}"
    )
    if search.exhaustive and search.tried == 1:
        return f"{verdict}: no calls overlap, so there is no other schedule."
    return f"{verdict}, and no schedule has more." if search.exhaustive else f"{verdict}."


def _how_to_see(failure: Failure, journal: Path | None) -> str:
    if journal or not failure.legs:
        return f"To step through it, drop {journal or 'the scenario'} on the page."
    return "To step through it, paste the schedule beside `together`, or use --journal OUT."


def _print_failure(failure: Failure, scenario: Scenario, file: str) -> None:
    for finding in failure.findings:
        say(f"  {finding.text}")
    if failure.legs:
        say(f"The shortest failing schedule found has {count(failure.preemptions, 'preemption')}.")
    for group, legs in failure.legs_by_group():
        first = scenario.groups[group][0].line
        rounds = [index for index, lines in enumerate(scenario.groups) if lines[0].line == first]
        where = f"the `together` of {place(file, first)}"
        if len(rounds) > 1 and len(scenario.groups[rounds[0]]) > 1:
            where += f", in round {rounds.index(group) + 1} of {len(rounds)}"
        say(f"In {where}:")
        _print_legs(legs)
    for _, line in failure.findings[0].instead[:1]:
        say(f"For `pagewalk run` to fail too, give line {line.line} `expect: {line.expect}`.")


def _print_legs(legs: list[Leg]) -> None:
    under_way: set[int] = set()
    for number, leg in enumerate(legs, 1):
        say(f"  {number}. {describe_leg(leg, resumes=leg.move.core in under_way)}")
        (under_way.discard if leg.ending else under_way.add)(leg.move.core)
    say("    schedule:")
    for leg in legs:
        say(f"      - {spell_move(leg.move)}")
