"""What an offline page plays: a stretch of a trace, with all that the views show beside it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pagewalk.errors import InputError

# A reader's browser holds all of them at once.
STEP_LIMIT = 250_000

Json = dict[str, Any]


@dataclass(frozen=True)
class Wishes:
    """`first` and `last` are positions, and `place` is the part of a link after its `#`."""

    title: str | None = None
    hide_answers: bool = False
    first: int | None = None
    last: int | None = None
    place: str = ""

    def stretch(self, earliest: int, latest: int) -> range:
        """The steps to export, of those between two positions."""
        for position in (self.first, self.last):
            if position is not None and not earliest <= position <= latest:
                raise InputError(
                    f"There is no step {position:,}. Choose from {earliest:,} to {latest:,}."
                )
        first = earliest if self.first is None else self.first
        last = latest if self.last is None else self.last
        if first > last:
            raise InputError(f"Step {first:,} comes after step {last:,}. Swap the two.")
        if last - first > STEP_LIMIT:
            raise InputError(
                f"{last - first:,} steps are past the limit of {STEP_LIMIT:,} for a page. "
                f"Export a part, such as --from {first} --to {first + STEP_LIMIT}."
            )
        return range(first, last)


@dataclass
class Playback:
    """`status` has only the keys that the views need. `state` and `steps` are JSON texts."""

    status: Json
    lines: list[Json]
    calls: list[Json]
    state: str
    steps: Iterable[str]
    # A page gets those that its steps name.
    sources: Mapping[str, bytes]
    lesson: Json | None = None


def calls_within(calls: Iterable[Json], stretch: range) -> list[Json]:
    """As they stood at its end, so that nothing in a page tells what came later."""
    kept: list[Json] = []
    for call in calls:
        started = call["started"] if call["started"] is not None else call["begin"] or 0
        if started > stretch.stop:
            break
        if kept or call["end"] is None or call["end"] >= stretch.start:
            kept.append(_as_at(call, stretch.stop) | {"started": started})
    return kept


def _as_at(call: Json, position: int) -> Json:
    if call["end"] is not None and call["end"] <= position:
        return call
    has_begun = call["begin"] is not None and call["begin"] < position
    return call | {
        **dict.fromkeys(("end", "value", "error", "reason", "tally")),
        "begin": call["begin"] if has_begun else None,
        "stale": False,
        "interrupts": [each for each in call["interrupts"] if each[1] < position],
    }


def extent_of(calls: list[Json], stretch: range) -> Json:
    """The keys of a status that say what a page holds."""
    return {
        "first_step": stretch.start,
        "steps": stretch.stop,
        "first_call": calls[0]["id"] if calls else 0,
        "calls": calls[-1]["id"] + 1 if calls else 0,
    }


def names_bound_by(calls: Iterable[Json], position: int) -> dict[str, str]:
    return {
        call["name"]: call["value"]
        for call in calls
        if call["name"] and call["value"] and call["end"] is not None and call["end"] <= position
    }


def untitled_program(title: str) -> Json:
    """For calls that came from no scenario and no log."""
    return {"kind": "recording", "title": title, "lines": 0, "next": 0, "failed": 0}
