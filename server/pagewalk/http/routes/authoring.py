"""Writing scenarios and lessons: texts to start from, and checks of a draft."""

import re
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field

from pagewalk.authoring.drafts import Finding, read_draft, rehearse
from pagewalk.authoring.sources import source_of
from pagewalk.authoring.transcript import Transcript
from pagewalk.course.library import lesson_for
from pagewalk.errors import InputError
from pagewalk.http.envelope import CHECK_PATH, RAW_BODY, REHEARSE_PATH
from pagewalk.http.routes.course import TheCourse, spare_boot
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession, booting
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.scenario.schema import json_schema

MOST_FINDINGS = 50

router = APIRouter(tags=["authoring"])


class Problem(BaseModel):
    message: str
    line: int | None = None
    column: int | None = None


class Outline(BaseModel):
    title: str
    lines: int = Field(description="With its repeats written out")
    predictions: int
    tasks: int
    solutions: int
    mistakes: int = Field(description="Those that have an example")
    params: dict[str, int]


class Review(BaseModel):
    problems: list[Problem]
    outline: Outline | None = Field(None, description="Null if the text cannot be read")
    students: int = Field(0, description="How many students' numbers were rehearsed")


async def _body(request: Request) -> bytes:
    return await request.body()


TheText = Annotated[bytes, Depends(_body)]


def _download(name: str, text: str) -> Response:
    stem = re.sub(r"[^A-Za-z0-9_]+", "-", PurePath(name).stem).strip("-")[:60] or "scenario"
    disposition = f'attachment; filename="{stem}.yaml"'
    return Response(
        text.encode(errors="replace"),
        media_type="application/yaml; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


@router.get(f"{MACHINE}/scenario", response_class=Response)
def get_calls_as_scenario(pool: ThePool, session: TheSession) -> Response:
    """All calls so far, as a scenario that makes them again. Notes at its top say what is lost."""
    program = session.program
    opened = program.scenario if isinstance(program, ScenarioProgram) else None
    with session.turn.visit():
        transcript = Transcript(session.machine, opened)
    return _download("console", transcript.write(pool.settings.defaults))


@router.get(f"{MACHINE}/scenario/opened", response_class=Response)
def get_opened_scenario(course: TheCourse, session: TheSession) -> Response:
    """The text of the scenario or the lesson that the machine was opened with."""
    origin, program = session.origin, session.program
    if not isinstance(origin, ScenarioText) or not isinstance(program, ScenarioProgram):
        raise InputError("This machine was not opened with a scenario. Start from its calls.")
    place = program.scenario.lesson
    for shelved in course.library.shelf()[0]:
        if place and shelved.name == place.name:
            lesson = lesson_for(shelved, course.book.student)
            return _download(shelved.path.name, source_of(shelved, lesson))
    return _download(origin.name, origin.text)


@router.get("/api/scenario/schema")
def get_scenario_schema() -> dict[str, Any]:
    return json_schema()


@router.post(CHECK_PATH, openapi_extra=RAW_BODY)
def check_scenario(pool: ThePool, course: TheCourse, text: TheText) -> Review:
    """Reads a scenario or a lesson as far as its first mistake. No machine boots."""
    draft = read_draft(text, pool.settings.defaults, course.book.student)
    if isinstance(draft, Finding):
        return Review(problems=[Problem(**draft._asdict())])
    scenario, lesson = draft
    tasks = lesson.tasks if lesson else ()
    outline = Outline(
        title=scenario.title,
        lines=sum(map(len, scenario.groups)),
        predictions=len(lesson.predictions) if lesson else 0,
        tasks=len(tasks),
        solutions=sum(task.solution is not None for task in tasks),
        mistakes=sum(each.example is not None for task in tasks for each in task.mistakes),
        params=dict(lesson.params) if lesson else {},
    )
    return Review(problems=[], outline=outline)


@router.post(REHEARSE_PATH, openapi_extra=RAW_BODY)
def rehearse_scenario(
    pool: ThePool,
    course: TheCourse,
    text: TheText,
    students: Annotated[int, Query(ge=1, le=20, description="For a lesson with `params`")] = 3,
) -> Review:
    """Does what `pagewalk run` does, on spare machines, up to the first student with a problem."""
    review = check_scenario(pool, course, text)
    if review.outline is None:
        return review
    others = (f"student-{number}" for number in range(2, students + 1) if review.outline.params)
    for student in (course.book.student, *others):
        draft = read_draft(text, pool.settings.defaults, student)
        with booting():
            found = [draft] if isinstance(draft, Finding) else rehearse(draft, spare_boot(pool))
            review.problems = [Problem(**each._asdict()) for each in islice(found, MOST_FINDINGS)]
        review.students += 1
        for problem in review.problems if review.students > 1 else ():
            problem.message += f" (With the numbers of {student}.)"
        if review.problems:
            break
    return review
