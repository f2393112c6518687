"""Turns the definitions in agent/wire into C++, Python and TypeScript."""

import argparse
import json
import pprint
import re
import tomllib
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WIRE = ROOT / "agent" / "wire"
NOTICE = "Generated from agent/wire by tools/generate_wire.py. Do not edit."
WORD_MASK = 2**64 - 1

Table = dict[str, Any]


def read(path: Path) -> Table:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def load_schema() -> Table:
    entities = read(WIRE / "entities.toml") | read(WIRE / "system_entities.toml")
    calls = read(WIRE / "calls.toml")
    system_calls = read(WIRE / "system_calls.toml")
    probes: Table = {}
    for path in sorted((WIRE / "probes").glob("*.toml")):
        probes |= read(path)
    return {
        "entities": {
            name: {"key": entity["key"], "about": entity["about"]}
            for name, entity in entities.items()
        },
        "fields": {
            f"{entity}.{name}": complete_field(field)
            for entity, definition in entities.items()
            for name, field in definition["fields"].items()
        },
        "probes": {name: probe | {"args": probe_args(probe)} for name, probe in probes.items()},
        "calls": calls["calls"] | system_calls,
        "system_calls": {name: call["group"] for name, call in system_calls.items()},
        "errors": calls["errors"],
        "constants": {name: value & WORD_MASK for name, value in calls["constants"].items()},
        "options": read(WIRE / "options.toml"),
        "refusals": read(WIRE / "refusals.toml"),
        "violations": read(WIRE / "violations.toml"),
        "measures": read(WIRE / "measures.toml"),
        "mailbox": read(WIRE / "mailbox.toml"),
    }


def complete_field(field: Table) -> Table:
    whole = {"default": 0, "observed": False, "hashed": False} | field
    return whole | {"default": whole["default"] & WORD_MASK}


def probe_args(probe: Table) -> list[Table]:
    return [{"name": name, "type": kind} for name, kind in probe.get("args", {}).items()]


def cpp_enum(name: str, members: Iterable[str]) -> str:
    lines = "".join(f"    {re.sub('[.-]', '_', member)},\n" for member in members)
    return f"enum class {name} : std::uint16_t {{\n{lines}}};\n"


def cpp_array(element: str, name: str, values: Iterable[str]) -> str:
    lines = "".join(f"    {value},\n" for value in values)
    return f"inline constexpr {element} {name}[] = {{\n{lines}}};\n"


def cpp_header(*parts: str) -> str:
    return "\n".join([f"// {NOTICE}\n#pragma once\n\n#include <cstdint>\n", *parts])


def cpp_probe_traits(probes: Table) -> str:
    traits = ([p["level"] == "phase", "folds" in p, "private" in p] for p in probes.values())
    rows = (f"{{{json.dumps(row)[1:-1]}}}" for row in traits)
    return (
        "struct ProbeTraits {\n    bool is_phase, folds, is_private;\n};\n\n"
        f"{cpp_array('ProbeTraits', 'probe_traits', rows)}"
    )


def cpp_field_salts(fields: Table) -> str:
    """A digest must not depend on ids, which move. A salt of 0 leaves the field out."""
    salts = (zlib.crc32(name.encode()) if f["hashed"] else 0 for name, f in fields.items())
    return cpp_array("std::uint64_t", "field_salts", map(hex, salts))


def cpp_mailbox(mailbox: Table) -> str:
    words = "".join(
        f"    std::uint64_t {name}{f'[{count}]' if count > 1 else ''};\n"
        for name, count in mailbox["words"].items()
    )
    constants = "".join(
        f"    static constexpr std::uint64_t {name} = {value & WORD_MASK:#x};\n"
        for name, value in mailbox["constants"].items()
    )
    return f"struct Mailbox {{\n{constants}\n{words}}};\n"


def cpp_headers(schema: Table) -> dict[str, str]:
    errors = "".join(f"    {name.lower()} = {e['code']},\n" for name, e in schema["errors"].items())
    # Lower case, because the host's headers define the upper-case names as macros.
    constants = "".join(
        f"inline constexpr std::uint64_t {name.lower()} = {value:#x};\n"
        for name, value in schema["constants"].items()
        if "_" in name and not name.endswith("PAGE_SIZE")
    )
    defaults = (hex(field["default"]) for field in schema["fields"].values())
    refusal_errors = (f"Error::{r['error'].lower()}" for r in schema["refusals"].values())
    return {
        "probe_ids.h": cpp_header(
            cpp_enum("Probe", schema["probes"]),
            f"inline constexpr unsigned probe_count = {len(schema['probes'])};\n",
            cpp_enum("Field", schema["fields"]),
            cpp_array("std::uint64_t", "field_defaults", defaults),
        ),
        "linux_abi.h": cpp_header(
            f"enum class Error : std::uint8_t {{\n{errors}}};\n",
            cpp_array("Error", "all_errors", (f"Error::{e.lower()}" for e in schema["errors"])),
            f"namespace linux_abi {{\n{constants}}}\n",
            cpp_enum("Refusal", schema["refusals"]),
            cpp_array("Error", "refusal_errors", refusal_errors),
        ),
        "options.h": cpp_header(*(cpp_enum(*option) for option in schema["options"].items())),
        "agent_ids.h": cpp_header(
            cpp_enum("Function", [*schema["calls"], "of_application"]),
            cpp_enum("Violation", schema["violations"]),
            cpp_enum("Measure", schema["measures"]),
            f"inline constexpr unsigned measure_count = {len(schema['measures'])};\n",
            cpp_probe_traits(schema["probes"]),
            cpp_field_salts(schema["fields"]),
            cpp_mailbox(schema["mailbox"]),
            *(cpp_enum(name, members) for name, members in schema["mailbox"]["enums"].items()),
        ),
    }


def python_module(schema: Table) -> str:
    tables = "\n".join(
        f"{name.upper()}: dict[str, Any] = {pprint.pformat(table, sort_dicts=False)}\n"
        for name, table in schema.items()
    )
    return f'"""{NOTICE}"""\n\nfrom typing import Any\n\n{tables}'


def typescript_module(schema: Table) -> str:
    constants = {name: hex(value) for name, value in schema["constants"].items()}
    tables = schema | {"constants": constants}
    del tables["refusals"], tables["violations"], tables["mailbox"], tables["system_calls"]
    return f"// {NOTICE}\n\n" + "\n".join(
        f"export const {name.upper()} = {json.dumps(table, indent=2)} as const;\n"
        for name, table in tables.items()
    )


def write_if_changed(path: Path, text: str) -> None:
    """Leaves an unchanged file alone, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    schema = load_schema()
    for name, text in cpp_headers(schema).items():
        write_if_changed(ROOT / "build" / "generated" / "wire" / name, text)
    write_if_changed(ROOT / "server/pagewalk/wire/generated.py", python_module(schema))
    write_if_changed(ROOT / "web/src/wire/generated.ts", typescript_module(schema))


if __name__ == "__main__":
    main()
