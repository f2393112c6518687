"""Reads a scenario, and finds every mistake that can be found without a machine."""

import gc
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from pagewalk.builds import catalogue
from pagewalk.builds.application import CompileError
from pagewalk.builds.local import take_in
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig
from pagewalk.language.files import STANDARD_INPUT, in_file
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import quote
from pagewalk.scenario import schema
from pagewalk.scenario.code import at_its_line, inline_code
from pagewalk.scenario.counters import Counters, fill_in, prose
from pagewalk.scenario.document import read_document
from pagewalk.scenario.model import Place, Scenario, View
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.params import draw_params
from pagewalk.scenario.recognition import is_surely_log
from pagewalk.scenario.settings import machine_config, names_in_list
from pagewalk.scenario.steps import Question, Steps, read_steps
from pagewalk.wire.schema import APPS, FUNCTIONS


class Reading(NamedTuple):
    """A scenario, with what a lesson goes on to read. `machine_with` takes more keys."""

    scenario: Scenario
    fields: dict[str, Node]
    params: Counters
    questions: list[Question]
    machine_with: Callable[[Node], MachineConfig]


def load_scenario(
    data: bytes,
    filename: str,
    settings: Mapping[str, object] | None = None,
    *,
    defaults: Mapping[str, object] | None = None,
    folder: Path | None = None,
    student: str = "",
) -> Scenario:
    """Raises InputError with the file and line. Of a lesson it reads only the run.

    `settings` replace keys of `machine`, and `defaults` stand in for those that it lacks.
    Only with its `folder` may the scenario name files: an application and a kernel.
    """
    with blaming(filename):
        return read_scenario(data, filename, settings, defaults, folder, student).scenario


@contextmanager
def blaming(filename: str) -> Iterator[None]:
    """Puts the file and the line before every mistake but a compiler's, which has its own."""
    try:
        yield
    except CompileError:
        raise
    except InputError as error:
        raise in_file(filename, error) from None


def read_scenario(
    data: bytes,
    filename: str,
    settings: Mapping[str, object] | None,
    defaults: Mapping[str, object] | None,
    folder: Path | None,
    student: str,
) -> Reading:
    if is_surely_log(data):
        raise InputError("This is an strace log, not a scenario. Use `pagewalk replay`.")
    title = "Untitled" if filename == STANDARD_INPUT else PurePath(filename).stem
    with _no_collections():
        fields = _fields(read_document(data))
        seed = fields["seed"].text("`seed`") if "seed" in fields else ""
        params = draw_params(fields.get("params"), seed, student)
        fixed = settings or {}
        keys = {**(defaults or {}), **_machine_keys(fields.get("machine"), fixed, folder, params)}

        def machine_with(node: Node | None) -> MachineConfig:
            return machine_config({**keys, **_machine_keys(node, fixed, folder, params), **fixed})

        machine = machine_with(None)
        steps = steps_on(machine, fields.get("steps"), params)
        scenario = Scenario(
            title=prose(fields, "title", params) or title,
            description=prose(fields, "description", params),
            machine=machine,
            view=read_view(fields["view"]) if "view" in fields else View(),
            groups=steps.groups,
            schedules=steps.schedules,
            lesson=_place(fields["lesson"]) if "lesson" in fields else None,
        )
    return Reading(scenario, fields, params, steps.questions, machine_with)


def steps_on(
    machine: MachineConfig, node: Node | None, params: Counters, bound: Iterable[str] = ()
) -> Steps:
    if node is None:
        return Steps([], {}, [])
    functions = FUNCTIONS if machine.app in APPS else machine.build().functions
    return read_steps(node, machine.cores, functions, params, bound)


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


def _fields(root: Node) -> dict[str, Node]:
    if isinstance(root.value, list):
        raise root.error("A scenario is not a bare list. Put `steps:` above the first item.")
    if isinstance(root.value, dict) and "version" in root.value:
        _check_version(root.value["version"][1])
    fields = root.fields("A scenario", schema.SCENARIO_KEYS)
    if "steps" not in fields and "tasks" not in fields:
        raise root.error("The scenario has no `steps`. Add a list of calls under that key.")
    return fields


def _check_version(node: Node) -> None:
    version = node.code("`version`")
    if version not in (f"{schema.VERSION}", f"{schema.VERSION}.0"):
        raise node.error(
            f"This pagewalk reads scenarios of version {schema.VERSION}, not {quote(version)}. "
            "Upgrade pagewalk, or correct `version`."
        )


def _machine_keys(
    node: Node | None, settings: Mapping[str, object], folder: Path | None, params: Counters
) -> dict[str, object]:
    values: dict[str, object] = {}
    for key, value in node.fields("`machine`", schema.MACHINE_KEYS).items() if node else ():
        if key in settings:
            continue
        if key in schema.LISTS:
            values[key] = _names(value, key)
        elif key == "app" and isinstance(value.value, dict):
            values[key] = _application_in(value)
        else:
            text = fill_in(value, f"`{key}`", params)
            is_file = key == "kernel" or "." in text
            values[key] = text if is_file else text.translate(PLAIN_CHARACTERS)
        try:
            if folder and isinstance(value.value, str) and key not in schema.LISTS:
                values[key] = take_in(key, str(values[key]), folder)
            machine_config({key: values[key]})
        except InputError as error:
            raise value.error(error.message) from None
    return values


def _application_in(node: Node) -> str:
    key = catalogue.add_application(inline_code(node))
    try:
        catalogue.build_for(key, None)
    except CompileError as error:
        raise at_its_line(error, node) from None
    return key


def _names(node: Node, key: str) -> list[str]:
    if isinstance(node.value, str):
        return names_in_list(node.value)
    return [item.word(f"A {key.removesuffix('s')}") for item in node.items(f"`{key}`")]


def _place(node: Node) -> Place:
    fields = node.fields("`lesson`", schema.PLACE_KEYS)
    if "name" not in fields:
        raise node.error("`lesson` has no `name`. pagewalk writes this key itself, so remove it.")
    return Place(**{key: value.text(f"`{key}`") for key, value in fields.items()})


def read_view(node: Node) -> View:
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
