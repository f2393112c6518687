"""How far a search has got, as `pagewalk explore --json` and a machine's status give it."""

from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal["invariant", "panic", "deadlock", "translation", "results"]


class ScheduledMove(BaseModel):
    core: int
    call: str
    until: str | None = Field(description="The probe that the call is stopped before")
    occurrence: int
    line: int
    group: int


class FailingSchedule(BaseModel):
    kind: Kind
    text: str
    preemptions: int
    schedule: list[ScheduledMove]


class UnmetExpectation(BaseModel):
    """Only a note, since another result may well be legal."""

    line: int
    core: int
    do: str
    problem: str
    schedules: int


class SearchStatus(BaseModel):
    running: bool = False
    title: str = Field(description="Of the scenario that is searched")
    overlaps: bool = Field(description="Whether any of its calls overlap")
    tried: int
    queued: int
    diverged: int = Field(description="Schedules whose beginning could not be repeated")
    preemptions: int = Field(description="Of the schedules that are being tried")
    bound: int
    complete: bool = Field(description="Every schedule within the bound was tried, and none failed")
    exhaustive: bool = Field(description="Complete, and no schedule lies beyond the bound")
    seconds: float
    notice: str | None = Field(description="Why it is not complete")
    failure: FailingSchedule | None
    notes: list[UnmetExpectation]
