"""The file that a machine was opened with. Its branches and twins start from the same one."""

from dataclasses import dataclass

from pagewalk.machine.journal.entries import ScenarioText
from pagewalk.machine.machine import Machine
from pagewalk.machine.programs import LogProgram, Program, ScenarioProgram
from pagewalk.scenario import load_scenario
from pagewalk.trace.spool import Spool


@dataclass(frozen=True)
class LogFile:
    name: str
    contents: Spool
    touch: bool
    description: str = ""


Origin = ScenarioText | LogFile


def log_program(log: LogFile, machine: Machine, sample_every: int | None = None) -> LogProgram:
    return LogProgram(
        log.contents.open(),
        log.name,
        machine,
        touch=log.touch,
        description=log.description,
        sample_every=sample_every,
    )


def program_of(origin: Origin, machine: Machine) -> Program:
    """The machine's own shape replaces the one that a scenario asks for."""
    if isinstance(origin, LogFile):
        return log_program(origin, machine)
    settings = machine.config.model_dump(mode="json")
    return ScenarioProgram(load_scenario(origin.text.encode(), origin.name, settings), machine)
