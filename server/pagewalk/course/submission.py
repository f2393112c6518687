"""The one file that a student hands in. docs/grading.md specifies it."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from pagewalk.course.attempt import Attempt
from pagewalk.course.model import Lesson
from pagewalk.errors import InputError
from pagewalk.language.files import encoding_of, known_kind
from pagewalk.language.spelling import quote
from pagewalk.scenario.params import plain_id

FORMAT = "pagewalk-submission"
VERSION = 1
SIZE_LIMIT = 16 * 2**20


class Submission(NamedTuple):
    """All of it is the student's word. A task is read when it is graded, and so fails alone."""

    student: str
    title: str
    tasks: Mapping[str, Any]

    def attempt(self, task_id: str) -> Attempt:
        try:
            return Attempt.model_validate(self.tasks[task_id])
        except ValidationError as error:
            problem = error.errors()[0]
            if problem["type"] == "too_long":
                raise InputError("It is past the limit of about 10,000 calls for a task.") from None
            where = quote(".".join(map(str, problem["loc"])) or task_id)
            raise InputError(f"The file is damaged at {where}: {problem['msg']}.") from None


def write_submission(lesson: Lesson, attempts: Mapping[str, Attempt]) -> bytes:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "assignment": lesson.title,
        "student": lesson.student,
        "tasks": {
            task: attempt.model_dump(mode="json", exclude_none=True)
            for task, attempt in attempts.items()
        },
    }
    return json.dumps(document, indent=1).encode() + b"\n"


def submission_name(lesson: Lesson) -> str:
    stem = re.sub(r"[^\w@.-]+", "-", f"{lesson.name}-{lesson.student}").strip("-.")
    return f"{stem[:120]}.submission.json"


def read_submission(data: bytes) -> Submission:
    if len(data) > SIZE_LIMIT:
        raise InputError("The file is past the limit of 16 MiB for a submission.")
    if kind := known_kind(data):
        raise InputError(f"The file is {kind}, not a submission.")
    text = data.decode(encoding_of(data), errors="replace").strip("\x1a \t\r\n")
    if not text:
        raise InputError("The file is empty.")
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if FORMAT not in text[:4096]:
            raise InputError("The file is not a submission from pagewalk.") from None
        line = getattr(error, "lineno", 1)
        raise InputError(f"The file is cut off or damaged, at line {line}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError("The file is not a submission from pagewalk.")
    if (version := str(document.get("version"))) not in (f"{VERSION}", f"{VERSION}.0"):
        raise InputError(
            f"This pagewalk reads submissions of version {VERSION}, not {quote(version)}. "
            "Upgrade pagewalk."
        )
    match document:
        case {"student": str(student), "tasks": dict(tasks)}:
            return Submission(plain_id(student[:256]), str(document.get("assignment")), tasks)
    raise InputError("The file is damaged: it lacks its `student` or its `tasks`.")
