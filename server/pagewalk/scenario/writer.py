"""Writes a scenario as a file, with its aliases and repeats written out."""

import io
from collections.abc import Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from pagewalk.guest.script import Move
from pagewalk.scenario.model import Line, Scenario, Schedule
from pagewalk.scenario.schema import VERSION

_NEVER_WRAP = 2**30


def write_scenario(scenario: Scenario) -> str:
    document = _given(
        version=VERSION,
        title=scenario.title,
        description=scenario.description,
        lesson=_on_one_line(_given(**scenario.lesson._asdict())) if scenario.lesson else None,
        machine=_on_one_line(scenario.machine.as_saved()),
        view=_on_one_line(_given(**scenario.view._asdict())) or None,
        steps=[
            _group(lines, scenario.schedules.get(index, ()))
            for index, lines in enumerate(scenario.groups)
        ],
    )
    yaml, text = YAML(), io.StringIO()
    yaml.width = _NEVER_WRAP
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


def _group(lines: Sequence[Line], schedule: Schedule) -> dict[str, Any]:
    steps = [_given(core=line.core, do=line.do, expect=line.expect, say=line.say) for line in lines]
    if len(steps) == 1 and not schedule:
        return steps[0]
    return _given(together=steps, schedule=[_move(move) for move in schedule] or None)


def _move(move: Move) -> CommentedMap:
    occurrence = move.occurrence if move.occurrence > 1 else None
    return _on_one_line(_given(core=move.core, until=move.until, occurrence=occurrence))


def _given(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _on_one_line(fields: dict[str, Any]) -> CommentedMap:
    mapping = CommentedMap(fields)
    mapping.fa.set_flow_style()
    return mapping
