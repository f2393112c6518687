"""Turns `steps` into groups of checked lines, writing out each `repeat`."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.language import UnknownNameError, check_line, evaluate
from pagewalk.language.spelling import quote
from pagewalk.scenario.document import MAX_BYTES, TOO_LARGE
from pagewalk.scenario.expectation import check_expectation, expects_failure
from pagewalk.scenario.model import Line
from pagewalk.scenario.nodes import Node, unknown_key
from pagewalk.scenario.schema import STEP_KEYS

_BODIES = ("do", "together", "steps")
_COUNTER = re.compile(r"\$(?:(\w+)|\{([^{}]*)\})")
_STEP_OVERHEAD = len("- do: \n")

Counters = Mapping[str, int]


class _Step(NamedTuple):
    """A step as written. `size` is the bytes that it would take with every round written out."""

    fields: dict[str, Node]
    children: "list[_Step]"
    rounds: int
    size: int


def read_steps(node: Node, cores: int) -> list[list[Line]]:
    steps = _read_list(node, "`steps`")
    checker = _Checker(cores)
    return [checker.check(group) for step in steps for group in _expand(step, {})]


def _read_list(node: Node, what: str) -> list[_Step]:
    steps, size = [], 0
    for item in node.items(what):
        steps.append(_read_step(item))
        size += steps[-1].size
        if size > MAX_BYTES:
            raise item.error(f"{TOO_LARGE} with its repeats written out. Repeat less often.")
    return steps


def _read_step(node: Node) -> _Step:
    if not node.value:
        raise node.error("This step is empty. Give it `do`, or remove it.")
    if isinstance(node.value, str):
        if node.value.partition(":")[0] in STEP_KEYS:
            raise node.error(unknown_key(node.value, STEP_KEYS))
        return _Step({"do": node}, [], 1, len(node.value))
    if isinstance(node.value, list):  # such as the alias of a list of steps
        children = _read_list(node, "A step")
        return _Step({}, children, 1, sum(child.size for child in children))

    fields = node.fields("A step", STEP_KEYS)
    bodies = [key for key in _BODIES if key in fields]
    if len(bodies) != 1:
        found = " and ".join(f"`{key}`" for key in bodies) or "no call"
        raise node.error(f"This step has {found}. Give it one of `do`, `together` and `steps`.")
    for key, partner in (("as", "repeat"), ("core", "do"), ("expect", "do")):
        if key in fields and partner not in fields:
            raise fields[key].error(f"`{key}` belongs beside `{partner}`. Move or remove it.")

    (body,) = bodies
    size = sum(len(value.value) for value in fields.values() if isinstance(value.value, str))
    children = [] if body == "do" else _read_list(fields[body], f"`{body}`")
    if body != "do" and not children:
        raise fields[body].error(f"`{body}` is empty. Give it a step, or remove it.")
    rounds = _number(fields["repeat"], "`repeat`", {}) if "repeat" in fields else 1
    if not 0 < rounds < 2**63:
        raise fields["repeat"].error("`repeat` must be 1 or more.")
    size += sum(child.size for child in children)
    return _Step(fields, children, rounds, size + (rounds - 1) * (size + _STEP_OVERHEAD))


class _Call(NamedTuple):
    """One round of a step with `do`."""

    fields: dict[str, Node]
    counters: Counters
    say: str | None


def _expand(step: _Step, counters: Counters) -> Iterator[list[_Call]]:
    """The groups of a step. Its prose goes with its very first call."""
    fields = step.fields
    say = fields["say"].text("`say`") or None if "say" in fields else None
    counter = fields["as"].code("`as`") if "as" in fields else "i"
    if not counter.isidentifier():
        raise fields["as"].error(f"`as` must be a name, such as i, not {quote(counter)}.")
    for index in range(step.rounds):
        inner = {**counters, counter: index} if "repeat" in fields else counters
        for group in _one_round(step, inner):
            if say:
                first = group[0]
                group[0] = first._replace(say=f"{say}\n\n{first.say}" if first.say else say)
                say = None
            yield group


def _one_round(step: _Step, counters: Counters) -> Iterator[list[_Call]]:
    if "do" in step.fields:
        return iter([[_Call(step.fields, counters, None)]])
    groups = (group for child in step.children for group in _expand(child, counters))
    if "together" in step.fields:
        return iter([[call for group in groups for call in group]])
    return groups


def _fill_in(node: Node, what: str, counters: Counters) -> str:
    """The node's text, with a number for each `$i` and `${2 * i}`."""
    text = node.code(what)
    if not counters or "$" not in text:
        return text

    def value(match: re.Match[str]) -> str:
        if match[1] is None:
            number = evaluate(match[2], counters)
            return str(number if number < 2**63 else number - 2**64)
        if match[1] not in counters:
            known = ", ".join(f"${name}" for name in counters)
            raise InputError(f"{quote(match[0])} is not a counter. Here there is only {known}.")
        return str(counters[match[1]])

    try:
        return _COUNTER.sub(value, text)
    except InputError as error:
        raise node.error(error.message) from None


def _number(node: Node, what: str, counters: Counters) -> int:
    text = _fill_in(node, what, counters)
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    try:
        return evaluate(text, {})
    except InputError:
        raise node.error(f"{what} must be a whole number, not {quote(text)}.") from None


def _within(node: Node, text: str, error: InputError) -> InputError:
    """An error in a node's text. The column is exact unless the text was rewritten."""
    exact = error.column is not None and node.value == text
    column = node.column + (error.column or 1) - 1 if exact else None
    return InputError(error.message, line=node.line, column=column)


class _Checker:
    """Follows the names that the lines bind, so that a typo is found before a machine boots."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._names: dict[str, int | None] = {}
        self._withheld: dict[str, str] = {}  # why a name that a line binds cannot be used
        self._checked: dict[str, tuple[str | None, str | None]] = {}

    def check(self, calls: list[_Call]) -> list[Line]:
        lines = []
        for call in calls:
            lines.append(line := self._line(call))
            if line.binds and len(calls) > 1:
                self._withheld[line.binds] = (
                    f"line {line.line} binds it in the same `together`. Use it in a later step"
                )
        if len(lines) > 1:
            _check_overlap(lines)
        for line in lines:
            # A call that fails binds nothing.
            if line.binds and expects_failure(line, self._names):
                self._withheld[line.binds] = (
                    f"its call on line {line.line} is expected to fail. Bind it with another"
                )
            elif line.binds:
                self._names[line.binds] = None
        for call, line in zip(calls, lines, strict=True):
            if line.expect is not None:
                try:
                    check_expectation(line.expect, self._names)
                except InputError as error:
                    explained = self._explain(error, call.counters)
                    raise _within(call.fields["expect"], line.expect, explained) from None
        return lines

    def _line(self, call: _Call) -> Line:
        fields, counters, say = call
        do = _fill_in(fields["do"], "`do`", counters)
        if do not in self._checked:
            try:
                statement = check_line(do, self._names)
            except InputError as error:
                raise _within(fields["do"], do, self._explain(error, counters)) from None
            self._checked[do] = (statement.function, statement.name)
        core = _number(fields["core"], "`core`", counters) if "core" in fields else 0
        if core >= self._cores:
            choice = f"one from 0 to {self._cores - 1}" if self._cores > 1 else "core 0"
            raise fields["core"].error(
                f"The machine has no core {core if core < 2**63 else core - 2**64}. "
                f"Choose {choice}, or raise `machine.cores`."
            )
        expect = _fill_in(fields["expect"], "`expect`", counters) if "expect" in fields else None
        return Line(core, do, expect, say, fields["do"].line, *self._checked[do])

    def _explain(self, error: InputError, counters: Counters) -> InputError:
        """The error, with what the scenario knows about a name that is unknown."""
        if not isinstance(error, UnknownNameError):
            return error
        if error.name in counters:
            advice = f". For the counter, write {quote('$' + error.name)}"
        elif error.name in self._withheld:
            advice = f": {self._withheld[error.name]}"
        else:
            return error
        return InputError(f"Unknown name {quote(error.name)}{advice}.", column=error.column)


def _check_overlap(lines: list[Line]) -> None:
    busy = set()
    for line in lines:
        if line.core in busy:
            raise InputError(
                f"Core {line.core} has two calls in one `together`. Give each its own core.",
                line=line.line,
            )
        busy.add(line.core)
