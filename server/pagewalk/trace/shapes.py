"""States, steps and calls as the JSON of docs/http.md: names for ids, hex strings for words.

States and steps are written as text directly, since building objects for a JSON encoder takes
several times as long. Every string in them is a name from agent/wire, except a step's file.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

from pagewalk.trace.calls import Call
from pagewalk.trace.chunk import PlainChange, RecordedStep
from pagewalk.wire.schema import FIELD_BY_ID, FUNCTIONS, PROBE_BY_ID
from pagewalk.wire.state import State

_FIELD_NAMES = tuple(field.name for field in FIELD_BY_ID)
_quoted = cache(json.dumps)


def hex_or_none(value: int | None) -> str | None:
    return None if value is None else hex(value)


def state_json(state: State, position: int) -> str:
    entities: dict[str, dict[int, str]] = defaultdict(dict)
    for field, column in zip(FIELD_BY_ID, state.columns, strict=True):
        if column:
            entity, name = field.name.split(".")
            rows = entities[entity]
            for key, value in column.items():
                rows[key] = f'{rows.get(key, "")},"{name}":"{hex(value)}"'
    tables = ",".join(f'"{entity}":{{{_rows_json(rows)}}}' for entity, rows in entities.items())
    return f'{{"step":{position},"entities":{{{tables}}}}}'


def entities_of(state: State) -> dict[str, dict[str, dict[str, str]]]:
    """A small state's `entities`, for a reply that holds more."""
    entities: dict[str, dict[str, dict[str, str]]] = json.loads(state_json(state, 0))["entities"]
    return entities


def _rows_json(rows: dict[int, str]) -> str:
    return ",".join([f'"{hex(key)}":{{{fields[1:]}}}' for key, fields in rows.items()])


def step_json(step: RecordedStep) -> str:
    probe = PROBE_BY_ID[step.probe]
    args = ",".join([f'"{hex(arg)}"' for arg in step.args[: len(probe.args)]])
    changes = changes_json(step.changes)
    call = "null" if step.call is None else step.call
    return (
        f'{{"probe":"{probe.name}","core":{step.core},"call":{call},"args":[{args}],'
        f'"file":{_quoted(step.file)},"line":{step.line},"changes":{changes}}}'
    )


def changes_json(changes: Sequence[PlainChange] | None) -> str:
    if changes is None:
        return "null"
    each = [
        f'["{_FIELD_NAMES[field]}","{hex(key)}","{hex(old)}","{hex(new)}",{run}]'
        for field, key, old, new, run in changes
    ]
    return f"[{','.join(each)}]"


def call_shape(call: Call) -> dict[str, Any]:
    end = call.end  # Read first: a call that has an end also has its outcome.
    value, error = call.outcome or (None, None)
    return {
        "id": call.id,
        "core": call.core,
        "text": call_text(call),
        "name": call.name,
        "function": call.function,
        "args": [hex(arg) for arg in call.args],
        "started": call.started,
        "begin": call.begin,
        "end": end,
        "value": hex_or_none(value),
        "error": error,
        "reason": call.reason,
        "stale": call.stale,
        "tally": call.tally._asdict() if call.tally else None,
        "note": call.note,
        "interrupts": call.interrupts(),
    }


def call_text(call: Call) -> str:
    """A call that nobody typed is spelled without the last arguments, if they are the defaults."""
    if call.text:
        return call.text
    args = list(call.args)
    parameters = FUNCTIONS[call.function].parameters if call.function in FUNCTIONS else ()
    while parameters and args and args[-1] == parameters[len(args) - 1].default:
        args.pop()
    return f"{call.function}({', '.join(map(hex, args))})"
