"""`pagewalk export`: a scenario, a log, a journal or a trace as one offline page."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, BinaryIO, Literal
from urllib.parse import urlencode

import typer

from pagewalk.cli import options
from pagewalk.cli.files import open_input
from pagewalk.cli.output import complain, count, progress, say, show_warnings
from pagewalk.cli.replay import CoresOption, TouchOption
from pagewalk.course import Lesson, load_lesson
from pagewalk.course.bench import LessonError
from pagewalk.errors import InputError
from pagewalk.export import machines, traces
from pagewalk.export.lessons import add_lesson
from pagewalk.export.page import page_of
from pagewalk.export.playback import Playback, Wishes
from pagewalk.language.files import STANDARD_INPUT, in_file, place
from pagewalk.machine.family import reopen
from pagewalk.machine.journal.file import JournalFile, looks_like_journal
from pagewalk.machine.machine import Machine
from pagewalk.machine.pool import Pool, PoolSettings
from pagewalk.machine.programs import LogProgram, ScenarioProgram
from pagewalk.machine.session import Session
from pagewalk.scenario import looks_like_scenario, machine_config
from pagewalk.scenario.document import MAX_BYTES
from pagewalk.trace.file import looks_like_trace

HEAD_BYTES = 64 * 1024
PROGRESS_SECONDS = 0.1

Settings = Mapping[str, object]


def export(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A scenario, lesson, log, journal or trace; - is standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="PAGE.html", show_default="FILE's name with .html"),
    ] = None,
    hide_answers: Annotated[
        bool,
        typer.Option(
            "--hide-answers",
            help="Leave out expectations, a lesson's answers and an application's source. "
            "The reader must then predict before going on.",
        ),
    ] = False,
    title: Annotated[str | None, typer.Option(help="In place of the file's own.")] = None,
    first: Annotated[
        int | None, typer.Option("--from", metavar="STEP", help="Leave out what comes before.")
    ] = None,
    last: Annotated[
        int | None, typer.Option("--to", metavar="STEP", help="Leave out what comes after.")
    ] = None,
    view: Annotated[
        Literal["basics", "kernel"] | None, typer.Option(help="In place of the scenario's own.")
    ] = None,
    present: Annotated[
        bool, typer.Option("--present", help="Open as a presentation, which also suits an iframe.")
    ] = False,
    student: options.StudentOption = "",
    cores: CoresOption = None,
    touch: TouchOption = False,
    set_values: options.SetOption = None,
    app: options.AppOption = None,
    accel: options.AccelOption = "tcg",
    osv_kernel: options.OsvKernelOption = None,
) -> None:
    """Write one HTML file that steps through a run both ways, with no server and no network."""
    settings = options.machine_settings(set_values, app) | ({"cores": cores} if cores else {})
    output = output or _output_for(file)
    options.check_output_path("-o", output, file)
    if output.is_file() and _is_trace(output):
        raise InputError(f"-o {output} would overwrite a trace. Give another file.")
    keys = ({"view": view} if view else {}) | ({"present": "follow"} if present else {})
    wishes = Wishes(title, hide_answers, first, last, urlencode(keys))

    with ExitStack() as stack:
        path = stack.enter_context(_on_disk(file))
        if _is_trace(path):
            if settings or touch:
                raise InputError(
                    f"{place(file)} is a trace, whose machine has run. Leave out --set."
                )
            _write(traces.playback_of(path, wishes), wishes, output)
            return
        pool = Pool(PoolSettings(accel=accel, osv=options.inside_osv(osv_kernel)))
        stack.enter_context(closing(pool))
        stream = stack.enter_context(path.open("rb"))
        session, lesson = _start(pool, stream, file, settings, student, touch=touch)
        show_warnings(session.machine.build)
        _wait(session, file)
        playback = machines.playback_of(session, wishes)
        if lesson:
            _add_lesson(playback, lesson, wishes, pool, file)
        _write(playback, wishes, output)
        # A run that goes wrong is worth showing too, so these are remarks and no failures.
        for remark in _remarks(session):
            complain(f"{place(file)}: {remark}")


def _output_for(file: str) -> Path:
    if file == STANDARD_INPUT:
        raise InputError("The page needs a name. Give one, as in -o page.html.")
    return Path(f"{Path(Path(file).name.removesuffix('.gz')).stem}.html")


@contextmanager
def _on_disk(file: str) -> Iterator[Path]:
    """A pipe can be read only once, and the kind of a file is known only after its start."""
    with open_input(file) as stream:
        if file != STANDARD_INPUT and stream.seekable():
            yield Path(file)
            return
        with tempfile.TemporaryDirectory(prefix="pagewalk-") as folder:
            with (copy := Path(folder) / "input").open("wb") as target:
                shutil.copyfileobj(stream, target)
            yield copy


def _is_trace(path: Path) -> bool:
    with path.open("rb") as stream:
        return looks_like_trace(stream.read(HEAD_BYTES))


def _start(
    pool: Pool, stream: BinaryIO, file: str, settings: Settings, student: str, *, touch: bool
) -> tuple[Session, Lesson | None]:
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    if not head:
        raise InputError(f"{place(file)} is empty. Give a scenario, a log, a journal or a trace.")
    if looks_like_journal(head):
        if settings.keys() - {"kernel"}:
            raise InputError(
                f"{place(file)} is a journal, whose machine is fixed. Leave out --set."
            )
        return reopen(pool, JournalFile(stream, file, settings.get("kernel"))), None
    lesson = None
    if looks_like_scenario(file, head):
        data = stream.read(MAX_BYTES + 1)
        lesson = load_lesson(data, file, settings, student=student, folder=options.folder_of(file))
        scenario = lesson.scenario
        if lesson.is_plain_scenario:
            scenario, lesson = scenario._replace(lesson=None), None
        session = pool.create(scenario.machine, partial(ScenarioProgram, scenario))
    else:
        log = partial(LogProgram, stream, Path(place(file)).name, touch=touch, description="")
        session = pool.create(machine_config(settings), log)
    session.run_to_end()
    return session, lesson


def _add_lesson(playback: Playback, lesson: Lesson, wishes: Wishes, pool: Pool, file: str) -> None:
    boot = partial(Machine, accel=pool.settings.accel, osv=pool.settings.osv)
    try:
        add_lesson(playback, lesson, wishes, boot)
    except LessonError as error:
        advice = "So its predictions have no answers. Mend that, or give --hide-answers."
        raise in_file(file, InputError(f"{error.message} {advice}", line=error.line)) from None


def _wait(session: Session, file: str) -> None:
    if job := session.job:
        with progress(file, 1000) as show:
            while not job.ended.wait(PROGRESS_SECONDS):
                done, total = job.progress()
                show(1000 * done // max(total, 1))


def _write(playback: Playback, wishes: Wishes, output: Path) -> None:
    page = page_of(playback, wishes)
    try:
        output.write_bytes(page)
    except OSError as error:
        raise InputError(
            f"Cannot write {output}: {error.strerror}. Choose another place."
        ) from None
    status = playback.status
    calls = count(status["calls"] - status["first_call"], "call")
    steps = count(status["steps"] - status["first_step"], "step")
    say(f"{output}: {calls}, {steps}, {len(page) / 1024:,.0f} KiB", label="ok", colour="green")


def _remarks(session: Session) -> Iterator[str]:
    if session.machine.failure:
        yield f"The page ends where the machine failed. {session.machine.failure.cause}"
    elif session.notice:
        yield session.notice
    if isinstance(session.program, ScenarioProgram) and session.program.failed:
        yield f"{count(session.program.failed, 'expectation')} did not hold."
