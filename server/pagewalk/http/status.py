"""A machine's status. It is read without waiting for the machine, even in the middle of a job."""

import os
from itertools import islice
from typing import cast

from pagewalk.guest.results import Wait
from pagewalk.http import models
from pagewalk.machine.jobs import Job
from pagewalk.machine.machine import Machine
from pagewalk.machine.process import Process
from pagewalk.machine.programs import LogProgram, Program
from pagewalk.machine.session import Session
from pagewalk.trace.shapes import hex_or_none

NAMES_SHOWN = 1000
HAZARDS_SHOWN = 20


def status_of(session: Session) -> models.Status:
    # These come first, so that all the rest is at least as new as they are.
    revision, job, free_run = session.revision, session.job, session.free_run
    machine, history = session.machine, session.machine.history
    failure, held, steps = machine.failure, _held_calls(machine), history.recording.trace.end
    debugger, application = session.debugger, machine.build.application
    if failure:  # The job stays until it has judged the line that failed.
        free_run = debugger = None
    gdb = models.Gdb.model_validate(debugger, from_attributes=True) if debugger else None
    latest_names = list(islice(reversed(machine.names.copy().items()), NAMES_SHOWN))
    return models.Status(
        id=session.id,
        revision=revision,
        config=models.Config(**machine.describe()),
        build=models.Build(id=machine.build.id, is_outdated=session.is_outdated),
        application=models.Application(**application.describe()) if application else None,
        activity=_activity(
            failed=failure, halted=gdb and gdb.halt, free=free_run, working=job, held=held
        ),
        pid=machine.pid,
        first_step=history.recording.trace.first,
        steps=steps,
        first_call=history.recording.calls.first,
        calls=machine.call_count,
        names={name: hex(value) for name, value in reversed(latest_names)},
        held=list(held.values()),
        program=_program_status(session.program, session) if session.program else None,
        process=_process_status(session.process) if session.process else None,
        job=_job_status(job) if job else None,
        notice=session.notice,
        failure=models.Failure.model_validate(failure, from_attributes=True) if failure else None,
        deadlock=_deadlock(machine, held),
        last_good_step=history.last_good.step if history.last_good else None,
        replayable_until=history.replayable_until,
        replay_ended_by=history.replay_ended_by,
        parent=models.Parent(**session.parent._asdict()) if session.parent else None,
        twin=session.twin,
        tally=models.MachineTally(steps=steps, **machine.tally._asdict()),
        hazards=[
            models.Hazard(text=hazard.text, step=hazard.step)
            for hazard in machine.hazards[:HAZARDS_SHOWN]
        ],
        exploration=session.exploration.status() if session.exploration else None,
        live=models.Live.model_construct(**free_run.summary) if free_run else None,
        gdb=gdb,
    )


def waits_for(wait: Wait | None) -> models.WaitsFor | None:
    return models.WaitsFor.model_validate(wait, from_attributes=True) if wait else None


def _activity(**signs: object) -> models.Activity:
    """The first that holds."""
    return cast("models.Activity", next((name for name, sign in signs.items() if sign), "idle"))


def _held_calls(machine: Machine) -> dict[int, models.HeldCall]:
    return {
        core: models.HeldCall(
            core=core,
            call=call.id,
            probe=held.probe,
            waits_for=waits_for(held.waits_for),
            owed=list(held.owed),
        )
        for core, held in sorted(machine.held.items())
        if (call := machine.running.get(core))
    }


def _deadlock(machine: Machine, held: dict[int, models.HeldCall]) -> list[models.Waiter] | None:
    cycle = [held[core] for core in machine.deadlock if core in held]
    return [models.Waiter.model_validate(each, from_attributes=True) for each in cycle] or None


def _job_status(job: Job) -> models.JobStatus:
    done, total = job.progress()
    return models.JobStatus(label=job.label, done=done, total=total)


def _process_status(process: Process) -> models.ProcessStatus:
    return models.ProcessStatus(
        command=[os.fsencode(word).decode(errors="replace") for word in process.command],
        has_ended=process.has_ended,
        exit_status=process.streams.exit_status,
        fault_address=hex_or_none(process.streams.fault_address),
        output=process.latest_output.decode(errors="replace"),
        output_size=process.output_size,
    )


def _program_status(program: Program, session: Session) -> models.ProgramStatus:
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
    scenario, lesson = program.scenario, None
    # A link has its author's numbers and work, so it is no part of its reader's lesson.
    if scenario.lesson and not session.is_from_link:
        calls = sum(1 for result in program.results if result.line.function)
        lesson = models.LessonPlace(**scenario.lesson._asdict(), first_call=calls)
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
        lesson=lesson,
        is_markdown=scenario.lesson is not None,
    )
