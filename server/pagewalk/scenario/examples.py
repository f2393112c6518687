"""The scenarios and logs that come with pagewalk."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from pagewalk.guest.assets import EXAMPLES
from pagewalk.scenario.document import read_document
from pagewalk.scenario.schema import SCENARIO_KEYS


class Example(NamedTuple):
    name: str
    title: str
    kind: Literal["scenario", "log"]
    description: str
    path: Path
    group: str


def list_examples() -> list[Example]:
    """In the order of scenarios/index.toml, which begins with the first example."""
    return list(_examples())


@cache
def _examples() -> tuple[Example, ...]:
    index = tomllib.loads((EXAMPLES / "index.toml").read_text(encoding="utf-8"))
    scenarios = [
        _scenario(EXAMPLES / file, group)
        for group, files in index["scenarios"].items()
        for file in files
    ]
    logs = [
        Example(name, log["title"], "log", log["description"], EXAMPLES / log["file"], "Programs")
        for name, log in index["logs"].items()
    ]
    return (*scenarios, *logs)


def _scenario(path: Path, group: str) -> Example:
    fields = read_document(path.read_bytes()).fields("A scenario", SCENARIO_KEYS)
    title, description = (fields[key].text(key) for key in ("title", "description"))
    return Example(path.stem, title, "scenario", description, path, group)
