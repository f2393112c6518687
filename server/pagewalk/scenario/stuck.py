"""Says in words why calls cannot go on."""

from collections.abc import Mapping, Sequence

from pagewalk.guest.results import Held


def describe_wait(held: Held) -> str:
    return held.waits_for.text if held.waits_for else "another core"


def describe_cycle(cycle: Sequence[int], held: Mapping[int, Held]) -> str | None:
    """Each core of a deadlock waits for the next, and the last for the first."""
    if not cycle:
        return None
    arrows = " -> ".join(f"core {core}" for core in [*cycle, cycle[0]])
    waits = " ".join(f"Core {core} waits for {describe_wait(held[core])}." for core in cycle)
    return f"Deadlock: {arrows}. {waits}"
