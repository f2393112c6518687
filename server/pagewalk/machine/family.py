"""New machines that are made from another, or from its journal."""

from collections.abc import Iterator
from contextlib import suppress

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.jobs import Finishing, Job, Reopening, Repeating, Rewinding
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
    session = pool.create(parent.machine.config, origin=_scenario_text(parent))
    session.origin, parent_id = parent.origin, parent.id

    def fork_at(position: int) -> None:
        session.parent = Parent(parent_id, position)

    fork_at(step)
    session.start_job(Rewinding(session.machine, _scenario(session), entries, step, fork_at))
    return session


def twin(pool: Pool, original: Session, config: MachineConfig) -> Session:
    """A machine of another design, or with other bugs, that is given the same work."""
    with original.turn:
        entries, calls = original.machine.history.excerpt(), original.machine.call_count
    session = pool.create(config, origin=original.origin)
    session.twin = original.id
    job: Job
    if session.program:
        job = Finishing(session.machine, session.program, None, is_short=False)
    else:
        in_step = config.design == original.machine.config.design
        job = Repeating(session.machine, entries, calls, in_step=in_step)
    if original.machine.history.replayable_until is not None:
        job.caveat = "The original ran a workload. This machine leaves it out, and all after it."
    elif _scenario(session) and any(isinstance(e, Started) and e.mark is None for e in entries):
        job.caveat = "This machine ran the scenario alone, without the calls from the console."
    session.start_job(job)
    return session


def reopen(pool: Pool, file: JournalFile) -> Session:
    try:
        session = pool.create(file.config, origin=file.scenario)
    except InputError as error:
        raise file.blame_scenario(error) from None
    session.start_job(Reopening(session.machine, _scenario(session), file))
    return session


def journal_of(pool: Pool, session: Session, step: int | None) -> Iterator[bytes]:
    """The lines of the whole journal, or of one that leads to a position."""
    entries, config = _excerpt(session, step), session.machine.config
    if step is not None:
        # Only a replay can tell which occurrence of which probe lies at a position.
        with pool.new_slot().borrowed(), Machine(config, accel=pool.settings.accel) as machine:
            with suppress(MachineError):  # its journal then leads to the failure
                for _ in replay(machine, entries, until=step):
                    pass
            entries = machine.history.excerpt()
    return journal_lines(entries, config, _scenario_text(session))


def _excerpt(session: Session, step: int | None) -> Excerpt:
    history = session.machine.history
    with session.turn:
        return history.excerpt() if step is None else history.excerpt_for(step)


def _scenario_text(session: Session) -> ScenarioText | None:
    return session.origin if isinstance(session.origin, ScenarioText) else None


def _scenario(session: Session) -> ScenarioProgram | None:
    return session.program if isinstance(session.program, ScenarioProgram) else None
