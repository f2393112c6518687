"""What the two halves of the JSON Schema are built from."""

from typing import Any

Schema = dict[str, Any]

STEP = {"$ref": "#/$defs/step"}
MACHINE = {"$ref": "#/$defs/machine"}
VIEW = {"$ref": "#/$defs/view"}


def key(description: str, *types: str, **rules: Any) -> Schema:
    typed = {"type": list(types) if len(types) > 1 else types[0]} if types else {}
    return {"description": description, **typed, **rules}


def mapping(keys: dict[str, Schema], *required: str) -> Schema:
    needed = {"required": list(required)} if required else {}
    return {"type": "object", "properties": keys, "additionalProperties": False, **needed}
