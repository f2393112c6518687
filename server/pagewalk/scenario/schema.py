"""The scenario format as a JSON Schema. The reader takes its keys and choices from here.

`python -m pagewalk.scenario > scenarios/scenario.schema.json` publishes it.
"""

from collections.abc import Iterator
from typing import get_args

from pagewalk.scenario import lesson_schema
from pagewalk.scenario.schema_parts import MACHINE, STEP, VIEW, Schema, key, mapping
from pagewalk.wire.schema import APPS, BUGS, DESIGNS, EVICTIONS, FITS, HEAPS, TUNINGS, Detail

VERSION = 1
VIEWS = ("basics", "kernel")
DETAILS: tuple[str, ...] = get_args(Detail)
LAYERS = ("superblocks", "bucket", "walk", "frames")
CHOICES = {
    "design": tuple(DESIGNS),
    "bugs": tuple(BUGS),
    "app": tuple(APPS),
    "fit": tuple(FITS),
    "tunings": tuple(TUNINGS),
    "eviction": tuple(EVICTIONS),
    "heap": tuple(HEAPS),
}
LISTS = ("bugs", "tunings")

_SOURCE_NAME = r"\.(c|cc|cpp|cxx)(@[0-9a-f]+)?$"

MACHINE_KEYS = {
    "cores": key("How many cores.", "integer", "string", minimum=1, maximum=64, default=4),
    "memory": key("Physical memory, from 32M to 64G.", "string", "integer", default="256M"),
    "design": key("The design of the address space.", enum=list(CHOICES["design"])),
    "bugs": key("Planted bugs.", "array", items={"enum": list(CHOICES["bugs"])}, default=[]),
    "app": key(
        "An application: a built-in one, a C or C++ file beside the scenario, or its source.",
        anyOf=[
            {"enum": list(CHOICES["app"])},
            {"type": "string", "pattern": _SOURCE_NAME},
            mapping(lesson_schema.CODE_KEYS, "name", "source"),
        ],
    ),
    "kernel": key("A build of your own: a copy of kernel.elf.", "string", "null"),
    "seed": key(
        "Orders the steps of calls that overlap.", "integer", "string", minimum=0, default=0
    ),
    "fit": key("Which free range a mapping is cut from.", enum=list(CHOICES["fit"])),
    "superblock_size": key("A power of two from 2M to 256G.", "string", "integer", default="1G"),
    "tunings": key(
        "Changes to the superblock design.",
        "array",
        items={"enum": list(CHOICES["tunings"])},
        default=[],
    ),
    "disk": key("The size of an empty disk, from 64K to 1G.", "string", "integer", "null"),
    "resident_limit": key(
        "How many frames mapped files may have, from 3.", "integer", "string", default=1024
    ),
    "eviction": key("Which of those goes when another is needed.", enum=list(CHOICES["eviction"])),
    "heap": key("What serves malloc.", enum=list(CHOICES["heap"])),
    "heap_size": key("The region of any heap but the pools.", "string", "integer", "null"),
}
VIEW_KEYS = {
    "name": key("The view that the page opens.", enum=list(VIEWS)),
    "detail": key("How far one key press steps.", enum=list(DETAILS)),
    "layers": key("The layers of the Kernel view.", "array", items={"enum": list(LAYERS)}),
}
MOVE_KEYS = {
    "core": key("The core whose call moves.", "integer", "string", minimum=0),
    "until": key("The probe to stop before. Without it, the call ends or blocks.", "string"),
    "occurrence": key(
        "Which of the call's visits to that probe.", "integer", "string", minimum=1, default=1
    ),
    "answers": key(
        "In place of a move: the core whose shootdown it answers.", "integer", "string", minimum=0
    ),
}
_MOVE = mapping(MOVE_KEYS) | {"required": ["core"], "dependentRequired": {"occurrence": ["until"]}}
STEP_KEYS = {
    "do": key("One line of the call language.", "string", "integer"),
    "core": key("The core that makes the call.", "integer", "string", minimum=0, default=0),
    "expect": key("An expression, ok, an errno name or SIGSEGV.", "string", "integer", "null"),
    "say": key("Prose that the page shows with this step.", "string"),
    "together": key(
        "Calls that overlap. Those of one core run in order.", "array", items=STEP, minItems=1
    ),
    "schedule": key(
        "Who moves when in `together`. The seed orders the rest.", "array", items=_MOVE
    ),
    "repeat": key("How many times to run this step.", "integer", "string", minimum=1),
    "as": key("The counter of `repeat`, used as $i or ${2 * i}.", "string", default="i"),
    "steps": key("Several steps, to repeat as one.", "array", items=STEP, minItems=1),
    "predict": key("Asked before this step, and answered by the kernel.", **lesson_schema.PREDICT),
}
PLACE_KEYS = {"name": key("The lesson.", "string"), "task": key("The task's id.", "string")}
# Keys of a step that mean something only beside another.
PARTNERS = {"as": "repeat", "core": "do", "expect": "do", "schedule": "together"}
SCENARIO_KEYS = {
    "version": key("The version of this format.", const=VERSION),
    "title": key("The file's name by default.", "string"),
    "description": key("Prose that the page shows above the steps.", "string"),
    "machine": key("The machine to boot.", **MACHINE),
    "view": key("How the page opens.", **VIEW),
    "steps": key("The calls, in order.", "array", items=STEP),
    **lesson_schema.LESSON_KEYS,
    "lesson": key("Written by pagewalk: the lesson that this is from.", **mapping(PLACE_KEYS)),
}


def json_schema() -> Schema:
    step = mapping(STEP_KEYS) | {
        "oneOf": [{"required": [body]} for body in ("do", "together", "steps")],
        "dependentRequired": {name: [partner] for name, partner in PARTNERS.items()},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pagewalk scenario",
        **mapping(SCENARIO_KEYS),
        "anyOf": [{"required": ["steps"]}, {"required": ["tasks"]}],
        "$defs": {
            "step": {"anyOf": [STEP_KEYS["do"], step]},
            "machine": mapping(MACHINE_KEYS),
            "view": {"anyOf": [{"enum": list(VIEWS)}, mapping(VIEW_KEYS)]},
        },
    }


def _keys_in(part: object) -> Iterator[tuple[str, Schema]]:
    if isinstance(part, dict):
        yield from part.get("properties", {}).items()
        part = list(part.values())
    for inner in part if isinstance(part, list) else ():
        yield from _keys_in(inner)


_KEYS = list(_keys_in(json_schema()))
ALL_KEYS = frozenset(name for name, _ in _KEYS)
KEYS_OF_LISTS = frozenset(name for name, rules in _KEYS if rules.get("type") == "array")
# Below these, the keys are the author's own names.
KEYS_OF_NAMES = frozenset(name for name, rules in _KEYS if rules.get("additionalProperties"))
