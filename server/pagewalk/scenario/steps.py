"""Turns `steps` into groups of checked lines, writing out each `repeat`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pagewalk.language.spelling import quote
from pagewalk.scenario.checker import Checker, WrittenCall
from pagewalk.scenario.counters import Counters, prose, whole_number
from pagewalk.scenario.document import MAX_BYTES, TOO_LARGE
from pagewalk.scenario.model import Line, Schedule
from pagewalk.scenario.nodes import Node, unknown_key
from pagewalk.scenario.schedule import read_schedule
from pagewalk.scenario.schema import PARTNERS, STEP_KEYS
from pagewalk.wire.schema import Functions

_BODIES = ("do", "together", "steps")
_STEP_OVERHEAD = len("- do: \n")
_MOVE_SIZE = len("- {core: 0}\n")


class _Step(NamedTuple):
    """A step as written. `size` is the bytes that it would take with every round written out."""

    fields: dict[str, Node]
    children: "list[_Step]"
    rounds: int
    size: int


class _Group(NamedTuple):
    """Calls that overlap, or one alone."""

    calls: list[WrittenCall]
    schedule: Node | None
    counters: Counters


class Question(NamedTuple):
    """A step's `predict`, which only a lesson reads, and the groups of that step."""

    node: Node
    groups: range


class Steps(NamedTuple):
    """`schedules` has those that were written, by the index of their group."""

    groups: list[list[Line]]
    schedules: dict[int, Schedule]
    questions: list[Question]


def read_steps(
    node: Node, cores: int, functions: Functions, params: Counters, bound: Iterable[str] = ()
) -> Steps:
    """`bound` are the names that the machine has already."""
    checker = Checker(cores, functions, bound)
    steps = Steps([], {}, [])
    for step in _read_list(node, "`steps`", params):
        first = len(steps.groups)
        for calls, schedule, counters in _expand(step, params, params):
            lines = checker.check(calls)
            if schedule:
                steps.schedules[len(steps.groups)] = read_schedule(schedule, lines, cores, counters)
            steps.groups.append(lines)
        if "predict" in step.fields:
            steps.questions.append(
                Question(step.fields["predict"], range(first, len(steps.groups)))
            )
    return steps


def _read_list(node: Node, what: str, params: Counters) -> list[_Step]:
    steps, size = [], 0
    for item in node.items(what):
        steps.append(_read_step(item, params))
        size += steps[-1].size
        if size > MAX_BYTES:
            raise item.error(f"{TOO_LARGE} with its repeats written out. Repeat less often.")
    return steps


def _read_children(node: Node, what: str, params: Counters) -> list[_Step]:
    children = _read_list(node, what, params)
    for child in children:
        if "predict" in child.fields:
            raise child.fields["predict"].error("`predict` belongs on the outermost step. Move it.")
    return children


def _read_step(node: Node, params: Counters) -> _Step:
    if not node.value:
        raise node.error("This step is empty. Give it `do`, or remove it.")
    if isinstance(node.value, str):
        if node.value.partition(":")[0].lower() in STEP_KEYS:
            raise node.error(unknown_key(node.value, STEP_KEYS))
        return _Step({"do": node}, [], 1, len(node.value))
    if isinstance(node.value, list):  # such as the alias of a list of steps
        children = _read_children(node, "A step", params)
        return _Step({}, children, 1, sum(child.size for child in children))

    fields = node.fields("A step", STEP_KEYS)
    bodies = [key for key in _BODIES if key in fields]
    if not bodies and "schedule" in fields:
        raise node.error("`schedule` is no step. Remove its `- `, and indent it like `together`.")
    if len(bodies) != 1:
        found = " and ".join(f"`{key}`" for key in bodies) or "no call"
        raise node.error(f"This step has {found}. Give it one of `do`, `together` and `steps`.")
    for key, partner in PARTNERS.items():
        if key in fields and partner not in fields:
            raise fields[key].error(f"`{key}` belongs beside `{partner}`. Move or remove it.")

    (body,) = bodies
    size = sum(len(value.value) for value in fields.values() if isinstance(value.value, str))
    children = [] if body == "do" else _read_children(fields[body], f"`{body}`", params)
    if body != "do" and not children:
        raise fields[body].error(f"`{body}` is empty. Give it a step, or remove it.")
    rounds = whole_number(fields["repeat"], "`repeat`", params) if "repeat" in fields else 1
    # A count that differs by student may come to nothing for some.
    fewest = 0 if "repeat" in fields and "$" in str(fields["repeat"].value) else 1
    if not fewest <= rounds < 2**63:
        raise fields["repeat"].error("`repeat` must be 1 or more.")
    size += sum(child.size for child in children)
    if "schedule" in fields:
        size += len(fields["schedule"].value) * _MOVE_SIZE
    return _Step(fields, children, rounds, size + max(rounds - 1, 0) * (size + _STEP_OVERHEAD))


def _expand(step: _Step, counters: Counters, params: Counters) -> Iterator[_Group]:
    """The groups of a step. Its prose goes with its very first call."""
    fields = step.fields
    say = prose(fields, "say", params)
    counter = fields["as"].code("`as`") if "as" in fields else "i"
    if not counter.isidentifier():
        raise fields["as"].error(f"`as` must be a name, such as i, not {quote(counter)}.")
    for index in range(step.rounds):
        inner = {**counters, counter: index} if "repeat" in fields else counters
        for group in _one_round(step, inner, params):
            if say:
                first = group.calls[0]
                group.calls[0] = first._replace(say=f"{say}\n\n{first.say}" if first.say else say)
                say = None
            yield group


def _one_round(step: _Step, counters: Counters, params: Counters) -> Iterator[_Group]:
    if "do" in step.fields:
        return iter([_Group([WrittenCall(step.fields, counters, None)], None, counters)])
    groups = (group for child in step.children for group in _expand(child, counters, params))
    if "together" not in step.fields:
        return groups
    calls = []
    for group in groups:
        if group.schedule:
            raise group.schedule.error(
                "This `together` is part of another. Give that the `schedule`."
            )
        calls += group.calls
    return iter([_Group(calls, step.fields.get("schedule"), counters)])
