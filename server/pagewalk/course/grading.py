"""Grades a class: decides whose each file is, and judges it with that student's numbers."""

import signal
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from pagewalk.builds.local import take_in_all
from pagewalk.course.bench import Boot, LessonError
from pagewalk.course.inbox import Handed
from pagewalk.course.judging import judge
from pagewalk.course.model import Lesson, Task
from pagewalk.course.reader import load_lesson
from pagewalk.course.result import Result
from pagewalk.course.roster import Roster, Student
from pagewalk.course.submission import Submission, read_submission
from pagewalk.errors import InputError, PagewalkError
from pagewalk.guest.config import Accel
from pagewalk.language.spelling import quote
from pagewalk.machine.machine import Machine
from pagewalk.osv.boot import Osv
from pagewalk.osv.kernel import open_kernel
from pagewalk.scenario.params import plain_id


@dataclass(frozen=True)
class Assignment:
    """All that another process needs to grade it. `settings` name files by their whole paths."""

    data: bytes
    filename: str
    folder: Path
    settings: Mapping[str, object] = field(default_factory=dict)
    accel: Accel = "tcg"
    osv_kernel: Path | None = None

    def lesson(self, student: str) -> Lesson:
        settings = take_in_all(self.settings)
        return load_lesson(self.data, self.filename, settings, student=student, folder=self.folder)

    def boot(self) -> Boot:
        osv = Osv(open_kernel(self.osv_kernel)) if self.osv_kernel else None
        return partial(Machine, accel=self.accel, osv=osv)


@dataclass
class Grade:
    """`student` is None for a file of nobody's. `is_sound` is False if the grader itself failed."""

    student: Student | None
    file: str | None
    results: dict[str, Result] = field(default_factory=dict)
    problem: str | None = None
    note: str | None = None
    is_sound: bool = True

    @property
    def earned(self) -> float:
        return round(sum(result.earned for result in self.results.values()), 6)


def owner_of(handed: Handed, roster: Roster | None, assignment_name: str) -> Grade:
    """A grade without results. With a roster, a file's path counts before what the file says."""
    grade = Grade(None, str(handed))
    if roster:
        grade.student = roster.named_in(_without(handed.label, assignment_name))
    try:
        claimed = read_submission(handed.read()).student
    except InputError as error:
        grade.problem = error.message
        return grade
    if roster is None:
        grade.student = Student(claimed, "")
    elif not (student := grade.student or roster.with_id(claimed)):
        whose = f"made as {quote(claimed)}" if claimed else "made without an id"
        grade.problem = f"It was {whose}, and is from nobody on the roster."
    else:
        grade.student = student
    return grade


def _without(label: str, assignment_name: str) -> str:
    """The words that pagewalk puts in every file's name, such as the 1 of hw-1, are nobody's id."""
    return label.replace(f"{assignment_name}-", "/").replace(".submission", "").replace(".json", "")


def grade_file(assignment: Assignment, handed: Handed, grade: Grade) -> Grade:
    """Whatever goes wrong stays with this one file."""
    assert grade.student is not None
    try:
        lesson = assignment.lesson(grade.student.id)
        submission = read_submission(handed.read())
        grade.problem = _mismatch(submission, lesson)
        if not grade.problem:
            boot = assignment.boot()
            grade.results = {task.id: _result(task, submission, boot) for task in lesson.tasks}
    except Exception as error:
        cause = str(error) if isinstance(error, PagewalkError) else repr(error)
        if isinstance(error, LessonError):
            cause = f"The assignment fails with these numbers, on line {error.line}: {cause}"
        grade.problem, grade.is_sound = f"Not graded. {cause}", False
    return grade


def _mismatch(submission: Submission, lesson: Lesson) -> str | None:
    if submission.student not in ("", lesson.student):
        return f"It was made with the numbers of {quote(submission.student)}."
    if submission.tasks and not any(task.id in submission.tasks for task in lesson.tasks):
        return f"It is for another assignment, {quote(submission.title)}."
    return None


def _result(task: Task, submission: Submission, boot: Boot) -> Result:
    if task.id not in submission.tasks:
        return Result.refusal(task, "Not attempted.")
    try:
        attempt = submission.attempt(task.id)
    except InputError as error:
        return Result.refusal(task, error.message)
    return judge(task, attempt, boot)


def grade_files(
    assignment: Assignment, files: Sequence[tuple[Handed, Grade]], jobs: int
) -> Iterator[tuple[int, Grade]]:
    """Each with its index, as it is done. Processes, since most of the work is Python's."""
    if min(jobs, len(files)) <= 1:
        yield from enumerate(grade_file(assignment, *each) for each in files)
        return
    ignore_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    workers = ProcessPoolExecutor(min(jobs, len(files)), get_context("spawn"), ignore_ctrl_c)
    try:
        futures = {
            workers.submit(grade_file, assignment, *each): at for at, each in enumerate(files)
        }
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        workers.shutdown(cancel_futures=True)


def one_for_each(grades: Sequence[Grade], roster: Roster | None) -> list[Grade]:
    """Every student's best file, in the roster's order, and then the files of nobody."""
    by_student: dict[str, list[Grade]] = (
        {plain_id(s.id): [] for s in roster.students} if roster else {}
    )
    strays = []
    for grade in grades:
        if grade.student and grade.student.id:
            by_student.setdefault(plain_id(grade.student.id), []).append(grade)
        else:
            strays.append(grade)
    chosen = []
    for student_id, own in by_student.items():
        if not own and roster:
            chosen.append(Grade(roster.with_id(student_id), None, problem="No submission."))
            continue
        # A file that could not be graded might have been the best.
        best = max(own, key=lambda each: (not each.is_sound, each.earned, not each.problem))
        best.note = f"The best of {len(own)} files." if len(own) > 1 else None
        chosen.append(best)
    return chosen + strays
