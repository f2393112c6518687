"""The text of a lesson, for an editor from which it comes back as a single file."""

from pathlib import Path
from typing import Any

from pagewalk.builds.application import is_source_name
from pagewalk.course.handout import write_handout
from pagewalk.course.library import Shelved, contents_of
from pagewalk.course.model import Lesson
from pagewalk.course.task_reader import read_code
from pagewalk.guest.assets import EXAMPLES
from pagewalk.language.files import decode_text
from pagewalk.scenario.document import read_document
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.writer import code_fields, dump, plain

_WITHHELD = "# Note: The lesson has hidden goals, so this is its handout. Import its own file.\n"
_NAME_CODE = ("app", "starter", "code")


def source_of(shelved: Shelved, lesson: Lesson) -> str:
    """What an instructor has hidden in a folder stays hidden."""
    data = contents_of(shelved.path)
    if shelved.was_opened:
        return decode_text(data)
    has_secrets = any(goal.is_hidden for task in lesson.tasks for goal in task.goals)
    if has_secrets and not shelved.path.is_relative_to(EXAMPLES):
        return _WITHHELD + write_handout(data, lesson)
    root = read_document(data)
    whole = _with_code(root, shelved.path.parent)
    return decode_text(data) if whole == plain(root) else dump(whole)


def _with_code(node: Node, folder: Path, key: str = "") -> Any:
    match node.value:
        case dict(pairs):
            return {name: _with_code(value, folder, name) for name, (_, value) in pairs.items()}
        case list(items):
            return [_with_code(item, folder) for item in items]
        case str(name) if key in _NAME_CODE and is_source_name(name):
            return code_fields(read_code(node, folder))
    return plain(node)
