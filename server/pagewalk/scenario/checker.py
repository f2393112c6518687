"""Follows the names that a scenario binds, so that a typo is found before a machine boots."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.language import UnknownNameError, check_line
from pagewalk.language.spelling import quote
from pagewalk.scenario.counters import Counters, fill_in, whole_number
from pagewalk.scenario.expectation import check_expectation, expects_failure
from pagewalk.scenario.model import Line
from pagewalk.scenario.nodes import Node
from pagewalk.wire.schema import Functions

Names = dict[str, int | None]


class WrittenCall(NamedTuple):
    """One round of a step with `do`."""

    fields: dict[str, Node]
    counters: Counters
    say: str | None


class Checker:
    def __init__(self, cores: int, functions: Functions, bound: Iterable[str] = ()) -> None:
        self._functions = functions
        self._cores = cores
        self._names: Names = dict.fromkeys(bound)
        self._withheld: dict[str, str] = {}  # why a name that a line binds cannot be used
        self._checked: dict[str, tuple[str | None, str | None, bool]] = {}

    def check(self, calls: list[WrittenCall]) -> list[Line]:
        """The lines of one group. Each sees the names of earlier groups, and its own core's."""
        lines = []
        bound_by: defaultdict[int, Names] = defaultdict(dict)
        for call in calls:
            core = self._core(call)
            lines.append(line := self._line(call, core, bound_by[core]))
            if line.binds and expects_failure(line, self._names):  # and so binds nothing
                self._withheld[line.binds] = (
                    f"its call on line {line.line} is expected to fail. Bind it with another"
                )
            elif line.binds:
                bound_by[core][line.binds] = None
                if len(calls) > 1:
                    self._withheld[line.binds] = (
                        f"core {core} binds it in the same `together`, on line {line.line}. "
                        "Use it on that core, or in a later step"
                    )
        for names in bound_by.values():
            self._names |= names
        for call, line in zip(calls, lines, strict=True):
            if line.expect is not None:
                try:
                    check_expectation(line.expect, self._names)
                except InputError as error:
                    explained = self._explain(error, call.counters)
                    raise _within(call.fields["expect"], line.expect, explained) from None
        return lines

    def _core(self, call: WrittenCall) -> int:
        if "core" not in call.fields:
            return 0
        core = whole_number(call.fields["core"], "`core`", call.counters)
        if core >= self._cores:
            choice = f"one from 0 to {self._cores - 1}" if self._cores > 1 else "core 0"
            raise call.fields["core"].error(
                f"The machine has no core {core if core < 2**63 else core - 2**64}. "
                f"Choose {choice}, or raise `machine.cores`."
            )
        return core

    def _line(self, call: WrittenCall, core: int, own_names: Names) -> Line:
        fields, counters, say = call
        do = fill_in(fields["do"], "`do`", counters)
        if not (meaning := self._checked.get(do)):
            try:
                names = ChainMap(own_names, self._names) if own_names else self._names
                statement = check_line(do, names, self._functions)
            except InputError as error:
                raise _within(fields["do"], do, self._explain(error, counters)) from None
            is_own = bool(statement.function and self._functions[statement.function].entry)
            meaning = (statement.function, statement.name, is_own)
            if not own_names:  # or else the same text may be wrong on another core
                self._checked[do] = meaning
        expect = fill_in(fields["expect"], "`expect`", counters) if "expect" in fields else None
        return Line(core, do, expect, say, fields["do"].line, *meaning)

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


def _within(node: Node, text: str, error: InputError) -> InputError:
    """An error in a node's text. The column is exact unless the text was rewritten."""
    exact = error.column is not None and node.value == text
    column = node.column + (error.column or 1) - 1 if exact else None
    return InputError(error.message, line=node.line, column=column)
