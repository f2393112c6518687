"""Opening the user's files or the examples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.concurrency import run_in_threadpool

from pagewalk.course import load_lesson
from pagewalk.course.course import Course
from pagewalk.errors import InputError
from pagewalk.http import models
from pagewalk.http.envelope import RAW_BODY, UPLOAD_PATH
from pagewalk.http.refusals import did_you_mean
from pagewalk.http.routes.course import TheCourse, open_part
from pagewalk.http.routes.shared import ThePool, booting, start_machine
from pagewalk.http.status import status_of
from pagewalk.language.files import decode_text
from pagewalk.language.spelling import quote
from pagewalk.machine.family import reopen
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.journal.file import JournalFile, looks_like_journal
from pagewalk.machine.origins import LogFile, log_program
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.refusals import NotFoundError, TooLargeError
from pagewalk.machine.session import Session
from pagewalk.scenario import (
    is_scenario_or_log,
    list_examples,
    load_scenario,
    looks_like_scenario,
    machine_config,
    may_be_lesson,
)
from pagewalk.trace.spool import Spool

SCENARIO_LIMIT = 16 * 2**20
LOG_LIMIT = 2**30
HEAD_BYTES = 64 * 1024

Kind = Literal["scenario", "log", "journal"]

router = APIRouter(tags=["files"])


@dataclass
class Options:
    """How to open a file."""

    cores: Annotated[int | None, Query(ge=1, le=64, description="For a log")] = None
    touch: Annotated[bool, Query(description="For a log: store to the writable pages")] = False
    design: Annotated[str | None, Query(description="In place of the file's own")] = None
    fit: Annotated[str | None, Query(description="In place of the file's own")] = None
    superblock_size: Annotated[str | None, Query(description="In place of the file's own")] = None
    app: Annotated[str | None, Query(description="In place of the file's own")] = None
    kernel: Annotated[str | None, Query(description="In place of the file's own")] = None
    bugs: Annotated[str | None, Query(description="Names with commas, or empty for none")] = None
    tunings: Annotated[str | None, Query(description="As for `bugs`")] = None
    resident_limit: Annotated[str | None, Query(description="In place of the file's own")] = None
    eviction: Annotated[str | None, Query(description="In place of the file's own")] = None
    heap: Annotated[str | None, Query(description="In place of the file's own")] = None
    heap_size: Annotated[str | None, Query(description="In place of the file's own")] = None
    on: Annotated[str | None, Query(description="For a log: a machine to replay it on")] = None
    every: Annotated[
        int | None, Query(ge=1, description="For a log: take the measures after every N calls")
    ] = None

    def refuse_unless_log(self, name: str) -> None:
        if self.on is not None or self.every:
            raise InputError(f"{name} is not an strace log. Open it as a machine of its own.")

    @property
    def overrides(self) -> dict[str, object]:
        given = (
            *("design", "fit", "superblock_size", "app", "kernel"),
            *("resident_limit", "eviction", "heap", "heap_size"),
        )
        keys: dict[str, object] = {key: value for key in given if (value := getattr(self, key))}
        for key, names in (("bugs", self.bugs), ("tunings", self.tunings)):
            if names is not None:
                keys[key] = names.replace(",", " ").split()
        machine_config(keys)  # so that a mistake here is not blamed on the file
        return keys


TheOptions = Annotated[Options, Depends()]


@router.post(UPLOAD_PATH, openapi_extra=RAW_BODY)
async def open_file(
    request: Request,
    pool: ThePool,
    course: TheCourse,
    options: TheOptions,
    name: Annotated[str, Query(max_length=255)] = "upload",
) -> models.Status:
    """Starts a machine with a scenario ready to step, or with a log or a journal replaying."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("The body is a form. Send the file itself, as `curl --data-binary` does.")
    contents = Spool()
    try:
        kind = await _receive(request, name, contents)
        if kind == "scenario" and options == Options() and not pool.lease:
            session = await run_in_threadpool(_open_lesson, pool, course, contents, name)
            if session:
                return status_of(session)
        return status_of(await run_in_threadpool(_OPENERS[kind], pool, contents, name, options))
    except BaseException:
        contents.close()
        raise


@router.get("/api/examples")
def get_examples() -> list[models.Example]:
    return [models.Example.model_validate(each, from_attributes=True) for each in list_examples()]


@router.post("/api/examples/{name}")
def open_example(pool: ThePool, name: str, options: TheOptions) -> models.Status:
    example = next((each for each in list_examples() if name in (each.name, each.path.name)), None)
    if example is None:
        names = [each.name for each in list_examples()]
        advice = did_you_mean(name.partition(".")[0], names, "See /api/examples.")
        raise NotFoundError(f"There is no example {quote(name)}. {advice}")
    contents = Spool()
    contents.append(example.path.read_bytes())
    if example.kind == "scenario":
        return status_of(_open_scenario(pool, contents, example.path.name, options))
    return status_of(_open_log(pool, contents, example.path.name, options, example.description))


async def _receive(request: Request, name: str, contents: Spool) -> Kind:
    """Stores the body, refusing it as soon as it is known to be too large."""
    announced = int(request.headers.get("content-length", 0))
    head = b""
    kind: Kind = "log"
    _check_size(name, announced, kind)
    async for piece in request.stream():
        if len(head) < HEAD_BYTES:
            head += piece[: HEAD_BYTES - len(head)]
            if len(head) == HEAD_BYTES or not piece:
                kind = _kind_of(name, head)
        _check_size(name, max(contents.size + len(piece), announced), kind)
        contents.append(piece)
    if not contents.size:
        raise InputError(f"{name} is empty. Open a scenario, an strace log or a journal.")
    return kind


def _kind_of(name: str, head: bytes) -> Kind:
    if looks_like_journal(head) or (name.endswith(".journal") and not is_scenario_or_log(head)):
        return "journal"
    return "scenario" if looks_like_scenario(name, head) else "log"


def _check_size(name: str, size: int, kind: Kind) -> None:
    if kind == "scenario" and size > SCENARIO_LIMIT:
        raise TooLargeError(f"{name} is past the limit of 16 MiB for a scenario. Split it up.")
    if size > LOG_LIMIT:
        raise TooLargeError(
            f"{name} is past the limit of 1 GiB for a log or a journal. "
            "Cut it, or trace fewer calls."
        )


def _open_lesson(pool: Pool, course: Course, contents: Spool, name: str) -> Session | None:
    """None unless it has predictions or tasks."""
    with contents.open() as stream:
        data = stream.read()
    if not may_be_lesson(data):
        return None
    shelved = course.library.same_as(data)
    if not shelved and load_lesson(data, name).is_plain_scenario:
        return None
    return open_part(pool, course.lesson((shelved or course.library.add(data, name)).name).scenario)


def _open_scenario(pool: Pool, contents: Spool, name: str, options: Options) -> Session:
    options.refuse_unless_log(name)
    with contents.open() as stream:
        data = stream.read()
    # The lines may call the functions of the server's own application.
    defaults = pool.settings.defaults.model_dump(include={"app", "kernel"}, exclude_defaults=True)
    scenario = load_scenario(data, name, options.overrides, defaults=defaults)
    origin = ScenarioText(name, decode_text(data))
    return start_machine(pool, scenario.machine, origin, partial(ScenarioProgram, scenario))


def _open_log(
    pool: Pool, contents: Spool, name: str, options: Options, description: str = ""
) -> Session:
    keys = options.overrides | ({"cores": options.cores} if options.cores else {})
    log = LogFile(name, contents, options.touch, description)
    if options.on is None:
        program = partial(log_program, log, sample_every=options.every)
        session = start_machine(pool, machine_config(keys), log, program)
        session.run_to_end()
        return session
    if keys:
        raise InputError(f"A running machine keeps its `{next(iter(keys))}`. Leave that out.")
    session = pool.find(options.on)
    if pool.lease:
        pool.lease.follow(session)
    session.replay(log, sample_every=options.every)
    return session


def _open_journal(pool: Pool, contents: Spool, name: str, options: Options) -> Session:
    options.refuse_unless_log(name)
    file = JournalFile(contents.open(), name)
    if machine_config(file.config.model_dump(mode="json") | options.overrides) != file.config:
        raise InputError(
            f"{name} is a journal, which replays only with its own machine. "
            "Open it as it is, and make a twin of it."
        )
    with booting():
        return reopen(pool, file)


_OPENERS: dict[Kind, Callable[[Pool, Spool, str, Options], Session]] = {
    "scenario": _open_scenario,
    "log": _open_log,
    "journal": _open_journal,
}
