"""Going back: branches, twins, comparisons, and saved journals and disks."""

import re
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from pagewalk.errors import InputError
from pagewalk.http import models
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession, booting
from pagewalk.http.status import status_of
from pagewalk.machine import comparison, family
from pagewalk.scenario import machine_config

LINES_PER_WRITE = 1024

Position = Annotated[int | None, Query(ge=0, description="The latest if left out")]

router = APIRouter(tags=["branches"])


@router.post(f"{MACHINE}/branch")
def branch(pool: ThePool, session: TheSession, request: models.BranchRequest) -> models.Status:
    """Starts a new machine that is live at a past position. A long replay is its first job."""
    with booting():
        return status_of(family.branch(pool, session, request.step))


@router.post(f"{MACHINE}/twin")
def twin(pool: ThePool, session: TheSession, request: models.TwinRequest) -> models.Status:
    """Starts a machine of another design or with other bugs, which runs the same lines."""
    keys = session.machine.config.model_dump(mode="json") | request.model_dump(exclude_none=True)
    with booting():
        return status_of(family.twin(pool, session, machine_config(keys)))


@router.get(f"{MACHINE}/compare")
def compare(
    pool: ThePool,
    session: TheSession,
    other: Annotated[str, Query(alias="with", description="The other machine's id")],
    step: Position = None,
    with_step: Position = None,
) -> models.Comparison:
    ours, theirs = comparison.Side(session, step), comparison.Side(pool.find(other), with_step)
    return models.Comparison.model_validate(comparison.compare(ours, theirs))


@router.get(f"{MACHINE}/journal", response_class=StreamingResponse)
def get_journal(pool: ThePool, session: TheSession, step: Position = None) -> StreamingResponse:
    """The file that `POST /api/open` replays. docs/journals.md has its format."""
    with booting():
        lines = family.journal_of(pool, session, step)
    stem = session.origin.name.rpartition(".")[0] if session.origin else ""
    name = re.sub(r"[^A-Za-z0-9]+", "-", stem).strip("-")[:60] or "machine"
    suffix = "" if step is None else f"-step-{step}"
    return StreamingResponse(
        iter(lambda: b"".join(islice(lines, LINES_PER_WRITE)), b""),
        media_type="application/jsonl",
        headers={"Content-Disposition": f'attachment; filename="{name}{suffix}.journal"'},
    )


@router.get(f"{MACHINE}/disk", response_class=StreamingResponse)
def get_disk(session: TheSession) -> StreamingResponse:
    """The disk's raw image, also of a machine that has crashed. docs/storage.md has its format."""
    disk = session.machine.keeper.disk
    if disk is None:
        raise InputError("This machine has no disk. Start one with `disk`, such as 16M.")
    return StreamingResponse(
        disk.pieces(),
        media_type="application/octet-stream",
        headers={"Content-Disposition": 'attachment; filename="disk.img"'},
    )
