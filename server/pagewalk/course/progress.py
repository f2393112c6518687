"""What a student has done, kept in one JSON file for each lesson. See docs/course.md."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pagewalk.course.attempt import Attempt
from pagewalk.course.model import Lesson, Task
from pagewalk.course.predictions import Resolution
from pagewalk.course.result import Result
from pagewalk.course.storage import write_whole
from pagewalk.errors import InputError
from pagewalk.language.files import encoding_of
from pagewalk.scenario.params import plain_id

VERSION = 1


class Predicted(BaseModel):
    ask: str
    resolution: Resolution


class Saved(BaseModel):
    """The best attempt. It no longer counts once its task has another `fingerprint`."""

    fingerprint: str
    attempt: Attempt
    result: Result


class Progress(BaseModel):
    format: Literal["pagewalk-progress"] = "pagewalk-progress"
    version: int = VERSION
    student: str
    lesson: str
    has_run: bool = False
    predictions: dict[int, Predicted] = Field(default_factory=dict)
    tasks: dict[str, Saved] = Field(default_factory=dict)
    drafts: dict[str, str] = Field(default_factory=dict)

    def resolution(self, lesson: Lesson, index: int) -> Resolution | None:
        made = self.predictions.get(index)
        return made.resolution if made and made.ask == lesson.predictions[index].ask else None

    def best(self, task: Task) -> Saved | None:
        saved = self.tasks.get(task.id)
        return saved if saved and saved.fingerprint == _fingerprint(task) else None

    def offer(self, task: Task, attempt: Attempt, result: Result) -> None:
        best = self.best(task)
        if not best or (result.earned, result.is_passed) >= (
            best.result.earned,
            best.result.is_passed,
        ):
            self.tasks[task.id] = Saved(
                fingerprint=_fingerprint(task), attempt=attempt, result=result
            )


def _fingerprint(task: Task) -> str:
    """Of what an attempt depends on. Other prose leaves it as it is."""
    lines = [(line.core, line.do) for group in task.setup.groups for line in group]
    facts = [lines, task.machine.as_saved(), dict(task.params), task.points]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


class ProgressBook:
    """Each student id has progress of its own, since it has numbers of its own."""

    def __init__(self, folder: Path, fixed_student: str | None) -> None:
        self.is_student_fixed = bool(fixed_student)
        self._fixed_student = plain_id(fixed_student or "")
        self._folder = folder
        self._lock = threading.RLock()

    @property
    def student(self) -> str:
        with suppress(OSError):
            if not self.is_student_fixed:
                data = (self._folder / "student.txt").read_bytes()
                return plain_id(data.decode(encoding_of(data), errors="replace"))
        return self._fixed_student

    def choose_student(self, student: str) -> None:
        if self.is_student_fixed:
            raise InputError("This server was started for one student, whose id cannot change.")
        write_whole(self._folder / "student.txt", f"{plain_id(student)}\n".encode(errors="replace"))

    def read(self, lesson: Lesson) -> Progress:
        path = self._path(lesson)
        with self._lock:
            try:
                data = path.read_bytes()
                document = json.loads(data.decode(encoding_of(data)))
                if isinstance(document, dict) and document.get("version", VERSION) != VERSION:
                    raise InputError(f"A newer pagewalk has saved {path}. Upgrade this one.")
                return Progress.model_validate(document)
            except (FileNotFoundError, NotADirectoryError):
                pass
            except (ValueError, RecursionError):
                _set_aside(path, "damaged")
            except OSError as error:
                raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        return Progress(student=lesson.student, lesson=lesson.name)

    @contextmanager
    def editing(self, lesson: Lesson) -> Iterator[Progress]:
        with self._lock:
            yield (progress := self.read(lesson))
            write_whole(self._path(lesson), progress.model_dump_json().encode())

    def forget(self, lesson: Lesson) -> None:
        with self._lock, suppress(FileNotFoundError):
            self._path(lesson).replace(self._path(lesson).with_suffix(".forgotten"))

    def _path(self, lesson: Lesson) -> Path:
        student = hashlib.sha256(lesson.student.encode(errors="replace")).hexdigest()[:16]
        return self._folder / "progress" / student / f"{lesson.name}.json"


def _set_aside(path: Path, label: str) -> None:
    others = (path.with_suffix(f".{label}-{number}") for number in count(1))
    with suppress(OSError):
        path.rename(next(other for other in others if not other.exists()))
