"""The scenario format as a JSON Schema. The reader takes its keys and choices from here.

`python -m pagewalk.scenario > scenarios/scenario.schema.json` publishes it.
"""

from typing import Any, get_args

from pagewalk.wire.schema import APPS, BUGS, DESIGNS, FITS, Detail

VERSION = 1
VIEWS = ("basics", "kernel")
DETAILS: tuple[str, ...] = get_args(Detail)
LAYERS = ("superblocks", "bucket", "walk", "frames")
CHOICES = {"design": tuple(DESIGNS), "bugs": tuple(BUGS), "app": tuple(APPS), "fit": tuple(FITS)}

Schema = dict[str, Any]


def _key(description: str, *types: str, **rules: Any) -> Schema:
    typed = {"type": list(types) if len(types) > 1 else types[0]} if types else {}
    return {"description": description, **typed, **rules}


def _mapping(keys: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": keys, "additionalProperties": False}


_SOURCE_NAME = r"\.(c|cc|cpp|cxx)(@[0-9a-f]+)?$"
_STEP = {"$ref": "#/$defs/step"}

MACHINE_KEYS = {
    "cores": _key("How many cores.", "integer", minimum=1, maximum=64, default=4),
    "memory": _key("Physical memory, from 32M to 64G.", "string", "integer", default="256M"),
    "design": _key("The design of the address space.", enum=list(CHOICES["design"])),
    "bugs": _key("Planted bugs.", "array", items={"enum": list(CHOICES["bugs"])}, default=[]),
    "app": _key(
        "An application: a built-in one, or a C or C++ file beside the scenario.",
        anyOf=[{"enum": list(CHOICES["app"])}, {"type": "string", "pattern": _SOURCE_NAME}],
    ),
    "kernel": _key("A build of your own: a copy of kernel.elf.", "string", "null"),
    "seed": _key("Orders the steps of calls that overlap.", "integer", minimum=0, default=0),
    "fit": _key("Which free range a mapping is cut from.", enum=list(CHOICES["fit"])),
    "superblock_size": _key("A power of two from 2M to 256G.", "string", "integer", default="1G"),
}
VIEW_KEYS = {
    "name": _key("The view that the page opens.", enum=list(VIEWS)),
    "detail": _key("How far one key press steps.", enum=list(DETAILS)),
    "layers": _key("The layers of the Kernel view.", "array", items={"enum": list(LAYERS)}),
}
MOVE_KEYS = {
    "core": _key("The core whose call moves.", "integer", "string", minimum=0),
    "until": _key("The probe to stop before. Without it, the call ends or blocks.", "string"),
    "occurrence": _key(
        "Which of the call's visits to that probe.", "integer", "string", minimum=1, default=1
    ),
}
_MOVE = _mapping(MOVE_KEYS) | {"required": ["core"], "dependentRequired": {"occurrence": ["until"]}}
STEP_KEYS = {
    "do": _key("One line of the call language.", "string", "integer"),
    "core": _key("The core that makes the call.", "integer", "string", minimum=0, default=0),
    "expect": _key("An expression, ok, an errno name or SIGSEGV.", "string", "integer", "null"),
    "say": _key("Prose that the page shows with this step.", "string"),
    "together": _key(
        "Calls that overlap. Those of one core run in order.", "array", items=_STEP, minItems=1
    ),
    "schedule": _key(
        "Who moves when in `together`. The seed orders the rest.", "array", items=_MOVE
    ),
    "repeat": _key("How many times to run this step.", "integer", "string", minimum=1),
    "as": _key("The counter of `repeat`, used as $i or ${2 * i}.", "string", default="i"),
    "steps": _key("Several steps, to repeat as one.", "array", items=_STEP, minItems=1),
}
# Keys of a step that mean something only beside another.
PARTNERS = {"as": "repeat", "core": "do", "expect": "do", "schedule": "together"}
SCENARIO_KEYS = {
    "version": _key("The version of this format.", const=VERSION),
    "title": _key("The file's name by default.", "string"),
    "description": _key("Prose that the page shows above the steps.", "string"),
    "machine": _key("The machine to boot.", **_mapping(MACHINE_KEYS)),
    "view": _key("How the page opens.", anyOf=[{"enum": list(VIEWS)}, _mapping(VIEW_KEYS)]),
    "steps": _key("The calls, in order.", "array", items=_STEP),
}


def json_schema() -> Schema:
    step = _mapping(STEP_KEYS) | {
        "oneOf": [{"required": [body]} for body in ("do", "together", "steps")],
        "dependentRequired": {key: [partner] for key, partner in PARTNERS.items()},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pagewalk scenario",
        **_mapping(SCENARIO_KEYS),
        "required": ["steps"],
        "$defs": {"step": {"anyOf": [STEP_KEYS["do"], step]}},
    }
