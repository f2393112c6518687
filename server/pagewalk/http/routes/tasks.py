"""A lesson's tasks: starting one, and having it judged."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Path

from pagewalk.builds.application import Source
from pagewalk.course.attempt import Attempt, Deed, journal_after_setup
from pagewalk.course.judging import judge
from pagewalk.course.labs import app_of
from pagewalk.course.model import Task
from pagewalk.course.rehearsal import perform
from pagewalk.course.result import Result
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.script import Answer, Move
from pagewalk.http import course_models as shapes
from pagewalk.http import models
from pagewalk.http.routes.course import (
    LESSON,
    TheCourse,
    TheLesson,
    number_in,
    open_part,
    spare_machines,
)
from pagewalk.http.routes.shared import ThePool
from pagewalk.http.status import status_of
from pagewalk.language.spelling import quote
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.refusals import NotFoundError
from pagewalk.machine.replay import replay
from pagewalk.machine.session import Session
from pagewalk.scenario import Scenario

TASK = f"{LESSON}/tasks/{{task}}"

router = APIRouter(tags=["course"])


def _task(lesson: TheLesson, task_id: Annotated[str, Path(alias="task")]) -> Task:
    if task := next((each for each in lesson.tasks if each.id == task_id), None):
        return task
    raise NotFoundError(f"The lesson has no task {quote(task_id)}. Open it again.")


TheTask = Annotated[Task, Depends(_task)]


@router.post(f"{TASK}/start")
def start_task(
    pool: ThePool, course: TheCourse, lesson: TheLesson, task: TheTask, request: shapes.StartRequest
) -> models.Status:
    """Starts a machine whose setup has run, or for a lab one with a test's steps ready."""
    if task.starter:
        text = task.starter.text if request.source is None else request.source
        return status_of(open_part(pool, _test_of(task, request.test, text)))
    saved = course.book.read(lesson).best(task) if request.resume else None
    session = open_part(pool, task.setup)
    session.run_to_end(wait=True)
    if saved and saved.attempt.journal:
        with suppress(MachineError), session.command():  # the status then has the failure
            entries = saved.attempt.entries_after(session.machine.call_count)
            for _ in replay(session.machine, entries):
                pass
    return status_of(session)


def _test_of(task: Task, index: int | None, text: str) -> Scenario:
    if index is None:
        index = next((at for at, test in enumerate(task.tests) if not test.goal.is_hidden), None)
    if index is None:
        return task.setup._replace(
            machine=task.machine.model_copy(update={"app": app_of(task, text)})
        )
    if index >= len(task.tests):
        raise NotFoundError(f"The lab has no test {index}. Open it again.")
    test = task.tests[index]
    if test.trial_with is None or test.goal.is_hidden:
        raise InputError("This test is hidden, and runs only to be judged. Step another.")
    return test.trial_with(app_of(task, text)).scenario


@router.post(f"{TASK}/check")
def check_task(
    pool: ThePool, course: TheCourse, lesson: TheLesson, task: TheTask, request: shapes.CheckRequest
) -> Result:
    """Replays the work on a fresh kernel, as `pagewalk grade` will, and keeps the best attempt."""
    attempt = _attempt(pool, task, request)
    with spare_machines(pool, lesson) as boot:
        result = judge(task, attempt, boot).for_student()
    with course.book.editing(lesson) as progress:
        progress.offer(task, attempt, result)
        if attempt.source is not None:
            progress.drafts[task.id] = attempt.source
    return result


def _attempt(pool: Pool, task: Task, request: shapes.CheckRequest) -> Attempt:
    if task.starter:
        if request.source is None:
            raise InputError("A lab is judged by its code. Send that as `source`.")
        return Attempt(source=Source.of(task.starter.name, request.source).text)
    if request.machine is None and task.allow is not None:
        raise InputError("This task is judged by its calls. Start it, and send that `machine`.")
    session = pool.find(request.machine) if request.machine else None
    names = dict(session.machine.names) if session else {}
    answers = {}
    for name, text in request.answers.items():
        if name not in task.asks:
            raise InputError(f"The task does not ask for {quote(name)}. Open it again.")
        if text.strip():
            try:
                answers[name] = number_in(text, names)
            except InputError as error:
                raise InputError(f"The answer {quote(text)}: {error.message}") from None
    journal = _journal(session, task) if session and task.allow is not None else []
    return Attempt.model_construct(journal=journal, answers=answers, source=None)


def _journal(session: Session, task: Task) -> list[Deed]:
    machine, program = session.machine, session.program
    if not isinstance(program, ScenarioProgram) or not _is_setup_of(
        task, program.scenario, session
    ):
        raise InputError(
            "This machine was not started for this task, with these numbers. Start over."
        )
    with session.turn.visit():
        if cause := machine.history.replay_ended_by:
            event = "gdb has written to this machine" if cause == "gdb" else "A workload has run"
            raise InputError(
                f"{event}, which cannot be replayed. Go back before that, or start over."
            )
        if not program.finished:
            raise InputError("The task's setup has not ended on this machine. Start over.")
        if machine.running and not machine.failure:
            raise InputError(f"Core {min(machine.running)} is in a call. Run to the end first.")
        return journal_after_setup(machine.excerpt())


def _is_setup_of(task: Task, scenario: Scenario, session: Session) -> bool:
    def calls(each: Scenario) -> list[tuple[int, str]]:
        return [(line.core, line.do) for group in each.groups for line in group]

    return (scenario.lesson, session.machine.config.as_saved(), calls(scenario)) == (
        task.setup.lesson,
        task.machine.as_saved(),
        calls(task.setup),
    )


@router.put(f"{TASK}/draft")
def save_draft(
    course: TheCourse, lesson: TheLesson, task: TheTask, request: shapes.DraftRequest
) -> models.Health:
    if task.starter is None:
        raise InputError("Only a lab has a draft.")
    with course.book.editing(lesson) as progress:
        progress.drafts[task.id] = Source.of(task.starter.name, request.source).text
    return models.Health(ok=True)


@router.get(f"{TASK}/solution")
def get_solution(pool: ThePool, lesson: TheLesson, task: TheTask) -> shapes.SolutionReply:
    if (work := task.solution) is None:
        raise NotFoundError("This task comes without its solution.")
    with spare_machines(pool, lesson) as boot:
        attempt = perform(task, work, boot)
        explanation = judge(task, attempt, boot).explanation if task.explain else None
    return shapes.SolutionReply(
        lines=[
            shapes.SolutionLine(core=line.core, do=line.do)
            for group in work.steps.groups
            for line in group
        ],
        schedule=[_in_words(move) for moves in work.steps.schedules.values() for move in moves],
        answers=shapes.spell_answers(attempt.answers),
        source=attempt.source,
        explain=explanation,
    )


def _in_words(move: Move | Answer) -> str:
    if isinstance(move, Answer):
        return f"core {move.core} answers core {move.asker}"
    if not move.until:
        return f"core {move.core} to its end"
    visit = f", visit {move.occurrence}" if move.occurrence > 1 else ""
    return f"core {move.core} until {move.until}{visit}"
