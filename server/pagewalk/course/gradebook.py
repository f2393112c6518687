"""Grades as CSV for a gradebook, as Gradescope's JSON, and as pagewalk's own."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pagewalk.course.grading import Grade
from pagewalk.course.model import Lesson, Task
from pagewalk.course.result import Result
from pagewalk.language.spelling import printable

VERSION = 1

# A spreadsheet would work out a cell that begins so.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def spell_points(points: float) -> str:
    return f"{points:.6f}".rstrip("0").rstrip(".")


def reasons(grade: Grade) -> Iterator[str]:
    """Why points are missing, for the instructor."""
    yield from filter(None, [grade.problem, grade.note])
    for task, result in grade.results.items():
        missed = [goal for goal in result.goals if not goal.is_met]
        if result.problem:
            yield f"{task}: {result.problem}"
        else:
            yield from (f'{task}: missed "{g.goal}". {g.reason or ""}'.strip() for g in missed)


def _as_text(cell: str) -> str:
    cell = printable(cell)
    return f"'{cell}" if _FORMULA.match(cell) else cell


def as_csv(lesson: Lesson, grades: Sequence[Grade]) -> str:
    """With a byte order mark, without which Excel garbles every name that is not ASCII."""
    text = io.StringIO()
    # Quoted, so that no name is cut into cells where a spreadsheet takes ; for the separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    tasks = [task.id for task in lesson.tasks]
    writer.writerow(["id", "name", "score", "max_score", *tasks, "reasons", "file"])
    for grade in grades:
        student_id, name, _ = grade.student or ("", "", ())
        earned = [grade.results[task].earned if grade.results else 0 for task in tasks]
        points = [_number(each) for each in (grade.earned, lesson.points, *earned)]
        writer.writerow(
            [
                _as_text(student_id),
                _as_text(name),
                *(points if grade.is_sound else [""] * len(points)),
                _as_text(" | ".join(reasons(grade))),
                _as_text(grade.file or ""),
            ]
        )
    return "\ufeff" + text.getvalue()


def _number(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def as_json(lesson: Lesson, grades: Sequence[Grade]) -> str:
    rows = [
        {
            "id": grade.student.id if grade.student else None,
            "name": grade.student.name if grade.student else None,
            "file": grade.file,
            "score": _number(grade.earned) if grade.is_sound else None,
            "problem": grade.problem,
            "note": grade.note,
            "tasks": {
                task: result.model_dump(mode="json") for task, result in grade.results.items()
            },
        }
        for grade in grades
    ]
    heading = {"version": VERSION, "assignment": lesson.title, "max_score": _number(lesson.points)}
    return json.dumps(heading | {"grades": rows}) + "\n"


def as_gradescope(lesson: Lesson, grade: Grade) -> str:
    """Its results.json. The student reads it, so a hidden goal waits for the grades."""
    tests = [
        test
        for task in lesson.tasks
        for test in _tests(task, grade.results.get(task.id) or Result.refusal(task, ""))
    ]
    document = {
        "score": _number(grade.earned),
        "output": grade.problem or "",
        **dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text"),
        "tests": tests,
    }
    return json.dumps(document, indent=1) + "\n"


def _tests(task: Task, result: Result) -> Iterator[dict[str, Any]]:
    for index, goal in enumerate(result.goals):
        output = [result.problem or goal.reason, result.output if index == 0 else None]
        yield {
            "name": f"{task.title}: {goal.goal}",
            "score": _number(goal.points if goal.is_met and result.earned else 0),
            "max_score": _number(goal.points),
            "status": "passed" if goal.is_met else "failed",
            "output": "\n\n".join(filter(None, output)),
            "visibility": "after_published" if goal.is_hidden else "visible",
        }
