"""The course: lessons, their runs and predictions, and the student's progress."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated
from urllib.parse import quote as escape

from fastapi import APIRouter, Depends, Response
from starlette.requests import HTTPConnection

from pagewalk.course.bench import Boot, LessonError
from pagewalk.course.course import Course
from pagewalk.course.library import lesson_for
from pagewalk.course.model import Lesson
from pagewalk.course.predictions import answer_all
from pagewalk.course.progress import Predicted
from pagewalk.course.submission import submission_name, write_submission
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.http import course_models as shapes
from pagewalk.http import models
from pagewalk.http.routes.shared import ThePool, booting
from pagewalk.http.status import status_of
from pagewalk.language import evaluate
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.machine import Machine
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.refusals import NotFoundError
from pagewalk.machine.session import Session
from pagewalk.scenario import Scenario
from pagewalk.scenario.writer import write_scenario

LESSON = "/api/lessons/{name}"

_NUMBER_IN_WORDS = re.compile(
    r"(\d{1,3}(?:[,\s]\d{3})+|\d+)\s*(?:(?:byte|page|frame|fault|time|call)s?)?\.?", re.IGNORECASE
)

router = APIRouter(tags=["course"])


async def _course(connection: HTTPConnection) -> Course:
    course: Course = connection.app.state.course
    return course


TheCourse = Annotated[Course, Depends(_course)]


def _lesson(course: TheCourse, name: str) -> Lesson:
    return course.lesson(name)


TheLesson = Annotated[Lesson, Depends(_lesson)]


def open_part(pool: Pool, scenario: Scenario) -> Session:
    """Its journal gets these steps alone, with no solution. The server's defaults do not apply."""
    name = scenario.lesson.name if scenario.lesson else "lesson"
    origin = ScenarioText(f"{name}.yaml", write_scenario(scenario))
    with booting():
        return pool.create(scenario.machine, partial(ScenarioProgram, scenario), origin)


def spare_boot(pool: Pool) -> Boot:
    """For judging. Its machines count against the server's limit, one at a time."""

    @contextmanager
    def boot(config: MachineConfig) -> Iterator[Machine]:
        accel, osv = pool.settings.accel, pool.settings.osv
        with pool.new_slot().borrowed(), Machine(config, accel=accel, osv=osv) as machine:
            yield machine

    return boot


@contextmanager
def spare_machines(pool: Pool, lesson: Lesson) -> Iterator[Boot]:
    try:
        yield spare_boot(pool)
    except LessonError as error:
        raise InputError(
            f"The lesson itself fails, on line {error.line} of {lesson.name}: {error.message} "
            "Tell its author."
        ) from None


@router.get("/api/course")
def get_course(course: TheCourse) -> shapes.CourseReply:
    student, (shelf, problems) = course.book.student, course.library.shelf()
    entries = []
    for shelved in shelf:
        try:
            lesson = lesson_for(shelved, student)
            heading = shapes.heading_of(shelved, lesson, course.book.read(lesson))
            entries.append(shapes.Entry(tasks=len(lesson.tasks), **dict(heading)))
        except InputError as error:
            problems.append(error.message)
    return shapes.CourseReply(
        student=student or None,
        student_is_fixed=course.book.is_student_fixed,
        lessons=entries,
        problems=problems,
    )


@router.put("/api/course/student")
def choose_student(course: TheCourse, request: shapes.StudentRequest) -> shapes.CourseReply:
    """The id draws each lesson's numbers, and has progress of its own."""
    course.book.choose_student(request.student)
    return get_course(course)


@router.get(LESSON)
def get_lesson(course: TheCourse, lesson: TheLesson) -> shapes.LessonReply:
    progress, shelved = course.book.read(lesson), course.library.find(lesson.name)
    order = [None, *(each.name for each in course.library.shelf()[0]), None]
    at = order.index(lesson.name)
    return shapes.LessonReply(
        **dict(shapes.heading_of(shelved, lesson, progress)),
        description=lesson.scenario.description,
        takeaway=lesson.takeaway,
        lines=sum(map(len, lesson.scenario.groups)),
        previous=order[at - 1],
        next=order[at + 1],
        predictions=[
            shapes.prediction_of(lesson, index, progress)
            for index in range(len(lesson.predictions))
        ],
        tasks=[shapes.task_of(task, progress) for task in lesson.tasks],
    )


@router.delete(LESSON)
def remove_lesson(course: TheCourse, name: str) -> shapes.CourseReply:
    """Only one that was opened as a file. Its progress stays."""
    course.library.remove(name)
    return get_course(course)


@router.delete(f"{LESSON}/progress")
def forget_progress(course: TheCourse, lesson: TheLesson) -> shapes.LessonReply:
    course.book.forget(lesson)
    return get_lesson(course, lesson)


@router.post(f"{LESSON}/run")
def run_lesson(pool: ThePool, course: TheCourse, lesson: TheLesson) -> models.Status:
    """Starts a machine with the lesson's steps ready."""
    with (
        suppress(InputError),
        course.book.editing(lesson) as progress,
    ):  # it runs without a disk too
        progress.has_run = True
    return status_of(open_part(pool, lesson.scenario))


@router.post(f"{LESSON}/predictions/{{index}}")
def predict(
    pool: ThePool,
    course: TheCourse,
    lesson: TheLesson,
    index: int,
    request: shapes.PredictionRequest,
) -> shapes.PredictionReply:
    """The first prediction stands. The kernel's answer comes from a machine of its own."""
    if not 0 <= index < len(lesson.predictions):
        raise NotFoundError(f"The lesson has no prediction {index}. Open it again.")
    prediction = lesson.predictions[index]
    given = _given(request, len(prediction.choices))
    if not course.book.read(lesson).resolution(lesson, index):
        with spare_machines(pool, lesson) as boot:
            resolution = answer_all(lesson, boot)[index].resolve(given)
        with course.book.editing(lesson) as progress:
            if not progress.resolution(lesson, index):
                progress.predictions[index] = Predicted(ask=prediction.ask, resolution=resolution)
    return shapes.prediction_of(lesson, index, course.book.read(lesson))


def _given(request: shapes.PredictionRequest, choices: int) -> int:
    if not choices:
        return number_in(request.value or "", {})
    if request.choice is None or not 0 <= request.choice < choices:
        raise InputError(f"Give a `choice` from 0 to {choices - 1}.")
    return request.choice


def number_in(text: str, names: Mapping[str, int]) -> int:
    """Takes a number as people write one in an answer, such as `1,024` or `12 pages`."""
    if not text.strip():
        raise InputError("Give a number, such as 12, 0x1000 or 16K.")
    if plain := _NUMBER_IN_WORDS.fullmatch(text.strip()):
        text = re.sub(r"[,\s]", "", plain[1])
    return evaluate(text, names)


@router.get(f"{LESSON}/submission", response_class=Response)
def get_submission(course: TheCourse, lesson: TheLesson) -> Response:
    """The best attempt at each task, as the one file to hand in."""
    saved = course.book.read(lesson).tasks
    attempts = {task.id: saved[task.id].attempt for task in lesson.tasks if task.id in saved}
    disposition = f"attachment; filename*=UTF-8''{escape(submission_name(lesson), safe='')}"
    return Response(
        write_submission(lesson, attempts),
        media_type="application/json",
        headers={"Content-Disposition": disposition},
    )
