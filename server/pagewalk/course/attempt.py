"""A student's work on one task, as progress and submissions store it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from pagewalk.errors import InputError
from pagewalk.machine.journal.entries import (
    Answered,
    Ended,
    Entry,
    Evaluated,
    Marked,
    Moved,
    Name,
    Started,
    Word,
)

MOST_ENTRIES = 30_000

Deed = Annotated[Started | Moved | Answered | Ended | Evaluated, Field(discriminator="op")]


class Attempt(BaseModel):
    """`journal` has what followed the setup, with its calls counted from 0. A lab has `source`."""

    model_config = ConfigDict(extra="ignore", frozen=True)

    journal: list[Deed] = Field(default_factory=list, max_length=MOST_ENTRIES)
    answers: dict[Name, Word] = Field(default_factory=dict)
    source: str | None = None

    def entries_after(self, setup_calls: int) -> Iterator[Entry]:
        return (_shifted(deed, setup_calls) for deed in self.journal)


def journal_after_setup(entries: Iterable[Entry]) -> list[Deed]:
    """The part of a task's journal that is the student's. A scenario marks its own lines."""
    deeds: list[Deed] = []
    setup_calls = 0
    for entry in entries:
        if isinstance(entry, Marked):
            continue
        if isinstance(entry, Started | Evaluated):
            is_setup = entry.mark is not None
            setup_calls += is_setup and isinstance(entry, Started)
        else:
            is_setup = entry.call < setup_calls
        if is_setup and deeds:
            raise InputError("This machine got calls before its setup had ended. Start over.")
        if not is_setup:
            deeds.append(_shifted(entry, -setup_calls))
        if len(deeds) > MOST_ENTRIES:
            raise InputError("This is past the limit of about 10,000 calls for a task. Start over.")
    return deeds


def _shifted(deed: Deed, calls: int) -> Deed:
    if isinstance(deed, Evaluated):
        return replace(deed, mark=None)
    if isinstance(deed, Started):
        return replace(deed, call=deed.call + calls, mark=None)
    return replace(deed, call=deed.call + calls)
