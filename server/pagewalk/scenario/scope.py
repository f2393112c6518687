"""The names that one core sees in a group, whatever the other cores bind meanwhile."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping

from pagewalk.guest.results import Outcome
from pagewalk.scenario.model import Line

Earlier = Mapping[str, int | None]


def values_before(group: Iterable[Line], names: Mapping[str, int]) -> Earlier:
    """What the names that a group binds are worth as it begins. None is for a new name."""
    return {line.binds: names.get(line.binds) for line in group if line.binds}


def _binding(line: Line, outcome: Outcome) -> dict[str, int]:
    return {line.binds: outcome.value} if line.binds and outcome.value is not None else {}


class Scope(Mapping[str, int]):
    """What this core has bound in the group, and else what the group began with."""

    def __init__(self, names: Mapping[str, int], before: Earlier) -> None:
        self._own: dict[str, int] = {}
        self._before = before
        self._names = names

    def bind(self, line: Line, outcome: Outcome) -> None:
        self._own |= _binding(line, outcome)

    def for_expect(self, line: Line, outcome: Outcome) -> Mapping[str, int]:
        """An expectation also sees the names that are new: its own line's, and other cores'."""
        return ChainMap(self, _binding(line, outcome), self._names)  # type: ignore[arg-type]

    def __getitem__(self, name: str) -> int:
        if name in self._own:
            return self._own[name]
        value = self._before[name] if name in self._before else self._names[name]
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
