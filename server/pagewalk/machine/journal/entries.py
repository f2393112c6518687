"""The lines of a journal. They name calls and probes, and hold no id that a rebuild may change."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field, PlainSerializer, TypeAdapter

_HEX = re.compile(r"0[xX][0-9a-fA-F]{1,16}")


def _from_hex(text: object) -> int:
    if not (isinstance(text, str) and _HEX.fullmatch(text)):
        raise ValueError('Write 64 bits as a hex string, such as "0x1000".')
    return int(text, 16)


Word = Annotated[int, BeforeValidator(_from_hex), PlainSerializer(hex, return_type=str)]
Index = Annotated[int, Field(ge=0, lt=2**53)]
Text = Annotated[str, Field(max_length=8192)]
Name = Annotated[str, Field(min_length=1, max_length=4096)]

# What a program notes about itself, so that it can go on after a replay.
Mark = dict[str, int | str | None]


class Point(NamedTuple):
    """A moment between two commands: its position, and how many entries lead to it."""

    step: int
    entries: int


class _Line:
    __slots__ = ()
    __pydantic_config__ = ConfigDict(extra="forbid")


@dataclass(slots=True, kw_only=True)
class Started(_Line):
    """A call is put on a core. `step` is only the position at which the writer saw that."""

    op: Literal["start"] = "start"
    call: Index
    core: Index
    text: Text | None = None
    name: Name | None = None
    function: Name
    args: Annotated[list[Word], Field(max_length=6)]
    hold: bool = False
    step: Index = 0
    note: Text | None = None
    mark: Mark | None = None


@dataclass(slots=True, kw_only=True)
class Moved(_Line):
    """A call moves alone: until it is about to pass a probe, or else until it ends or blocks."""

    op: Literal["move"] = "move"
    call: Index
    until: Name | None = None
    occurrence: Annotated[int, Field(ge=1, lt=2**32)] | None = None


@dataclass(slots=True, kw_only=True)
class Answered(_Line):
    """A core answers the shootdown of a call."""

    op: Literal["answer"] = "answer"
    call: Index
    core: Index


@dataclass(slots=True, kw_only=True)
class Ended(_Line):
    """What the move before it led to."""

    op: Literal["end"] = "end"
    call: Index
    value: Word | None = None
    error: Name | None = None
    digest: Word
    stale: bool | None = None


@dataclass(slots=True, kw_only=True)
class Evaluated(_Line):
    """A line that is no call."""

    op: Literal["value"] = "value"
    text: Text
    name: Name | None = None
    value: Word | None = None
    mark: Mark | None = None


@dataclass(slots=True, kw_only=True)
class Marked(_Line):
    op: Literal["mark"] = "mark"
    mark: Mark


@dataclass(slots=True)
class ScenarioText(_Line):
    """The file that a machine was opened with."""

    name: Annotated[str, Field(max_length=4096)]
    text: str
    op: Literal["scenario"] = "scenario"


@dataclass(slots=True)
class Closed(_Line):
    """The last line of a file, which shows that it is whole."""

    op: Literal["close"] = "close"


Entry = Started | Moved | Answered | Ended | Evaluated | Marked
Line = Entry | ScenarioText | Closed

_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="op")])


def encode(line: Line) -> bytes:
    return _LINE.dump_json(line, exclude_none=True) + b"\n"


def decode(text: str | bytes) -> Line:
    """Raises pydantic's ValidationError."""
    return _LINE.validate_json(text)
