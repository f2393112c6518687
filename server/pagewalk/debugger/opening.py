"""A machine that runs a scenario or a journal to its end, so that gdb can follow it afterwards."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from pagewalk.errors import InputError
from pagewalk.language.files import decode_text
from pagewalk.machine.family import reopen
from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.journal.file import JournalFile, looks_like_journal
from pagewalk.machine.pool import Pool
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.session import Session
from pagewalk.scenario import load_scenario
from pagewalk.scenario.document import MAX_BYTES


def open_file(pool: Pool, path: Path, settings: Mapping[str, object]) -> Session:
    """Returns at once: the run is the machine's job."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    if looks_like_journal(data):
        if settings.keys() - {"kernel"}:
            raise InputError(f"{path.name} is a journal, whose machine is fixed. Leave out --set.")
        return reopen(pool, JournalFile(path.open("rb"), path.name, settings.get("kernel")))
    scenario = load_scenario(data, path.name, settings, folder=path.parent)
    origin = ScenarioText(path.name, decode_text(data))
    session = pool.create(scenario.machine, partial(ScenarioProgram, scenario), origin)
    session.run_to_end()
    return session
