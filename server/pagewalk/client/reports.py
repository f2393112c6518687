"""What a machine tells of its work: steps, held calls, replays and searches."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pagewalk.client.call import Wait, wait_in
from pagewalk.client.table import Table
from pagewalk.wire.generated import PROBES


class Change(NamedTuple):
    """A field went from `old` to `new`, for `run` consecutive keys."""

    field: str
    key: int
    old: int
    new: int
    run: int


@dataclass(frozen=True)
class Step:
    """A probe that a core has passed."""

    position: int
    """The one before it. `branch(position)` is about to take this step."""
    core: int
    call: int | None
    probe: str
    title: str
    args: dict[str, int] = field(repr=False)
    file: str
    line: int
    changes: list[Change] | None = field(repr=False)
    """None if there are more than 10,000."""


def step_of(position: int, step: dict[str, Any], application: dict[str, Any] | None) -> Step:
    probe = PROBES.get(step["probe"], {})
    if application and step["probe"] == "app_probe":
        probe = application["probes"].get(str(step["line"]), probe)
    names = (arg["name"] for arg in probe.get("args", ()))
    changes = step["changes"] and [
        Change(name, int(key, 16), int(old, 16), int(new, 16), run)
        for name, key, old, new, run in step["changes"]
    ]
    return Step(
        position,
        step["core"],
        step["call"],
        step["probe"],
        probe.get("title", step["probe"]),
        {name: int(value, 16) for name, value in zip(names, step["args"], strict=False)},
        step["file"],
        step["line"],
        changes,
    )


@dataclass(frozen=True)
class Held:
    """A core in the middle of a call."""

    core: int
    call: int
    probe: str
    """The one that it will pass next."""
    waits_for: Wait | None


def held_in(status: dict[str, Any]) -> list[Held]:
    return [Held(h["core"], h["call"], h["probe"], wait_in(h)) for h in status["held"]]


@dataclass(frozen=True)
class Replay:
    """What became of an strace log's calls."""

    calls: int
    replayed: int
    skipped: int
    mismatched: int
    """Those that succeeded on Linux and failed here."""
    mapped_bytes: int
    threads: int
    samples: Table = field(repr=False, compare=False)
    """With `every`: the measures along the way. `logged_calls` says where."""
    summary: dict[str, Any] = field(repr=False)
    """All that `pagewalk replay --json` prints."""


@dataclass(frozen=True)
class Exploration:
    """The outcome of a search of schedules."""

    tried: int
    complete: bool
    """Every schedule within the bound was tried, and none failed."""
    failure: str | None
    """What went wrong under the first schedule that failed."""
    preemptions: int
    """How many that schedule has, or else the last that was tried."""
