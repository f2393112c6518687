"""The course's requests and replies, and how a lesson and its progress become one."""

from itertools import accumulate
from typing import Literal

from pydantic import BaseModel, Field

from pagewalk.course.library import Shelved
from pagewalk.course.model import Lesson, Task
from pagewalk.course.predictions import Resolution
from pagewalk.course.progress import Progress
from pagewalk.course.result import Result
from pagewalk.course.rules import LOOKING
from pagewalk.http.models import Request
from pagewalk.scenario.counters import signed


class StudentRequest(Request):
    student: str = Field(max_length=128, description="Empty for none")


class PredictionRequest(Request):
    choice: int | None = None
    value: str | None = Field(None, description="An expression of the call language")


class StartRequest(Request):
    resume: bool = Field(False, description="Also replay the saved attempt")
    source: str | None = Field(None, description="For a lab")
    test: int | None = Field(None, ge=0, description="For a lab; by default its first open test")


class CheckRequest(Request):
    machine: str | None = None
    answers: dict[str, str] = Field(default_factory=dict)
    source: str | None = Field(None, description="For a lab")


class DraftRequest(Request):
    source: str


class Heading(BaseModel):
    name: str
    title: str
    summary: str | None
    group: str
    number: int | None
    minutes: int | None
    is_lab: bool
    is_removable: bool
    state: Literal["new", "started", "done"]
    points: float
    earned: float
    tasks_done: int


class Entry(Heading):
    tasks: int


class CourseReply(BaseModel):
    student: str | None
    student_is_fixed: bool
    lessons: list[Entry]
    problems: list[str] = Field(description="The files that cannot be read, and why")


class PredictionReply(BaseModel):
    index: int
    line: int = Field(description="Asked before this line of the program starts")
    end_line: int = Field(description="Answered once the lines before this one have ended")
    ask: str
    choices: list[str] | None
    unit: str
    result: Resolution | None


class Ask(BaseModel):
    name: str
    ask: str


class GoalReply(BaseModel):
    goal: str
    points: float
    is_hidden: bool


class LabReply(BaseModel):
    name: str
    starter: str
    draft: str | None


class TaskReply(BaseModel):
    id: str
    title: str
    prompt: str
    allow: list[str] | None = Field(description="Null if no call is judged")
    always_allowed: list[str]
    most_calls: int | None
    names: list[str]
    asks: list[Ask]
    goals: list[GoalReply]
    points: float
    hints: list[str]
    has_solution: bool
    lab: LabReply | None
    best: Result | None
    answers: dict[str, str] = Field(description="Those of the saved attempt")


class LessonReply(Heading):
    description: str | None
    takeaway: str | None
    lines: int
    previous: str | None
    next: str | None
    predictions: list[PredictionReply]
    tasks: list[TaskReply]


class SolutionLine(BaseModel):
    core: int
    do: str


class SolutionReply(BaseModel):
    lines: list[SolutionLine]
    schedule: list[str]
    answers: dict[str, str]
    source: str | None
    explain: str | None


def heading_of(shelved: Shelved, lesson: Lesson, progress: Progress) -> Heading:
    results = [saved.result for task in lesson.tasks if (saved := progress.best(task))]
    passed = sum(result.is_passed for result in results)
    predicted = [progress.resolution(lesson, index) for index in range(len(lesson.predictions))]
    is_begun = bool(progress.has_run or results or progress.drafts or any(predicted))
    is_done = passed == len(lesson.tasks) and (bool(lesson.tasks) or all(predicted))
    return Heading(
        name=lesson.name,
        title=lesson.title,
        summary=lesson.summary,
        group=shelved.group,
        number=shelved.number,
        minutes=lesson.minutes,
        is_lab=bool(lesson.tasks) and all(task.starter for task in lesson.tasks),
        is_removable=shelved.was_opened,
        state="new" if not is_begun else "done" if is_done else "started",
        points=lesson.points,
        earned=sum(result.earned for result in results),
        tasks_done=passed,
    )


def prediction_of(lesson: Lesson, index: int, progress: Progress) -> PredictionReply:
    prediction = lesson.predictions[index]
    first_lines = [0, *accumulate(len(group) for group in lesson.scenario.groups)]
    return PredictionReply(
        index=index,
        line=first_lines[prediction.groups.start],
        end_line=first_lines[prediction.groups.stop],
        ask=prediction.ask,
        choices=[choice.text for choice in prediction.choices] or None,
        unit=prediction.unit,
        result=progress.resolution(lesson, index),
    )


def task_of(task: Task, progress: Progress) -> TaskReply:
    best, starter = progress.best(task), task.starter
    draft = progress.drafts.get(task.id)
    return TaskReply(
        id=task.id,
        title=task.title,
        prompt=task.prompt,
        allow=None if task.allow is None else list(task.allow),
        always_allowed=list(LOOKING),
        most_calls=task.most_calls,
        names=list(task.names),
        asks=[Ask(name=name, ask=ask) for name, ask in task.asks.items()],
        goals=[GoalReply(goal=g.text, points=g.points, is_hidden=g.is_hidden) for g in task.goals],
        points=task.points,
        hints=list(task.hints),
        has_solution=task.solution is not None,
        lab=LabReply(name=starter.name, starter=starter.text, draft=draft) if starter else None,
        best=best.result if best else None,
        answers=spell_answers(best.attempt.answers) if best else {},
    )


def spell_answers(answers: dict[str, int]) -> dict[str, str]:
    """What is as large as an address is easier to know again in hex."""
    return {
        name: str(signed(value)) if abs(signed(value)) < 2**23 else hex(value)
        for name, value in answers.items()
    }
