"""Reads and rehearses a text that an author has sent. It opens no file that the text names."""

from collections.abc import Iterator
from typing import NamedTuple

from pagewalk.course import load_lesson
from pagewalk.course.bench import Boot, complaint, within
from pagewalk.course.model import Lesson
from pagewalk.course.rehearsal import flaws_of
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.files import place
from pagewalk.scenario import Scenario, load_scenario, may_be_lesson
from pagewalk.scenario.runner import run_scenario

LONGEST_RUN_SECONDS = 60

_NAME = "draft"


class Finding(NamedTuple):
    message: str
    line: int | None = None
    column: int | None = None


class Draft(NamedTuple):
    """`lesson` is None for a plain scenario."""

    scenario: Scenario
    lesson: Lesson | None


def read_draft(data: bytes, defaults: MachineConfig, student: str = "") -> Draft | Finding:
    """As the page would open it, on a server with these defaults."""
    try:
        if may_be_lesson(data):
            lesson = load_lesson(data, _NAME, student=student)
            if not lesson.is_plain_scenario:
                return Draft(lesson.scenario, lesson)
        keys = defaults.model_dump(mode="json", exclude_defaults=True)
        return Draft(load_scenario(data, _NAME, defaults=keys, student=student), None)
    except InputError as error:
        where = f"{place(_NAME, error.line, error.column)}: "
        if not error.message.startswith(where):  # the compiler's, about a line of another file
            return Finding(error.message)
        return Finding(error.message.removeprefix(where), error.line, error.column)


def rehearse(draft: Draft, boot: Boot) -> Iterator[Finding]:
    """What `pagewalk run` would complain about."""
    yield from _run(draft.scenario, boot)
    if draft.lesson:
        yield from (Finding(flaw.message, flaw.line) for flaw in flaws_of(draft.lesson, boot))


def _run(scenario: Scenario, boot: Boot) -> Iterator[Finding]:
    ahead = (line for group in scenario.groups for line in group)
    with boot(scenario.machine) as machine:
        try:
            with within(LONGEST_RUN_SECONDS, machine):
                for verdict in run_scenario(scenario, machine):
                    next(ahead)
                    if problem := complaint(verdict):
                        yield Finding(problem, verdict.line.line)
                    for violation in verdict.violations:
                        yield Finding(f"An invariant is broken: {violation}", verdict.line.line)
        except MachineError as error:
            yield Finding(error.cause, next((line.line for line in ahead), None))
