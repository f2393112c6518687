"""Writes a scenario as a file, with its aliases and repeats written out."""

import io
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarint import HexInt
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from pagewalk.builds.application import Source
from pagewalk.scenario.model import Line, Scenario, Schedule
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.schedule import move_fields
from pagewalk.scenario.schema import VERSION

_NEVER_WRAP = 2**30
_DECIMAL = re.compile(r"0|-?[1-9][0-9]{0,14}")
_HEX = re.compile(r"0x[1-9a-f][0-9a-f]{0,15}")


def write_scenario(scenario: Scenario, machine: Mapping[str, Any] | None = None) -> str:
    """`machine` has the keys to write in place of the scenario's own."""
    keys = dict(machine or scenario.machine.as_saved())
    document = _given(
        version=VERSION,
        title=scenario.title,
        description=scenario.description and _scalar(scenario.description),
        lesson=_on_one_line(_given(**scenario.lesson._asdict())) if scenario.lesson else None,
        machine=keys if isinstance(keys.get("app"), dict) else _on_one_line(keys),
        view=_on_one_line(_given(**scenario.view._asdict())) or None,
        steps=[
            _group(lines, scenario.schedules.get(index, ()))
            for index, lines in enumerate(scenario.groups)
        ],
    )
    return dump(document, _NEVER_WRAP)


def dump(document: Any, width: int = 100) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = width
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump(document, text)
    return text.getvalue()


def plain(node: Node) -> Any:
    """What `dump` takes, and the reader reads as the same node."""
    if isinstance(node.value, dict):
        return {key: plain(value) for key, (_, value) in node.value.items()}
    if isinstance(node.value, list):
        return [plain(each) for each in node.value]
    return _scalar(node.value)


def code_fields(source: Source) -> dict[str, Any]:
    return {"name": source.name, "source": _scalar(source.text)}


def _scalar(text: str) -> Any:
    """Every value is read as its text, so numbers and truths need no quotes."""
    if _DECIMAL.fullmatch(text):
        return int(text)
    if _HEX.fullmatch(text):
        return HexInt(int(text, 16))
    if text in ("true", "false"):
        return text == "true"
    fits_a_block = text.replace("\n", "").replace("\t", "").isprintable() and not text[:1].isspace()
    return LiteralScalarString(text) if "\n" in text.strip() and fits_a_block else text


def _group(lines: Sequence[Line], schedule: Schedule) -> dict[str, Any]:
    if len(lines) == 1 and not schedule:
        return _step(lines[0], lines[0].core or None, lines[0].do)
    steps = [_step(line, line.core, DoubleQuotedScalarString(line.do)) for line in lines]
    return _given(
        together=[step if "say" in step else _on_one_line(step) for step in steps],
        schedule=[_on_one_line(move_fields(move)) for move in schedule] or None,
    )


def _step(line: Line, core: int | None, do: str) -> dict[str, Any]:
    expect, say = (text and _scalar(text) for text in (line.expect, line.say))
    return _given(core=core, do=do, expect=expect, say=say)


def _given(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _on_one_line(fields: Mapping[str, Any]) -> CommentedMap:
    mapping = CommentedMap(fields)
    mapping.fa.set_flow_style()
    return mapping
