"""Typed access to the generated definitions. An id is a position in the definitions."""

from __future__ import annotations  # gdb imports this too, and its Python may be older

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pagewalk.wire import generated

WORD_MASK = 2**64 - 1

Detail = Literal["atomic", "step", "phase", "basics", "call"]


@dataclass(frozen=True)
class Field:
    id: int
    name: str
    default: int
    observed: bool
    parts: dict[str, list[int]]
    names: list[str]
    type: str

    def part(self, word: int, name: str) -> int:
        """One named run of bits from a packed word."""
        lowest, width = self.parts[name]
        return word >> lowest & (1 << width) - 1


@dataclass(frozen=True)
class Probe:
    id: int
    name: str
    level: str
    args: tuple[str, ...]
    has_plain_caption: bool
    is_private: bool  # no other core can tell whether it has been passed


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    default: int | None
    choices: str | None  # the prefix of the constants that fit


@dataclass(frozen=True)
class Function:
    id: int
    name: str
    parameters: tuple[Parameter, ...]
    returns: str
    peeks: bool  # it reads without a lock, and may see another call half done
    entry: int = 0  # how the agent calls a function of the user's application

    def all_args(self, given: Sequence[int]) -> tuple[int, ...]:
        """The arguments as 64-bit words, with the defaults of those left out."""
        defaults = (parameter.default or 0 for parameter in self.parameters[len(given) :])
        return tuple([arg & WORD_MASK for arg in (*given, *defaults)])


Functions = Mapping[str, Function]

FIELDS = {
    name: Field(
        index, name, f["default"], f["observed"], f.get("parts", {}), f.get("names", []), f["type"]
    )
    for index, (name, f) in enumerate(generated.FIELDS.items())
}
PROBES = {
    name: Probe(
        index,
        name,
        p["level"],
        tuple(arg["name"] for arg in p["args"]),
        "plain" in p,
        "private" in p,
    )
    for index, (name, p) in enumerate(generated.PROBES.items())
}
FUNCTIONS = {
    name: Function(
        index,
        name,
        tuple(
            Parameter(p["name"], p["type"], p.get("default"), p.get("choices"))
            for p in call["params"]
        ),
        call["returns"],
        "peeks" in call,
    )
    for index, (name, call) in enumerate(generated.CALLS.items())
}
FIELD_BY_ID = tuple(FIELDS.values())
PROBE_BY_ID = tuple(PROBES.values())
# An application may define these names itself.
SYSTEM_CALLS = frozenset({*generated.SYSTEM_CALLS, "calloc", "realloc"})
CONSTANTS: dict[str, int] = generated.CONSTANTS
PAGE_SIZE = CONSTANTS["PAGE_SIZE"]
ERROR_BY_CODE: dict[int, str] = {error["code"]: name for name, error in generated.ERRORS.items()}
REFUSAL_BY_ID: tuple[str, ...] = tuple(refusal["text"] for refusal in generated.REFUSALS.values())
DESIGNS: dict[str, str] = generated.OPTIONS["Design"]
TUNINGS: dict[str, str] = generated.OPTIONS["Tuning"]
FITS: dict[str, str] = generated.OPTIONS["Fit"]
BUGS: dict[str, str] = generated.OPTIONS["Bug"]
HEAPS: dict[str, str] = generated.OPTIONS["HeapKind"]
EVICTIONS: dict[str, str] = generated.OPTIONS["Eviction"]
APPS: dict[str, str] = generated.OPTIONS["App"]
WORKLOADS: dict[str, str] = generated.OPTIONS["Workload"]
BENCHMARKS: dict[str, str] = generated.OPTIONS["Benchmark"]
TIMED: dict[str, str] = generated.OPTIONS["Timed"]
MEASURES: list[str] = list(generated.MEASURES)
VIOLATION_BY_ID: tuple[str, ...] = tuple(generated.VIOLATIONS.values())


def result_type(function: str) -> str:
    """Nothing is assumed of what a function of the user's application returns."""
    return FUNCTIONS[function].returns if function in FUNCTIONS else "value"


def _probes_of(*levels: str) -> frozenset[str]:
    return frozenset(probe.name for probe in PROBE_BY_ID if probe.level in levels)


# Stepping at a level of detail stops before each of these probes.
STOPS: dict[Detail, frozenset[str]] = {
    "atomic": _probes_of("phase", "step", "atomic"),
    "step": _probes_of("phase", "step"),
    "phase": _probes_of("phase"),
    "basics": frozenset(probe.name for probe in PROBE_BY_ID if probe.has_plain_caption),
    "call": frozenset({"call_begin"}),
}
