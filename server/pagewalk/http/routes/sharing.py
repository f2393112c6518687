"""Share links and offline pages."""

import io
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from pagewalk.course import Lesson
from pagewalk.course.course import Course
from pagewalk.errors import InputError
from pagewalk.export import link
from pagewalk.export.lessons import add_lesson, is_run_of
from pagewalk.export.machines import playback_of
from pagewalk.export.page import page_of
from pagewalk.export.playback import Wishes
from pagewalk.http import models
from pagewalk.http.routes.course import TheCourse, spare_machines
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession, booting
from pagewalk.http.status import status_of
from pagewalk.machine import family
from pagewalk.machine.journal.file import JournalFile
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.session import Session

router = APIRouter(tags=["sharing"])


class PackedJournal(BaseModel):
    journal: str = Field(description="The value of a link's key `journal`")


class LinkRequest(models.Request, PackedJournal):
    trusted: bool = Field(default=False, description="The reader has agreed to its demands")


class LinkedApplication(BaseModel):
    name: str
    source: str


class LinkDemands(BaseModel):
    application: LinkedApplication | None = Field(description="What the host would compile")
    memory: str | None = Field(description="The machine's, if that is more than 1G")


@router.get(f"{MACHINE}/link")
def get_link(pool: ThePool, session: TheSession) -> PackedJournal:
    """The machine's journal, packed for a share link."""
    return PackedJournal(journal=link.pack(family.journal_of(pool, session, None)))


@router.post("/api/link", response_model=models.Status, responses={202: {"model": LinkDemands}})
def open_link(pool: ThePool, request: LinkRequest) -> models.Status | Response:
    """Replays a link's journal on a new machine, or answers 202 with what must be agreed first."""
    journal = link.unpack(request.journal)
    source, memory = link.demands_of(journal)
    if (source or memory) and not request.trusted:
        application = LinkedApplication(name=source.name, source=source.text) if source else None
        return JSONResponse(LinkDemands(application=application, memory=memory).model_dump(), 202)
    with booting():
        session = family.reopen(pool, JournalFile(io.BytesIO(journal), "the link"))
    session.is_from_link = True
    return status_of(session)


@router.get(f"{MACHINE}/export", response_class=Response)
def export_page(
    pool: ThePool,
    course: TheCourse,
    session: TheSession,
    hide_answers: bool = False,
    first: Annotated[int | None, Query(alias="from", description="The first position")] = None,
    last: Annotated[int | None, Query(alias="to", description="The last position")] = None,
    title: Annotated[str | None, Query(max_length=1000)] = None,
    place: Annotated[str, Query(max_length=1000, description="A link's keys: how it opens")] = "",
) -> Response:
    """The machine's steps so far, as one HTML file that needs no server."""
    wishes = Wishes(title, hide_answers, first, last, place)
    with booting():
        playback = playback_of(session, wishes)
        if lesson := _lesson_run_by(session, course):
            with spare_machines(pool, lesson) as boot:
                add_lesson(playback, lesson, wishes, boot)
        page = page_of(playback, wishes)
    headers = {"Content-Disposition": 'attachment; filename="pagewalk.html"'}
    return Response(page, media_type="text/html", headers=headers)


def _lesson_run_by(session: Session, course: Course) -> Lesson | None:
    program = session.program
    if not isinstance(program, ScenarioProgram) or not program.scenario.lesson:
        return None
    try:
        lesson = course.lesson(program.scenario.lesson.name)
    except InputError:
        return None
    return lesson if is_run_of(lesson, program.scenario) else None
