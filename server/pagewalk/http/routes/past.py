"""Reading a machine: its state now or at any position, its steps, its calls and its scenario."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Response

from pagewalk.http import models
from pagewalk.http.routes.shared import MACHINE, TheSession
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.trace.shapes import call_shape, state_json, step_json

WINDOW_LIMIT = 4096

Start = Annotated[int, Query(ge=0, lt=2**53)]
Count = Annotated[int, Query(ge=0, description=f"More than {WINDOW_LIMIT} counts as that many")]

router = APIRouter(tags=["state and steps"])


def _json(text: str) -> Response:
    return Response(text, media_type="application/json")


@router.get(f"{MACHINE}/state", response_model=models.KernelState)
def get_state(session: TheSession, step: Annotated[int | None, Query(ge=0)] = None) -> Response:
    """A fresh snapshot from the kernel, or with `step` the recorded state at that position."""
    if step is None:
        position, state = session.snapshot()
        return _json(state_json(state, position))
    return _json(state_json(session.machine.recording.trace.state_at(step), step))


@router.get(f"{MACHINE}/steps", response_model=models.StepWindow)
def get_steps(session: TheSession, start: Start = 0, count: Count = WINDOW_LIMIT) -> Response:
    """The steps from position `start` on. The reply starts later if those were dropped."""
    trace = session.machine.recording.trace
    start = max(start, trace.first)
    steps = trace.steps(start, min(start + min(count, WINDOW_LIMIT), trace.end))
    return _json(f'{{"start":{start},"steps":[{",".join(map(step_json, steps))}]}}')


@router.get(f"{MACHINE}/calls", response_model=models.CallWindow)
def get_calls(session: TheSession, start: Start = 0, count: Count = WINDOW_LIMIT) -> Response:
    """The calls from the id `start` on. The reply starts later if those were dropped."""
    start, calls = session.machine.recording.calls.window(start, min(count, WINDOW_LIMIT))
    window = {"start": start, "calls": [call_shape(call) for call in calls]}
    return _json(json.dumps(window, separators=(",", ":")))


@router.get(f"{MACHINE}/program")
def get_program(
    session: TheSession, start: Start = 0, count: Count = WINDOW_LIMIT
) -> models.LineWindow:
    """The lines of the machine's scenario, or none if it has no scenario."""
    results = session.program.results if isinstance(session.program, ScenarioProgram) else []
    lines = [
        models.ProgramLine(
            core=result.line.core,
            do=result.line.do,
            expect=result.line.expect,
            say=result.line.say,
            line=result.line.line,
            call=result.call,
            passed=result.passed,
            problem=result.problem,
        )
        for result in results[start : start + min(count, WINDOW_LIMIT)]
    ]
    return models.LineWindow(start=start, lines=lines)
