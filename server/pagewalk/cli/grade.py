"""`pagewalk grade`: replays each submission on fresh kernels, and writes the grades."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

from pagewalk.builds.local import with_whole_paths
from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import complain, count, long_progress, say
from pagewalk.course import Lesson, gradebook, roster
from pagewalk.course.grading import (
    Assignment,
    Grade,
    grade_files,
    one_for_each,
    owner_of,
)
from pagewalk.course.inbox import Handed, find_files
from pagewalk.course.roster import Roster, Student, read_roster
from pagewalk.course.storage import write_whole
from pagewalk.course.submission import FORMAT
from pagewalk.cpus import usable_cpus
from pagewalk.errors import InputError
from pagewalk.language.files import place
from pagewalk.scenario.document import MAX_BYTES

Format = Literal["table", "csv", "gradescope", "json"]

_WIDEST_CELL = 32


def grade(
    assignment: Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The instructor's file.")],
    submissions: Annotated[
        list[str], typer.Argument(metavar="SUBMISSION", help="Files, folders or zip archives.")
    ],
    roster_file: Annotated[
        str | None,
        typer.Option(
            "--roster",
            metavar="FILE",
            help="The class as CSV. A file is judged with the numbers of the student whom its "
            "path names, whoever made it.",
        ),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="HEADING", help="The roster's column of ids.")
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="In place of a roster: whose the files are.")
    ] = None,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="By default a table, or as -o ends.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save the grades there.")
    ] = None,
    as_json: options.JsonOption = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Files at once; by default one a CPU.")
    ] = None,
    set_values: options.SetOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Grade submissions by replaying them, to a table, CSV or Gradescope's JSON."""
    chosen = _choose_format("json" if as_json else output_format, output)
    settings = with_whole_paths(options.machine_settings(set_values))
    with open_input(assignment) as stream:
        data = stream.read(MAX_BYTES + 1)
    work = Assignment(data, assignment, options.folder_of(assignment), settings, accel, osv_kernel)
    lesson = _gradable(work)
    class_list = _read_roster(roster_file, id_column, student)
    own_files = [Path(name) for name in (assignment, roster_file, output) if name]
    _check_output(output, own_files[:-1])
    files = find_files(submissions, apart_from=own_files)
    without_hooks = {"heap": "pools", "eviction": "clock"}  # which a lab's code would bring
    with work.boot()(lesson.tasks[0].machine.model_copy(update=without_hooks)):
        pass  # A host that can boot nothing must not give the whole class 0.

    grades = [owner_of(each, class_list, lesson.name) for each in files]
    for each in grades if student else ():
        each.student = Student(student or "", "")
    grades = one_for_each(_judged(work, files, grades, jobs or usable_cpus()), class_list)
    _write(lesson, grades, chosen, output)
    if unsound := [each for each in grades if not each.is_sound]:
        complain(f"{count(len(unsound), 'file')} could not be graded. {unsound[0].problem}")
        raise typer.Exit(1)


def _choose_format(given: Format | None, output: Path | None) -> Format:
    if output is None:
        return given or "table"
    by_suffix: dict[str, Format] = {".csv": "csv", ".json": "json"}
    chosen = given or by_suffix.get(output.suffix.lower())
    if chosen is None or chosen == "table":
        raise InputError("-o saves csv, gradescope or json. Choose one with --format.")
    return chosen


def _gradable(work: Assignment) -> Lesson:
    if FORMAT.encode() in work.data[:100]:
        raise InputError(f"{place(work.filename)} is a submission. Give the assignment first.")
    lesson = work.lesson("")
    if not lesson.tasks:
        raise InputError(f"{place(work.filename)} has no `tasks`, so there is nothing to grade.")
    if not all(task.is_whole for task in lesson.tasks):
        raise InputError(
            f"{place(work.filename)} is a handout, which lacks the hidden goals. "
            "Give the file that it was made from."
        )
    return lesson


def _read_roster(file: str | None, id_column: str | None, student: str | None) -> Roster | None:
    if file is None:
        if id_column:
            raise InputError("--id-column names a column of the roster. Give --roster too.")
        return None
    if student:
        raise InputError("--student and --roster both say whose a file is. Give one of them.")
    with open_input(file) as stream:
        return read_roster(stream.read(roster.SIZE_LIMIT + 1), file, id_column)


def _check_output(output: Path | None, inputs: Sequence[Path]) -> None:
    if output and output.is_file():
        with open_input(str(output)) as stream:
            if FORMAT.encode() in stream.read(100):
                raise InputError(f"-o {output} would overwrite a submission. Give another file.")
    for each in inputs:
        options.check_output_path("-o", output, str(each))


def _judged(work: Assignment, files: list[Handed], grades: list[Grade], jobs: int) -> list[Grade]:
    readable = [index for index, each in enumerate(grades) if not each.problem]
    with long_progress("Grading", len(readable)) as show:
        results = grade_files(work, [(files[index], grades[index]) for index in readable], jobs)
        for done, (at, result) in enumerate(results, 1):
            grades[readable[at]] = result
            show(done)
    return grades


def _write(lesson: Lesson, grades: list[Grade], chosen: Format, output: Path | None) -> None:
    if chosen == "gradescope":
        handed_in = [each for each in grades if each.file]
        if len({each.student.id for each in handed_in if each.student}) > 1:
            raise InputError("Gradescope's JSON is for one student. Give --student, or use csv.")
        text = gradebook.as_gradescope(lesson, max(handed_in, key=lambda each: each.earned))
    else:
        text = (gradebook.as_csv if chosen == "csv" else gradebook.as_json)(lesson, grades)
    if output:
        write_whole(output, text.encode(errors="replace"))
    if output or chosen == "table":
        _print_table(lesson, grades)
    else:
        sys.stdout.buffer.write(text.encode(errors="replace"))


def _print_table(lesson: Lesson, grades: Sequence[Grade]) -> None:
    points = gradebook.spell_points
    rows = [["id", "name", *(task.id for task in lesson.tasks), f"of {points(lesson.points)}"]]
    for each in grades:
        student_id, name, _ = each.student or ("", "", ())
        earned = [points(result.earned) for result in each.results.values()]
        total = points(each.earned) if each.is_sound else "?"
        rows.append([student_id or "?", name, *(earned or ["-"] * len(lesson.tasks)), total])
    widths = [min(_WIDEST_CELL, max(map(len, column))) for column in zip(*rows, strict=True)]

    def aligned(row: list[str]) -> str:
        cells = enumerate(zip(row, widths, strict=True))
        return "  ".join(cell.ljust(n) if at < 2 else cell.rjust(n) for at, (cell, n) in cells)

    say(aligned(rows[0]))
    for row, each in zip(rows[1:], grades, strict=True):
        say(aligned(row))
        if each.file and (each.problem or not (each.student and each.student.id)):
            say(f"    {each.file}")
        for reason in gradebook.reasons(each):
            say(f"    {reason}")
    scores = [each.earned for each in grades if each.results]
    mean = f", with a mean of {sum(scores) / len(scores):.1f} points" if scores else ""
    say(f"{lesson.title}: {len(scores)} of {len(grades)} were judged{mean}.")
