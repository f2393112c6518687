"""The students' copy of an assignment: one file, without solutions or hidden tests."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from pagewalk.course.model import Lesson, Task
from pagewalk.scenario.document import read_document
from pagewalk.scenario.lesson_schema import WORK_KEYS
from pagewalk.scenario.nodes import Node

_OF_A_HIDDEN_GOAL = ("goal", "points", "hidden")


def write_handout(data: bytes, lesson: Lesson) -> str:
    """`lesson` was read from `data`. Comments are left out too, since they may give it away."""
    document = _plain(read_document(data))
    for written, task in zip(document.get("tasks") or (), lesson.tasks, strict=True):
        _withhold(written, task)
    yaml, text = YAML(), io.StringIO()
    yaml.width = 100
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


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
        written["starter"] = {"name": task.starter.name, "source": _text(task.starter.text)}


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(value) for key, (_, value) in node.value.items()}
    if isinstance(node.value, list):
        return [_plain(each) for each in node.value]
    return _text(node.value)


def _text(text: str) -> str | int | bool:
    """Every value is read as its text, so numbers and truths need no quotes."""
    if text.isascii() and text.isdigit() and len(text) < 16 and text == str(int(text)):
        return int(text)
    if text in ("true", "false"):
        return text == "true"
    return LiteralScalarString(text) if "\n" in text.strip() else text
