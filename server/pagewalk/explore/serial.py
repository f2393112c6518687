"""The results that the serial orders of a scenario's calls give, addresses aside."""

from collections.abc import Mapping, Sequence

from pagewalk.explore.failure import Finding
from pagewalk.guest.results import Outcome
from pagewalk.scenario import Line
from pagewalk.scenario.expectation import spell_outcome
from pagewalk.wire.schema import Function

# For each line, or None if it did not run.
Outcomes = Sequence[Outcome | None]
_Comparable = tuple[int | str | None, ...]

_ADDRESS_TYPES = {"address", "frame", "pte", "node", "lock_handle"}
_SOME_ADDRESS = "an address"
_END_OF_LOWER_HALF = 2**47
_LINES_NAMED = 3


class SerialResults:
    """Where a mapping lands depends on the schedule, so an address only counts as zero or not."""

    def __init__(
        self, lines: Sequence[Line], functions: Mapping[str, Function], lowest_address: int
    ) -> None:
        self._lines = lines
        self._addresses = range(lowest_address, _END_OF_LOWER_HALF)
        calls = {
            index: functions[line.function] for index, line in enumerate(lines) if line.function
        }
        self._compared = {index: call.returns for index, call in calls.items() if not call.peeks}
        self._giving_addresses = [
            index for index, call in calls.items() if call.returns in _ADDRESS_TYPES
        ]
        self._allowed: dict[_Comparable, None] = {}

    def add(self, outcomes: Outcomes) -> None:
        self._allowed[self._comparable(outcomes)] = None

    def objection_to(self, outcomes: Outcomes) -> Finding | None:
        """None if a serial order gives these results, and else how the nearest one differs."""
        results = self._comparable(outcomes)
        if results in self._allowed:
            return None
        differences = min(
            (
                [
                    (index, self._lines[index], ours, theirs)
                    for index, ours, theirs in zip(self._compared, results, serial, strict=True)
                    if ours != theirs
                ]
                for serial in self._allowed
            ),
            key=len,
        )
        told = " ".join(
            f"`{line.do}` on core {line.core} gave {_spell(line, ours)}, "
            f"where the nearest order gives {_spell(line, theirs)}."
            for _, line, ours, theirs in differences[:_LINES_NAMED]
        )
        instead = tuple(
            (index, line._replace(expect="ok" if theirs == _SOME_ADDRESS else str(theirs)))
            for index, line, _, theirs in differences
            if theirs is not None
        )
        return Finding(
            "results", f"No serial order of the calls gives these results. {told}", instead
        )

    def _comparable(self, outcomes: Outcomes) -> _Comparable:
        returned = {each.value for index in self._giving_addresses if (each := outcomes[index])}

        def reduce(outcome: Outcome | None, returns: str) -> int | str | None:
            if outcome is None or not outcome.value:
                return outcome and (outcome.error or 0)
            is_address = returns in _ADDRESS_TYPES or (
                returns == "value"
                and (outcome.value in self._addresses or outcome.value in returned)
            )
            return _SOME_ADDRESS if is_address else outcome.value

        return tuple(reduce(outcomes[index], returns) for index, returns in self._compared.items())


def _spell(line: Line, result: int | str | None) -> str:
    if isinstance(result, int):
        return spell_outcome(line, Outcome(result, None))
    return result or "nothing (it could not run)"
