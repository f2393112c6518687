"""Formulas over a machine's facts, such as `resident(a, size) == 3 and faults() < 4`.

Python's parser reads the syntax, and the tree is turned into closures. Nothing is passed to `eval`.
"""

import ast
import inspect
import operator
import re
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from pagewalk.course.facts import ERROR_CODES, FACTS
from pagewalk.course.observation import Observation
from pagewalk.errors import InputError
from pagewalk.language import literals
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import as_known, nearest, quote
from pagewalk.wire.schema import CONSTANTS, FIELDS, FUNCTIONS, PROBES, WORD_MASK

LONGEST = 4096
MOST_ROUNDS = 100_000

_CONSTANTS = CONSTANTS | ERROR_CODES
_NUMBER = re.compile(r"(?<![\w.])\d\w*")
_KEYWORD = re.compile(r"\b(?:AND|OR|NOT|IF|ELSE|FOR|IN|RANGE(?=\())\b|\ANot\s")
_AS_IN_C = {"&&": " and ", "||": " or ", "\u2264": "<=", "\u2265": ">=", "\u2260": "!=", "$": ""}
_BINARY: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda left, right: _bounded(left * right),
    ast.Div: operator.floordiv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: lambda left, right: _bounded(left << right % 64),
    ast.RShift: lambda left, right: left >> right % 64,
}
_UNARY: dict[type, Callable[[int], int]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: operator.not_,
    ast.Invert: lambda value: ~value & WORD_MASK,
}
_COMPARISONS: dict[type, Callable[[int, int], bool]] = {
    ast.Eq: lambda left, right: not (left - right) & WORD_MASK,
    ast.NotEq: lambda left, right: bool((left - right) & WORD_MASK),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FOLDS: dict[str, Callable[[Iterator[int]], int]] = {
    "all": all,
    "any": any,
    "sum": sum,
    "min": lambda values: min(values, default=0),
    "max": lambda values: max(values, default=0),
}
_OWN = ("before", "change", "abs", *_FOLDS)


def _bounded(value: int) -> int:
    return value if abs(value) <= WORD_MASK else value & WORD_MASK


class UnboundError(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{quote(name)} has no value. Bind it, as in `{name} = ...`.")
        self.name = name


class Scene(NamedTuple):
    seen: Observation
    names: Mapping[str, int]

    @property
    def earlier(self) -> "Scene":
        return Scene(self.seen.before or self.seen, self.names)


Formula = Callable[[Scene], int]


def compile_formula(
    text: str, names: Collection[str], functions: Collection[str] = FUNCTIONS
) -> Formula:
    """Raises InputError now for what is wrong with the text, and later for a name with no value."""
    if len(text) > LONGEST:
        raise InputError("The formula is longer than the limit of 4 KiB. Split it.")
    try:
        formula = _Compiler(names, functions).compile(ast.parse(_as_python(text), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        advice = "Compare with ==." if re.search(r"[^=!<>]=[^=]", text) else "Check its brackets."
        raise InputError(f"{quote(text)} is not a formula. {advice}") from None
    except ValueError as error:
        raise InputError(str(error)) from None

    def worked_out(scene: Scene) -> int:
        try:
            return int(formula(scene))
        except ZeroDivisionError:
            raise InputError(f"{quote(text)} divides by zero here.") from None

    return worked_out


def _as_python(text: str) -> str:
    text = re.sub(r"!(?!=)", " not ", text.translate(PLAIN_CHARACTERS))
    text = _KEYWORD.sub(lambda match: match[0].lower(), text)
    for written, meant in _AS_IN_C.items():
        text = text.replace(written, meant)
    return " ".join(_NUMBER.sub(lambda match: str(literals.number(match[0])), text).split())


def _unknown(what: str, word: str, known: Collection[str]) -> InputError:
    guess = nearest(word, known)
    advice = f"Did you mean {quote(guess)}?" if guess else "See docs/lessons.md."
    return InputError(f"Unknown {what} {quote(word)}. {advice}")


class _Compiler:
    def __init__(self, names: Collection[str], functions: Collection[str]) -> None:
        self._names = names
        self._words = {"function": functions, "probe": PROBES, "field": FIELDS}

    def compile(self, node: ast.expr) -> Formula:
        match node:
            case ast.Constant(value=int(value)):
                return lambda _: value
            case ast.Name(id=name):
                return self._name(name)
            case ast.BinOp(left, op, right) if type(op) in _BINARY:
                binary, first, second = _BINARY[type(op)], self.compile(left), self.compile(right)
                return lambda scene: binary(first(scene), second(scene))
            case ast.UnaryOp(op, operand):
                unary, inner = _UNARY[type(op)], self.compile(operand)
                return lambda scene: unary(inner(scene))
            case ast.BoolOp(op, values):
                fold = all if isinstance(op, ast.And) else any
                parts = [self.compile(each) for each in values]
                return lambda scene: fold(part(scene) for part in parts)
            case ast.Compare(left, ops, others) if all(type(op) in _COMPARISONS for op in ops):
                sides = [self.compile(each) for each in (left, *others)]
                tests = [_COMPARISONS[type(op)] for op in ops]
                return lambda scene: all(
                    test(sides[at](scene), sides[at + 1](scene)) for at, test in enumerate(tests)
                )
            case ast.IfExp(test, body, orelse):
                condition, yes, no = (self.compile(each) for each in (test, body, orelse))
                return lambda scene: yes(scene) if condition(scene) else no(scene)
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                name = name.lower()
                return self._own(name, args) if name in _OWN else self._fact(name, args)
        raise InputError(f"{quote(ast.unparse(node))} cannot stand in a formula.")

    def _name(self, name: str) -> Formula:
        if name not in self._names:
            name = as_known(name, _CONSTANTS)
        if name in _CONSTANTS:
            return lambda _: _CONSTANTS[name]
        if name not in self._names:
            if name in FACTS:
                raise InputError(f"{quote(name)} is a function. Write `{name}(...)`.")
            raise _unknown("name", name, [*self._names, *_CONSTANTS])

        def value(scene: Scene) -> int:
            if name not in scene.names:
                raise UnboundError(name)
            return scene.names[name]

        return value

    def _own(self, name: str, args: list[ast.expr]) -> Formula:
        match name, args:
            case _, [ast.GeneratorExp() as loop] if name in _FOLDS:
                rounds = self._loop(loop)
                return lambda scene: _FOLDS[name](rounds(scene))
            case _, [_, _, *_] if name in _FOLDS:
                parts = [self.compile(each) for each in args]
                return lambda scene: _FOLDS[name](part(scene) for part in parts)
            case _, [only] if name not in _FOLDS:
                inner = self.compile(only)
                if name == "change":
                    return lambda scene: inner(scene) - inner(scene.earlier)
                return lambda scene: abs(inner(scene)) if name == "abs" else inner(scene.earlier)
        usage = "x for i in range(n)" if name in _FOLDS else "x"
        raise InputError(f"Write it like `{name}({usage})`.")

    def _loop(self, loop: ast.GeneratorExp) -> Callable[[Scene], Iterator[int]]:
        match loop.generators:
            case [
                ast.comprehension(ast.Name(id=counter), ast.Call(ast.Name("range"), args), [])
            ] if 1 <= len(args) <= 3:
                bounds = [self.compile(each) for each in args]
            case _:
                raise InputError("Write a loop like `all(x for i in range(n))`.")
        body = _Compiler({*self._names, counter}, self._words["function"]).compile(loop.elt)

        def rounds(scene: Scene) -> Iterator[int]:
            values = [bound(scene) for bound in bounds]
            if values[2:] == [0] or range(*values)[MOST_ROUNDS:]:
                raise InputError(f"A loop of the check has more than {MOST_ROUNDS:,} rounds.")
            for index in range(*values):
                yield body(Scene(scene.seen, ChainMap({counter: index}, scene.names)))  # type: ignore[arg-type]

        return rounds

    def _fact(self, name: str, args: list[ast.expr]) -> Formula:
        if name not in FACTS:
            raise _unknown("function", name, [*FACTS, *_OWN])
        _, *parameters = inspect.signature(FACTS[name]).parameters.values()
        needed = sum(1 for each in parameters if each.default is each.empty)
        if not needed <= len(args) <= len(parameters):
            words = (p.name if p.default is p.empty else f"[{p.name}]" for p in parameters)
            raise InputError(f"Write it like `{name}({', '.join(words)})`.")
        parts = [
            self._word(parameter.name, arg) if parameter.annotation is str else self.compile(arg)
            for parameter, arg in zip(parameters, args, strict=False)
        ]
        return lambda scene: FACTS[name](scene.seen, *(part(scene) for part in parts))

    def _word(self, kind: str, node: ast.expr) -> Callable[[Scene], str]:
        word = as_known(ast.unparse(node).strip("'"), self._words[kind])
        if word not in self._words[kind]:
            raise _unknown(kind, word, self._words[kind])
        return lambda _: word
