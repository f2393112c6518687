"""New machines that are made from another, or from its journal."""

from collections.abc import Iterator
from contextlib import suppress

from pagewalk.builds.application import CompileError
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.jobs import Finishing, Job, Reopening, Repeating, Retracing, Rewinding
from pagewalk.machine.journal.entries import ScenarioText, Started
from pagewalk.machine.journal.file import JournalFile, journal_lines
from pagewalk.machine.journal.store import Excerpt
from pagewalk.machine.machine import Machine
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.replay import replay
from pagewalk.machine.session import Parent, Session


def branch(pool: Pool, parent: Session, step: int) -> Session:
    """A machine that is live at a position of its parent. A log does not go on in a branch."""
    entries = _excerpt(parent, step)
    session, parent_id = _child(pool, parent, step), parent.id

    def fork_at(position: int) -> None:
        session.parent = Parent(parent_id, position)

    session.start_job(Rewinding(session.machine, _scenario(session), entries, step, fork_at))
    return session


def retrace(pool: Pool, parent: Session, step: int) -> tuple[Session, Job]:
    """A machine at its boot, and the job that takes it through a position and all that followed."""
    with parent.turn.visit():
        parent.machine.history.check_replayable(step)
        entries, end = parent.machine.excerpt(), parent.machine.history.now.step
    session = _child(pool, parent, max(0, step - 1))
    return session, Retracing(session.machine, _scenario(session), entries, step, end)


def twin(pool: Pool, original: Session, config: MachineConfig) -> Session:
    """A machine of another design, or with other bugs, that is given the same work."""
    if original.process:
        raise InputError("A Linux program has no twin. Run `pagewalk exec` again, with --set.")
    with original.turn.visit():
        entries, calls = original.machine.excerpt(), original.machine.call_count
    session = pool.create(config, origin=original.origin)
    session.twin, session.is_from_link = original.id, original.is_from_link
    job: Job
    if session.program:
        job = Finishing(session.machine, session.program, None, is_short=False)
    else:
        in_step = config.placement == original.machine.config.placement
        job = Repeating(session.machine, entries, calls, in_step=in_step)
    if original.has_past_before_log:
        job.caveat = "This machine replayed the latest log alone, without what came before it."
    elif cause := original.machine.history.replay_ended_by:
        event = "had a write by gdb" if cause == "gdb" else "ran a workload"
        job.caveat = f"The original {event}. This machine leaves it out, and all after it."
    elif _scenario(session) and any(isinstance(e, Started) and e.mark is None for e in entries):
        job.caveat = "This machine ran the scenario alone, without the calls from the console."
    session.start_job(job)
    return session


def reopen(pool: Pool, file: JournalFile) -> Session:
    file.check_platform("osv" if pool.settings.osv else "bare")
    try:
        session = pool.create(file.config, origin=file.scenario)
    except CompileError:
        raise
    except InputError as error:
        raise file.blame_scenario(error) from None
    session.start_job(Reopening(session.machine, _scenario(session), file))
    return session


def journal_of(pool: Pool, session: Session, step: int | None) -> Iterator[bytes]:
    """The lines of the whole journal, or of one that leads to a position."""
    entries, config, build = _excerpt(session, step), session.machine.config, session.machine.build
    if step is not None:
        # Only a replay can tell which occurrence of which probe lies at a position.
        accel, osv = pool.settings.accel, pool.settings.osv
        with (
            pool.new_slot().borrowed(),
            Machine(config, accel=accel, osv=osv, build=build) as machine,
        ):
            with suppress(MachineError):  # its journal then leads to the failure
                for _ in replay(machine, entries, until=step):
                    pass
            entries = machine.history.excerpt()
    return journal_lines(entries, config, build, _scenario_text(session), session.machine.platform)


def _excerpt(session: Session, step: int | None) -> Excerpt:
    with session.turn.visit():
        return session.machine.excerpt(step)


def _child(pool: Pool, parent: Session, step: int) -> Session:
    session = pool.create(
        parent.machine.config, origin=_scenario_text(parent), build=parent.machine.build
    )
    session.origin, session.parent = parent.origin, Parent(parent.id, step)
    session.has_past_before_log = parent.has_past_before_log
    session.is_from_link = parent.is_from_link
    return session


def _scenario_text(session: Session) -> ScenarioText | None:
    return session.origin if isinstance(session.origin, ScenarioText) else None


def _scenario(session: Session) -> ScenarioProgram | None:
    return session.program if isinstance(session.program, ScenarioProgram) else None
