"""The students' copy of an assignment: one file, without solutions or hidden tests."""

from typing import Any

from pagewalk.builds import catalogue
from pagewalk.course.model import Lesson, Task
from pagewalk.guest.config import MachineConfig
from pagewalk.scenario.document import read_document
from pagewalk.scenario.lesson_schema import WORK_KEYS
from pagewalk.scenario.writer import code_fields, dump, plain
from pagewalk.wire.schema import APPS

_OF_A_HIDDEN_GOAL = ("goal", "points", "hidden")


def write_handout(data: bytes, lesson: Lesson) -> str:
    """`lesson` was read from `data`. Comments are left out too, since they may give it away."""
    document = plain(read_document(data))
    _put_application_inside(document, lesson.scenario.machine)
    for written, task in zip(document.get("tasks") or (), lesson.tasks, strict=True):
        _withhold(written, task)
        _put_application_inside(written, task.machine)
    return dump(document)


def _put_application_inside(written: dict[str, Any], machine: MachineConfig) -> None:
    if "app" in written.get("machine", ()) and machine.app not in APPS:
        written["machine"]["app"] = code_fields(catalogue.applications.get(machine.app))


def _withhold(written: dict[str, Any], task: Task) -> None:
    written.pop("solution", None)
    mistakes = [
        {key: value for key, value in mistake.items() if key not in WORK_KEYS}
        for mistake in written.pop("mistakes", None) or ()
        if "when" in mistake
    ]
    if mistakes:
        written["mistakes"] = mistakes
    key = "tests" if task.starter else "checks"
    written[key] = [
        {name: each[name] for name in _OF_A_HIDDEN_GOAL if name in each} if goal.is_hidden else each
        for each, goal in zip(written[key], task.goals, strict=True)
    ]
    if task.starter:
        written["starter"] = code_fields(task.starter)
