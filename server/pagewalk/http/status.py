"""A machine's status. It is read without waiting for the machine, even in the middle of a job."""

from itertools import islice

from pagewalk.guest.results import Wait
from pagewalk.http import models
from pagewalk.machine.machine import Machine
from pagewalk.machine.programs import LogProgram, Program
from pagewalk.machine.session import Job, Session

NAMES_SHOWN = 1000


def status_of(session: Session) -> models.Status:
    # These come first, so that all the rest is at least as new as they are.
    revision, job = session.revision, session.job
    machine, recording = session.machine, session.machine.recording
    failure, held = machine.failure, _held_calls(machine)
    latest_names = list(islice(reversed(machine.names.copy().items()), NAMES_SHOWN))
    return models.Status(
        id=session.id,
        revision=revision,
        config=models.Config(**machine.describe()),
        activity="failed" if failure else "working" if job else "held" if held else "idle",
        pid=machine.pid,
        first_step=recording.trace.first,
        steps=recording.trace.end,
        first_call=recording.calls.first,
        calls=machine.call_count,
        names={name: hex(value) for name, value in reversed(latest_names)},
        held=held,
        program=_program_status(session.program) if session.program else None,
        job=_job_status(job) if job and not failure else None,
        notice=session.notice,
        failure=models.Failure.model_validate(failure, from_attributes=True) if failure else None,
    )


def waits_for(wait: Wait | None) -> models.WaitsFor | None:
    return models.WaitsFor.model_validate(wait, from_attributes=True) if wait else None


def _held_calls(machine: Machine) -> list[models.HeldCall]:
    return [
        models.HeldCall(
            core=core, call=call.id, probe=held.probe, waits_for=waits_for(held.waits_for)
        )
        for core, held in sorted(machine.held.items())
        if (call := machine.running.get(core))
    ]


def _job_status(job: Job) -> models.JobStatus:
    done, total = (job.program.done, job.program.total) if job.program else (0, 1)
    return models.JobStatus(label=job.label, done=done, total=total)


def _program_status(program: Program) -> models.ProgramStatus:
    if isinstance(program, LogProgram):
        return models.ProgramStatus(
            kind="log",
            title=program.title,
            description=program.description,
            view=models.View(),
            lines=0,
            next=0,
            failed=0,
            finished=program.finished,
            summary=program.summary,
        )
    scenario = program.scenario
    return models.ProgramStatus(
        kind="scenario",
        title=scenario.title,
        description=scenario.description or "",
        view=models.View.model_validate(scenario.view, from_attributes=True),
        lines=program.total,
        next=program.done,
        failed=program.failed,
        finished=program.finished,
        summary=None,
    )
