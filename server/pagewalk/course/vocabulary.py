"""Reads the formulas and the prose of one place in a lesson, with the names known there."""

from collections.abc import Collection, Iterable, Mapping
from typing import Self

from pagewalk.course.formula import Formula, Scene, compile_formula
from pagewalk.course.model import Condition, Remark
from pagewalk.errors import InputError
from pagewalk.scenario import Line
from pagewalk.scenario.counters import Counters, substitute
from pagewalk.scenario.nodes import Node

Fields = Mapping[str, Node]


def required(fields: Fields, key: str, within: Node, what: str) -> Node:
    if key not in fields:
        raise within.error(f"This {what} has no `{key}`. Add one.")
    return fields[key]


def items_of(fields: Fields, key: str) -> list[Node]:
    return fields[key].items(f"`{key}`") if key in fields and fields[key].value else []


def names_bound_by(groups: Iterable[Iterable[Line]]) -> set[str]:
    return {line.binds for group in groups for line in group if line.binds}


class Vocabulary:
    def __init__(self, params: Counters, names: Iterable[str], functions: Collection[str]) -> None:
        self.params = params
        self._names = {*params, *names}
        self._functions = functions

    def plus(self, names: Iterable[str]) -> Self:
        return type(self)(self.params, {*self._names, *names}, self._functions)

    def formula(self, node: Node, what: str) -> Formula:
        return self._compiled(node.code(what).replace("${", "(").replace("}", ")"), node)

    def remark(self, fields: Fields, key: str) -> Remark | None:
        if key not in fields or not (text := fields[key].text(f"`{key}`")):
            return None
        formulas: dict[str, Formula] = {}

        def note(formula: str) -> int:
            formulas[formula] = self._compiled(formula, fields[key])
            return 0

        try:
            substitute(text, self.params, note, is_prose=True)
        except InputError as error:
            raise fields[key].error(error.message) from None

        def finished(scene: Scene) -> str:
            return substitute(text, self.params, lambda each: formulas[each](scene), is_prose=True)

        return finished

    def condition(self, fields: Fields, within: Node) -> Condition:
        that = self.formula(required(fields, "that", within, "check"), "`that`")
        return Condition(that, self.remark(fields, "otherwise"))

    def _compiled(self, text: str, node: Node) -> Formula:
        try:
            return compile_formula(text, self._names, self._functions)
        except InputError as error:
            raise node.error(error.message) from None
