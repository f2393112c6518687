"""A scenario after reading: checked, with its aliases and repeats written out."""

from typing import NamedTuple

from pagewalk.guest.config import MachineConfig


class Line(NamedTuple):
    """One call. `function` is None for a plain expression, and `binds` is the name it assigns."""

    core: int
    do: str
    expect: str | None
    say: str | None
    line: int
    function: str | None = None
    binds: str | None = None


class View(NamedTuple):
    """How the page should open. None leaves the choice to the page."""

    name: str | None = None
    detail: str | None = None
    layers: tuple[str, ...] | None = None


class Scenario(NamedTuple):
    """The lines of one group are started together; the groups run one after another."""

    title: str
    description: str | None
    machine: MachineConfig
    view: View
    groups: list[list[Line]]
