"""A scenario after reading: checked, with its aliases and repeats written out."""

from collections.abc import Mapping
from typing import NamedTuple

from pagewalk.guest.config import MachineConfig
from pagewalk.guest.script import Answer, Move

Schedule = tuple[Move | Answer, ...]


class Line(NamedTuple):
    """One call. `function` is None for a plain expression, and `binds` is the name it assigns.

    `is_own` tells a function of the application from the kernel's call of the same name.
    """

    core: int
    do: str
    expect: str | None
    say: str | None
    line: int
    function: str | None = None
    binds: str | None = None
    is_own: bool = False


class View(NamedTuple):
    """How the page should open. None leaves the choice to the page."""

    name: str | None = None
    detail: str | None = None
    layers: tuple[str, ...] | None = None


class Place(NamedTuple):
    """The lesson that a scenario was made from, and the task whose setup it is."""

    name: str
    task: str | None = None


class Scenario(NamedTuple):
    """The groups run one after another. In a group the cores overlap, each with its lines in order.

    `schedules` has those that were written, by the index of their group.
    """

    title: str
    description: str | None
    machine: MachineConfig
    view: View
    groups: list[list[Line]]
    schedules: Mapping[int, Schedule]
    lesson: Place | None = None
