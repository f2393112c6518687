"""Starting, driving and deleting machines."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BeforeValidator

from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.guest.results import Outcome, Wait
from pagewalk.http import models
from pagewalk.http.refusals import did_you_mean
from pagewalk.http.routes.shared import MACHINE, ThePool, TheSession, start_machine
from pagewalk.http.status import status_of, waits_for
from pagewalk.language.spelling import quote
from pagewalk.machine.halts import HaltedError
from pagewalk.machine.session import Session
from pagewalk.scenario import machine_config
from pagewalk.trace.calls import Call
from pagewalk.trace.shapes import hex_or_none
from pagewalk.wire.schema import PROBES, STOPS, WORKLOADS

router = APIRouter(tags=["machines"])


def _as_in_a_scenario(body: object) -> object:
    """So that a wrong key or value gets the same words everywhere."""
    return machine_config(body) if isinstance(body, dict) else body


Config = Annotated[MachineConfig | None, BeforeValidator(_as_in_a_scenario), Body()]


@router.post("/api/machines")
def create_machine(pool: ThePool, config: Config = None) -> models.Status:
    """Boots a machine. The server's defaults stand in for the keys that are left out."""
    return status_of(start_machine(pool, config))


@router.get("/api/machines")
async def list_machines(pool: ThePool) -> list[models.Status]:
    return [status_of(session) for session in pool.sessions()]


@router.get(MACHINE)
async def get_status(session: TheSession) -> models.Status:
    return status_of(session)


@router.delete(MACHINE)
def delete_machine(pool: ThePool, session: TheSession) -> models.Deleted:
    """Stops the machine and removes its files."""
    pool.delete(session)
    return models.Deleted(deleted=session.id)


@router.post(
    f"{MACHINE}/calls",
    response_model=None,
    responses={
        200: {"model": models.CallResult},
        202: {"model": models.CallPending, "description": "The call is held or blocked"},
    },
)
def make_call(
    session: TheSession, request: models.CallRequest, response: Response
) -> models.CallResult | models.CallPending:
    """Runs one line of the call language, and then the blocked calls that it has released."""
    call_id = session.machine.call_count
    try:
        result, wait = session.until_halted(
            partial(session.call, request.do, request.core, hold=request.hold)
        )
    except HaltedError as halted:
        response.status_code = 202
        running = session.machine.running.get(request.core)
        holder = models.WaitsFor(kind="gdb", key=halted.halt.id, cores=[], text="gdb")
        return models.CallPending(pending=running.id if running else call_id, waits_for=holder)
    reply = reply_to_call(result, wait)
    if isinstance(reply, models.CallPending):
        response.status_code = 202
    return reply


def reply_to_call(
    result: Call | Outcome, wait: Wait | None
) -> models.CallResult | models.CallPending:
    if isinstance(result, Outcome):
        return models.CallResult(value=hex_or_none(result.value), error=result.error, call=None)
    if result.outcome is None:
        return models.CallPending(pending=result.id, waits_for=waits_for(wait))
    value, error = result.outcome
    return models.CallResult(
        value=hex_or_none(value), error=error, reason=result.reason, call=result.id
    )


@router.post(f"{MACHINE}/advance")
def advance(session: TheSession, request: models.AdvanceRequest) -> models.Status:
    """Steps the live kernel. The detail `end` starts a job, and answers at once."""
    if request.detail == "end":
        session.run_to_end(request.core)
        return status_of(session)
    stops = STOPS[request.detail] if request.detail else _only_probe(str(request.probe))
    return _status_after(session, partial(session.advance, stops, request.core))


def _only_probe(name: str) -> frozenset[str]:
    if name not in PROBES:
        advice = did_you_mean(name, PROBES, "Use that of a step, such as `vma_insert`.")
        raise InputError(f"There is no probe {quote(name)}. {advice}")
    return frozenset({name})


def _status_after(session: Session, command: Callable[[], None]) -> models.Status:
    """If gdb halts the command, the status says so."""
    with suppress(HaltedError):
        session.until_halted(command)
    return status_of(session)


@router.post(f"{MACHINE}/cancel")
def cancel_job(session: TheSession) -> models.Status:
    """Ends the job, if there is one, after its current call."""
    session.cancel()
    return status_of(session)


@router.post(f"{MACHINE}/workload")
def start_workload(session: TheSession, request: models.WorkloadRequest) -> models.Status:
    """Lets all cores run freely. What follows cannot be branched from."""
    if request.name not in WORKLOADS:
        advice = did_you_mean(request.name, WORKLOADS, f"Choose one of {', '.join(WORKLOADS)}.")
        raise InputError(f"There is no workload {quote(request.name)}. {advice}")
    return _status_after(session, partial(session.start_workload, request.name, request.count))


@router.post(f"{MACHINE}/process/run")
def run_process(session: TheSession) -> models.Status:
    """Finishes the calls under way, and lets the Linux program run freely until a pause."""
    return _status_after(session, session.run_process)


@router.post(f"{MACHINE}/process/next")
def take_next_call(session: TheSession) -> models.Status:
    """Runs the Linux program up to its next call or fault, and holds that after its first step."""
    return _status_after(session, session.take_next_call)


@router.post(f"{MACHINE}/pause")
def pause_workload(session: TheSession) -> models.Status:
    """Parks the cores of a workload or a program, and records their state as one step."""
    return _status_after(session, session.pause)


@router.get(f"{MACHINE}/check")
def check_invariants(session: TheSession) -> models.Violations:
    return models.Violations(violations=session.until_halted(session.check))
