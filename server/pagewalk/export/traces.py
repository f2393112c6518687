"""A saved trace as a playback. It may be anyone's, so each of its lines is checked."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from pagewalk.builds.build import installed_build
from pagewalk.errors import InputError
from pagewalk.export.playback import (
    Json,
    Playback,
    Wishes,
    calls_within,
    extent_of,
    names_bound_by,
    untitled_program,
)
from pagewalk.guest.config import MAX_CORES, MachineConfig
from pagewalk.http import models
from pagewalk.language.files import place
from pagewalk.trace.file import TraceFile

# No kernel has more of anything, and a longer run would keep its reader busy for ever.
_LONGEST_RUN = 2**24

_Model = TypeVar("_Model", bound=BaseModel)
_Core = Annotated[int, Field(ge=0, le=MAX_CORES)]
_Run = Annotated[int, Field(ge=1, le=_LONGEST_RUN)]


class _Config(models.Config):
    cores: Annotated[int, Field(ge=1, le=MAX_CORES)]


class _Application(models.Application):
    source: str


class _Header(BaseModel):
    machine: _Config
    defaults: dict[str, models.Hex]
    build: str | None = None
    application: _Application | None = None


class _Call(models.Call):
    core: _Core
    started: int | None  # type: ignore[assignment]


class _Step(models.Step):
    core: _Core
    changes: list[tuple[str, models.Hex, models.Hex, models.Hex, _Run]]


def playback_of(path: Path, wishes: Wishes) -> Playback:
    trace = TraceFile(path)
    stretch = wishes.stretch(trace.first_step, trace.last_step)
    # The earliest files lack the later keys of a machine.
    machine = {"accel": "tcg", "platform": "bare", **MachineConfig().model_dump(mode="json")}
    if isinstance(given := trace.header.get("machine"), dict):
        machine |= given
    header = _checked(_Header, trace.header | {"machine": machine}, path, 1)
    state = _checked(models.KernelState, trace.first_state(), path, 2)
    every_call = [
        _checked(_Call, call, path, line).model_dump() for line, call in enumerate(trace.calls(), 3)
    ]
    calls = calls_within(every_call, stretch)
    steps = _steps(trace, path)
    for step in islice(steps, stretch.start - trace.first_step):
        _apply(step, state.entities, header.defaults)
    state.step = stretch.start

    application, build = header.application, installed_build()
    # Another build's lines would point at the wrong code.
    sources = dict(build.sources) if header.build == build.id else {}
    if application and not wishes.hide_answers:
        sources[application.name] = application.source.encode(errors="replace")
    status: Json = extent_of(calls, stretch) | {
        "config": header.machine.model_dump(),
        "application": application and application.model_dump(exclude={"source"}),
        "names": names_bound_by(every_call, stretch.stop),
        "program": untitled_program(path.name.partition(".")[0]),
    }
    texts = (_compact(step.model_dump()) for step in islice(steps, len(stretch)))
    return Playback(status, [], calls, _compact(state.model_dump()), texts, sources)


def _steps(trace: TraceFile, path: Path) -> Iterator[_Step]:
    for line, step in enumerate(trace.steps(), 3 + trace.header["calls"]):
        yield _checked(_Step, step, path, line)


def _apply(step: _Step, entities: Json, defaults: dict[str, str]) -> None:
    for field, key, _, new, run in step.changes:
        entity, _, name = field.partition(".")
        rows = entities.setdefault(entity, {})
        for each in map(hex, range(int(key, 16), int(key, 16) + run)):
            row = rows.setdefault(each, {})
            row[name] = new
            if new == defaults.get(field):
                del row[name]
            if not row:
                del rows[each]


def _compact(value: Json) -> str:
    return json.dumps(value, separators=(",", ":"))


def _checked(model: type[_Model], value: object, path: Path, line: int) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))[:60] or "the line"
        raise InputError(
            f"{place(str(path), line)}: `{key}` is damaged. {problem['msg']}. "
            "Record the trace again.",
            line=line,
        ) from None
