"""A machine's past as a playback."""

from pagewalk.export.playback import (
    Json,
    Playback,
    Wishes,
    calls_within,
    extent_of,
    names_bound_by,
    untitled_program,
)
from pagewalk.http.status import status_of
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.session import Session
from pagewalk.trace.shapes import call_shape, state_json, step_json

# Keys are listed, so that one which a status gains cannot give an answer away unnoticed.
_KEYS = ("config", "build", "application")
_KEYS_OF_THE_END = ("names", "held", "failure", "deadlock")
_KEYS_OF_A_PROGRAM = ("kind", "title", "description", "view", "lines", "summary", "is_markdown")


def playback_of(session: Session, wishes: Wishes) -> Playback:
    """Takes the past up to now, even while the machine goes on."""
    whole = status_of(session).model_dump(mode="json")
    recording, build = session.machine.recording, session.machine.build
    stretch = wishes.stretch(whole["first_step"], whole["steps"])
    every_call = recording.calls.window(0, whole["calls"])[1]
    calls = calls_within(map(call_shape, every_call), stretch)
    status = {key: whole[key] for key in _KEYS} | extent_of(calls, stretch)
    if stretch.stop == whole["steps"]:
        status |= {key: whole[key] for key in _KEYS_OF_THE_END}
    else:
        status["names"] = names_bound_by(map(call_shape, every_call), stretch.stop)
    status["hazards"] = [
        hazard for hazard in whole["hazards"] if (hazard["step"] or whole["steps"]) <= stretch.stop
    ]
    lines = _lines(session, calls, status["calls"], hide_answers=wishes.hide_answers)
    status["program"] = _program(whole, lines, status["calls"])
    sources = dict(build.sources)
    if wishes.hide_answers and build.application:
        sources.pop(build.application.source.name, None)
    return Playback(
        status,
        lines,
        calls,
        state_json(recording.trace.state_at(stretch.start), stretch.start),
        map(step_json, recording.trace.steps(stretch.start, stretch.stop)),
        sources,
    )


def _lines(
    session: Session, calls: list[Json], call_count: int, *, hide_answers: bool
) -> list[Json]:
    if not isinstance(session.program, ScenarioProgram):
        return []
    ended = {call["id"] for call in calls if call["end"] is not None}
    return [
        {
            "core": result.line.core,
            "do": result.line.do,
            "say": result.line.say if (result.call or 0) < call_count else None,
            "line": result.line.line,
            "group": result.group,
            "call": result.call if result.call is not None and result.call < call_count else None,
            "expect": None if hide_answers else result.line.expect,
            "passed": result.passed if result.call in ended and not hide_answers else None,
        }
        for result in session.program.results
    ]


def _program(whole: Json, lines: list[Json], call_count: int) -> Json:
    if whole["program"] is None:
        process = whole["process"]
        return untitled_program(" ".join(process["command"]) if process else "From the console")
    program = {key: whole["program"][key] for key in _KEYS_OF_A_PROGRAM}
    started = [index for index, line in enumerate(lines) if line["call"] is not None]
    is_cut = call_count < whole["calls"]
    program["next"] = max(started, default=-1) + 1 if is_cut else whole["program"]["next"]
    program["failed"] = sum(line["passed"] is False for line in lines)
    return program
