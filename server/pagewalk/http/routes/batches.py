"""What spares a script its round trips: many calls at once, waiting for a job, and samples."""

import asyncio
import time
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from pagewalk.errors import PagewalkError
from pagewalk.http import models
from pagewalk.http.routes.machines import reply_to_call
from pagewalk.http.routes.past import WINDOW_LIMIT, Count, Start
from pagewalk.http.routes.shared import MACHINE, TheSession
from pagewalk.http.status import status_of
from pagewalk.machine.programs import LogProgram

BATCH_SECONDS = 1
LONGEST_WAIT_SECONDS = 30
LOOK_SECONDS = 0.01

router = APIRouter(tags=["machines"])


class Line(models.Request):
    do: str = Field(description="One line of the call language")
    core: int = 0


class BatchRequest(models.Request):
    calls: list[Line]
    together: bool = Field(False, description="Start all of them, and let the seed order the steps")
    stop_at_error: bool = Field(True, description="End the batch with a call that fails or blocks")


class BatchResults(BaseModel):
    results: list[models.CallResult | models.CallPending] = Field(
        description="Of the first calls. The others have not run, and can be sent again"
    )


class SampleWindow(BaseModel):
    start: int
    samples: list[dict[str, int]] = Field(description="`logged_calls`, and the measures then")


@router.post(f"{MACHINE}/batch")
def make_calls(session: TheSession, request: BatchRequest) -> BatchResults:
    """Runs lines in order for up to a second. A refusal means that none has run."""
    if request.together:
        ended = session.call_together([(line.core, line.do) for line in request.calls])
        return BatchResults(results=[reply_to_call(*each) for each in ended])
    results: list[models.CallResult | models.CallPending] = []
    deadline = time.monotonic() + BATCH_SECONDS
    for line in request.calls:
        try:
            reply = reply_to_call(*session.call(line.do, line.core, hold=False))
        except PagewalkError:
            if results:
                break  # The client learns of these, and of the refusal when it sends the rest.
            raise
        results.append(reply)
        went_wrong = isinstance(reply, models.CallPending) or reply.error
        if (went_wrong and request.stop_at_error) or time.monotonic() > deadline:
            break
    return BatchResults(results=results)


@router.get(f"{MACHINE}/wait")
async def wait_for_job(
    session: TheSession, seconds: Annotated[float, Query(ge=0, le=LONGEST_WAIT_SECONDS)] = 1
) -> models.Status:
    """The status, once no job runs and gdb does not hold the machine, or the time is up."""
    deadline = time.monotonic() + seconds
    while (session.job or session.halt) and time.monotonic() < deadline:
        await asyncio.sleep(LOOK_SECONDS)
    return status_of(session)


@router.get(f"{MACHINE}/samples")
def get_samples(session: TheSession, start: Start = 0, count: Count = WINDOW_LIMIT) -> SampleWindow:
    """The measures that the latest replay of a log has taken, if it was given `every`."""
    samples = session.program.samples if isinstance(session.program, LogProgram) else []
    return SampleWindow(start=start, samples=samples[start : start + min(count, WINDOW_LIMIT)])
