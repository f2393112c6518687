"""`pagewalk handout`: an assignment as the students get it."""

from pathlib import Path
from typing import Annotated

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import count, say
from pagewalk.course import load_lesson
from pagewalk.course.handout import write_handout
from pagewalk.course.storage import write_whole
from pagewalk.errors import InputError
from pagewalk.scenario.document import MAX_BYTES

_FIRST_LINE = "# A pagewalk handout. Drop this file on the page to begin.\n"


def handout(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A lesson with tasks.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The copy.")],
) -> None:
    """Write an assignment as one file for the students, without solutions and hidden tests."""
    with open_input(assignment) as stream:
        data = stream.read(MAX_BYTES + 1)
    lesson = load_lesson(data, assignment, folder=options.folder_of(assignment))
    if output.is_file() and output.stat().st_size and not _is_handout(output):
        raise InputError(f"-o {output} would overwrite a file that is no handout. Give another.")
    write_whole(output, (_FIRST_LINE + write_handout(data, lesson)).encode())
    hidden = sum(goal.is_hidden for task in lesson.tasks for goal in task.goals)
    solutions = sum(task.solution is not None for task in lesson.tasks)
    withheld = f"{count(solutions, 'solution')} and {count(hidden, 'hidden goal')}"
    say(f"Wrote {output}, without {withheld}.")


def _is_handout(path: Path) -> bool:
    with open_input(str(path)) as stream:
        return stream.readline(200).strip() == _FIRST_LINE.strip().encode()
