"""The `schedule` of a `together`: reading one, and writing one to be pasted."""

from collections.abc import Sequence

from pagewalk.guest.script import Answer, Move
from pagewalk.language.spelling import nearest, quote
from pagewalk.scenario.counters import Counters, whole_number
from pagewalk.scenario.model import Line, Schedule
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.schema import MOVE_KEYS
from pagewalk.wire.schema import PROBES

MOST_OCCURRENCES = 2**32 - 1


def read_schedule(node: Node, lines: Sequence[Line], cores: int, counters: Counters) -> Schedule:
    callers = sorted({line.core for line in lines if line.function})
    items = node.items("`schedule`") if node.value else []
    return tuple(_read_move(item, callers, cores, counters) for item in items)


def move_fields(move: Move | Answer) -> dict[str, int | str]:
    if isinstance(move, Answer):
        return {"core": move.core, "answers": move.asker}
    until = {"until": move.until} if move.until else {}
    occurrence = {"occurrence": move.occurrence} if move.occurrence > 1 else {}
    return {"core": move.core, **until, **occurrence}


def spell_move(move: Move | Answer) -> str:
    return f"{{{', '.join(f'{key}: {value}' for key, value in move_fields(move).items())}}}"


def _read_move(node: Node, callers: list[int], cores: int, counters: Counters) -> Move | Answer:
    fields = node.fields("A move", MOVE_KEYS)
    if "core" not in fields:
        raise node.error("This move has no `core`. Write it like {core: 0, until: vma_insert}.")
    if "answers" in fields:
        asker = _caller(fields["answers"], "`answers`", callers, counters)
        core = whole_number(fields["core"], "`core`", counters)
        if len(fields) > len(Answer._fields) or core == asker or core >= cores:
            raise node.error("An answer names two of the machine's cores: {core: 1, answers: 0}.")
        return Answer(core, asker)
    core = _caller(fields["core"], "`core`", callers, counters)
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


def _caller(node: Node, what: str, callers: list[int], counters: Counters) -> int:
    if (core := whole_number(node, what, counters)) not in callers:
        advice = f"Choose from {', '.join(map(str, callers))}." if callers else "Remove the move."
        raise node.error(f"Core {core} has no call in this `together`. {advice}")
    return core


def _probe(node: Node) -> str:
    name = node.word("`until`")
    if name in PROBES:
        return name
    guess = nearest(name, PROBES)
    advice = f"Did you mean `{guess}`?" if guess else "Use that of a step, such as `vma_insert`."
    raise node.error(f"There is no probe {quote(name)}. {advice}")
