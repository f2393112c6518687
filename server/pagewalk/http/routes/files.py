"""Opening scenarios and logs, the user's own or the examples, and reading the kernel's source."""

import tempfile
from contextlib import ExitStack
from typing import Annotated, BinaryIO

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.qemu import ASSETS
from pagewalk.http import models
from pagewalk.http.envelope import UPLOAD_PATH
from pagewalk.http.routes.shared import ThePool, start_machine
from pagewalk.http.status import status_of
from pagewalk.language.spelling import quote
from pagewalk.machine.machine import Machine
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import LogProgram, ScenarioProgram
from pagewalk.machine.refusals import NotFoundError, TooLargeError
from pagewalk.scenario import list_examples, load_scenario, looks_like_scenario

SCENARIO_LIMIT = 16 * 2**20
LOG_LIMIT = 2**30
HEAD_BYTES = 64 * 1024
SOURCE = ASSETS / "source"
RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}

Cores = Annotated[int | None, Query(ge=1, le=64, description="For a log: the machine's cores")]
Touch = Annotated[bool, Query(description="For a log: store to each writable mapping's pages")]

router = APIRouter(tags=["files"])


@router.post(UPLOAD_PATH, openapi_extra=RAW_BODY)
async def open_file(
    request: Request,
    pool: ThePool,
    name: Annotated[str, Query(max_length=255)] = "upload",
    cores: Cores = None,
    touch: Touch = False,
) -> models.Status:
    """Starts a machine with a scenario ready to step, or with an strace log replaying."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("The body is a form. Send the file itself, as `curl --data-binary` does.")
    with ExitStack() as stack:
        file = stack.enter_context(tempfile.TemporaryFile(prefix="pagewalk-"))
        is_scenario = await _receive(request, name, file)
        stack.pop_all()
    if is_scenario:
        return await run_in_threadpool(_open_scenario, pool, file, name)
    return await run_in_threadpool(_open_log, pool, file, name, cores, touch)


@router.get("/api/examples")
def get_examples() -> list[models.Example]:
    return [models.Example.model_validate(each, from_attributes=True) for each in list_examples()]


@router.post("/api/examples/{name}")
def open_example(
    pool: ThePool, name: str, cores: Cores = None, touch: Touch = False
) -> models.Status:
    example = next((each for each in list_examples() if each.name == name), None)
    if example is None:
        raise NotFoundError(f"There is no example {quote(name)}. See /api/examples.")
    file = example.path.open("rb")
    if example.kind == "scenario":
        return _open_scenario(pool, file, example.path.name)
    return _open_log(pool, file, example.path.name, cores, touch, example.description)


@router.get("/api/source/{path:path}", response_class=PlainTextResponse)
def get_source(path: str) -> str:
    """A file of the kernel's source, under the name that steps give it."""
    # Looked up among the files that exist, so that no request ever becomes a path.
    for file in SOURCE.rglob("*"):
        if file.relative_to(SOURCE).as_posix() == path and file.is_file():
            return file.read_text(encoding="utf-8", errors="replace")
    raise NotFoundError(f"The kernel has no source file {quote(path)}. Use the `file` of a step.")


async def _receive(request: Request, name: str, file: BinaryIO) -> bool:
    """Writes the body to `file`, refusing it as soon as it is known to be too large."""
    announced = int(request.headers.get("content-length", 0))
    _check_size(name, announced, is_scenario=False)
    head, size, is_scenario = b"", 0, False
    async for piece in request.stream():
        size += len(piece)
        if len(head) < HEAD_BYTES:
            head += piece[: HEAD_BYTES - len(head)]
            if len(head) == HEAD_BYTES or not piece:
                is_scenario = looks_like_scenario(name, head)
        _check_size(name, max(size, announced), is_scenario=is_scenario)
        file.write(piece)
    if not size:
        raise InputError(f"{name} is empty. Open a scenario or an strace log.")
    file.seek(0)
    return is_scenario


def _check_size(name: str, size: int, *, is_scenario: bool) -> None:
    if is_scenario and size > SCENARIO_LIMIT:
        raise TooLargeError(f"{name} is past the limit of 16 MiB for a scenario. Split it up.")
    if size > LOG_LIMIT:
        raise TooLargeError(
            f"{name} is past the limit of 1 GiB for a log. Cut it, or trace fewer calls."
        )


def _open_scenario(pool: Pool, file: BinaryIO, name: str) -> models.Status:
    with file:
        scenario = load_scenario(file.read(), name)
    return status_of(
        start_machine(pool, scenario.machine, lambda machine: ScenarioProgram(scenario, machine))
    )


def _open_log(
    pool: Pool, file: BinaryIO, name: str, cores: int | None, touch: bool, description: str = ""
) -> models.Status:
    def replay_on(machine: Machine) -> LogProgram:
        return LogProgram(file, name, machine, touch=touch, description=description)

    try:
        session = start_machine(pool, MachineConfig(cores=cores) if cores else None, replay_on)
    except BaseException:
        file.close()
        raise
    session.run_to_end()
    return status_of(session)
