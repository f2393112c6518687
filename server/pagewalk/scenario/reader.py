"""Reads a scenario, and finds every mistake that can be found without a machine."""

import gc
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePath

from pagewalk.builds.application import CompileError
from pagewalk.builds.local import take_in
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.files import STANDARD_INPUT, encoding_of, in_file
from pagewalk.language.spelling import quote
from pagewalk.scenario import schema
from pagewalk.scenario.document import read_document
from pagewalk.scenario.model import Scenario, View
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.settings import bug_names, machine_config
from pagewalk.scenario.steps import read_steps
from pagewalk.wire.schema import APPS, FUNCTIONS

_SCENARIO_KEY = re.compile(
    rf"""^[\s{{]{{0,8}}["']?(?:{"|".join(schema.SCENARIO_KEYS)})["']?\s*:"""
    r"|^\s{0,16}- \{?(?:do|core):",
    re.MULTILINE,
)
_STRACE_LINE = re.compile(r"^(?:[\d\[][^\n(]{0,80} )?\w+\(.*\) +=\s", re.MULTILINE)


def _head(data: bytes) -> str:
    return data[:8192].decode(encoding_of(data), errors="replace").replace("\r", "\n")


def looks_like_scenario(filename: str, head: bytes) -> bool:
    """Tells a scenario from an strace log, by its first bytes or else by its name."""
    text = _head(head)
    key, call = _SCENARIO_KEY.search(text), _STRACE_LINE.search(text)
    if key or call:
        return call is None or (key is not None and key.start() < call.start() and "steps" in text)
    return PurePath(filename).suffix.lower() in (".yaml", ".yml", ".json")


def is_scenario_or_log(head: bytes) -> bool:
    text = _head(head)
    return bool(_SCENARIO_KEY.search(text) or _STRACE_LINE.search(text))


def load_scenario(
    data: bytes,
    filename: str,
    settings: Mapping[str, object] | None = None,
    *,
    defaults: Mapping[str, object] | None = None,
    folder: Path | None = None,
) -> Scenario:
    """Raises InputError with the file and line.

    `settings` replace keys of `machine`, and `defaults` stand in for those that it lacks.
    Only with its `folder` may the scenario name files: an application and a kernel.
    """
    try:
        if _STRACE_LINE.search(_head(data)) and not _SCENARIO_KEY.search(_head(data)):
            raise InputError("This is an strace log, not a scenario. Use `pagewalk replay`.")
        title = "Untitled" if filename == STANDARD_INPUT else PurePath(filename).stem
        with _no_collections():
            machine = partial(
                _machine, settings=settings or {}, defaults=defaults or {}, folder=folder
            )
            return _scenario(read_document(data), title, machine)
    except CompileError:
        raise
    except InputError as error:
        raise in_file(filename, error) from None


@contextmanager
def _no_collections() -> Iterator[None]:
    """Nodes form no cycles, yet searching them for some takes a third of a long file's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _scenario(
    root: Node, default_title: str, read_machine: Callable[[Node | None], MachineConfig]
) -> Scenario:
    if isinstance(root.value, list):
        raise root.error("A scenario is not a bare list. Put `steps:` above the first item.")
    if isinstance(root.value, dict) and "version" in root.value:
        _check_version(root.value["version"][1])
    fields = root.fields("A scenario", schema.SCENARIO_KEYS)
    if "steps" not in fields:
        raise root.error("The scenario has no `steps`. Add a list of calls under that key.")
    prose = {key: fields[key].text(f"`{key}`") for key in ("title", "description") if key in fields}
    machine = read_machine(fields.get("machine"))
    functions = FUNCTIONS if machine.app in APPS else machine.build().functions
    groups, schedules = read_steps(fields["steps"], machine.cores, functions)
    return Scenario(
        title=prose.get("title") or default_title,
        description=prose.get("description") or None,
        machine=machine,
        view=_view(fields["view"]) if "view" in fields else View(),
        groups=groups,
        schedules=schedules,
    )


def _check_version(node: Node) -> None:
    version = node.code("`version`")
    if version not in (f"{schema.VERSION}", f"{schema.VERSION}.0"):
        raise node.error(
            f"This pagewalk reads scenarios of version {schema.VERSION}, not {quote(version)}. "
            "Upgrade pagewalk, or correct `version`."
        )


def _machine(
    node: Node | None,
    settings: Mapping[str, object],
    defaults: Mapping[str, object],
    folder: Path | None,
) -> MachineConfig:
    values: dict[str, object] = {}
    for key, value in node.fields("`machine`", schema.MACHINE_KEYS).items() if node else ():
        if key in settings:
            continue
        if key == "bugs":
            values[key] = _bugs(value)
        else:
            values[key] = value.code(f"`{key}`")
        try:
            if folder and isinstance(text := values[key], str):
                values[key] = take_in(key, text, folder)
            machine_config({key: values[key]})
        except InputError as error:
            raise value.error(error.message) from None
    return machine_config({**defaults, **values, **settings})


def _bugs(node: Node) -> list[str]:
    if isinstance(node.value, str):
        return bug_names(node.value)
    return [item.code("A bug") for item in node.items("`bugs`")]


def _view(node: Node) -> View:
    if isinstance(node.value, str) and node.value:
        return View(name=node.choice("`view`", schema.VIEWS))
    fields = node.fields("`view`", schema.VIEW_KEYS)
    name, detail, layers = (fields.get(key) for key in View._fields)
    return View(
        name.choice("`name`", schema.VIEWS) if name else None,
        detail.choice("`detail`", schema.DETAILS) if detail else None,
        _layers(layers) if layers else None,
    )


def _layers(node: Node) -> tuple[str, ...]:
    return tuple(item.choice("A layer", schema.LAYERS) for item in node.items("`layers`"))
