"""Plays a lesson's own solutions and mistakes as a student would, and has them judged."""

from collections.abc import Iterator
from dataclasses import replace

from pagewalk.course.attempt import Attempt, journal_after_setup
from pagewalk.course.bench import Boot, LessonError, run_own_steps
from pagewalk.course.formula import Scene
from pagewalk.course.judging import judge
from pagewalk.course.model import Lesson, Task, Work
from pagewalk.course.observation import observe
from pagewalk.course.predictions import answer_all
from pagewalk.course.result import Result
from pagewalk.errors import InputError, MachineError
from pagewalk.machine.journal.entries import Entry, Evaluated, Started
from pagewalk.machine.machine import Machine
from pagewalk.wire.schema import WORD_MASK


def perform(task: Task, work: Work, boot: Boot = Machine) -> Attempt:
    """What a student who did just this would hand in."""
    if work.code:
        return Attempt(source=work.code.text)
    with boot(task.machine) as machine:
        run_own_steps(task.setup, machine)
        before, setup_length = observe(machine), machine.journal_length
        run_own_steps(work.steps, machine)
        scene = Scene(observe(machine, before), {**task.params, **machine.names})
        entries = [
            entry if index < setup_length else _as_typed(entry)
            for index, entry in enumerate(machine.excerpt())
        ]
    answers = {name: formula(scene) & WORD_MASK for name, formula in work.answers.items()}
    journal = journal_after_setup(entries) if task.allow is not None else []
    return Attempt.model_construct(journal=journal, answers=answers, source=None)


def _as_typed(entry: Entry) -> Entry:
    return replace(entry, mark=None) if isinstance(entry, Started | Evaluated) else entry


def flaws_of(lesson: Lesson, boot: Boot = Machine) -> Iterator[LessonError]:
    """All that would surprise a student with these numbers, each with its line."""
    try:
        for answer in answer_all(lesson, boot) if lesson.predictions else ():
            for given in range(len(answer.prediction.choices) or 1):
                answer.resolve(given)
    except InputError as error:
        yield LessonError(error.message, line=error.line)
    for task in lesson.tasks:
        try:
            yield from _flaws_of_task(task, boot)
        except InputError as error:
            yield LessonError(error.message, line=error.line or task.line)
        except MachineError as error:
            if error.kind == "missing":
                raise
            yield LessonError(error.cause, line=task.line)


def _flaws_of_task(task: Task, boot: Boot) -> Iterator[LessonError]:
    untouched = judge(task, Attempt(source=task.starter.text if task.starter else None), boot)
    if untouched.earned or (untouched.is_passed and task.is_whole):
        yield LessonError(
            f"Doing nothing earns points in `{task.id}`. "
            "Give `points: 0` to a goal that only forbids something.",
            line=task.line,
        )
    if task.starter and untouched.problem:
        yield LessonError(f"The starter: {untouched.problem}", line=task.line)
    if work := task.solution:
        result = judge(task, perform(task, work, boot), boot)
        if not result.is_passed:
            yield LessonError(f"The solution fails. {_first_reason(result)}", line=work.line)
    for index, mistake in enumerate(task.mistakes):
        if work := mistake.example:
            result = judge(task, perform(task, work, boot), boot)
            if result.is_passed:
                yield LessonError("This mistake passes.", line=work.line)
            elif mistake.when and result.mistake != index:
                cause = result.problem or "Its `when` is false, or an earlier mistake's is true."
                yield LessonError(f"This mistake is not recognised. {cause}", line=work.line)


def _first_reason(result: Result) -> str:
    missed = (
        f"{goal.goal}: {goal.reason or 'not met'}" for goal in result.goals if not goal.is_met
    )
    return result.problem or next(missed)
