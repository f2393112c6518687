"""The `schedule` of a `together`: reading one, and writing one to be pasted."""

from collections.abc import Sequence

from pagewalk.guest.script import Move
from pagewalk.language.spelling import nearest, quote
from pagewalk.scenario.counters import Counters, whole_number
from pagewalk.scenario.model import Line, Schedule
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.schema import MOVE_KEYS
from pagewalk.wire.schema import PROBES

MOST_OCCURRENCES = 2**32 - 1


def read_schedule(node: Node, lines: Sequence[Line], counters: Counters) -> Schedule:
    cores = sorted({line.core for line in lines if line.function})
    items = node.items("`schedule`") if node.value else []
    return tuple(_read_move(item, cores, counters) for item in items)


def spell_move(move: Move) -> str:
    until = f", until: {move.until}" if move.until else ""
    occurrence = f", occurrence: {move.occurrence}" if move.occurrence > 1 else ""
    return f"{{core: {move.core}{until}{occurrence}}}"


def _read_move(node: Node, cores: list[int], counters: Counters) -> Move:
    fields = node.fields("A move", MOVE_KEYS)
    if "core" not in fields:
        raise node.error("This move has no `core`. Write it like {core: 0, until: vma_insert}.")
    core = whole_number(fields["core"], "`core`", counters)
    if core not in cores:
        advice = f"Choose from {', '.join(map(str, cores))}." if cores else "Remove the move."
        raise fields["core"].error(f"Core {core} has no call in this `together`. {advice}")
    if "until" not in fields:
        if "occurrence" in fields:
            raise node.error("`occurrence` belongs beside `until`. Name the probe, or remove it.")
        return Move(core)
    occurrence = 1
    if "occurrence" in fields:
        occurrence = whole_number(fields["occurrence"], "`occurrence`", counters)
        if not 1 <= occurrence <= MOST_OCCURRENCES:
            raise fields["occurrence"].error("`occurrence` counts from 1, up to 2^32 - 1.")
    return Move(core, _probe(fields["until"]), occurrence)


def _probe(node: Node) -> str:
    name = node.code("`until`")
    if name in PROBES:
        return name
    guess = nearest(name, PROBES)
    advice = f"Did you mean `{guess}`?" if guess else "Use that of a step, such as `vma_insert`."
    raise node.error(f"There is no probe {quote(name)}. {advice}")
