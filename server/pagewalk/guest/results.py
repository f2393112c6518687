"""What the agent reports when the cores stop moving."""

from typing import NamedTuple, Self

from pagewalk.wire.schema import ERROR_BY_CODE


class Outcome(NamedTuple):
    """A call's result: a value, or the name of an errno or SIGSEGV."""

    value: int | None
    error: str | None

    @classmethod
    def from_words(cls, value: int, error_code: int) -> Self:
        return cls(None, ERROR_BY_CODE.get(error_code)) if error_code else cls(value, None)


class Wait(NamedTuple):
    """What a blocked core waits for. `cores` are those known to hold it."""

    kind: str
    key: int
    cores: tuple[int, ...]
    text: str


class Held(NamedTuple):
    """A core in the middle of a call, and the probe that it will pass next."""

    probe: str
    waits_for: Wait | None


class Progress(NamedTuple):
    """The calls that ended during one advance, in order, and those still under way, by core."""

    finished: dict[int, Outcome]
    held: dict[int, Held]
