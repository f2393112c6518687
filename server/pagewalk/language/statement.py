"""Works out what a line means: the call to make, its arguments and the name to bind."""

import operator
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple, cast

from pagewalk.language import literals, mistakes
from pagewalk.language.grammar import Operation, ShapeError, compile_shape
from pagewalk.language.tokens import Tokens
from pagewalk.wire.schema import CONSTANTS, FUNCTIONS, PAGE_SIZE, WORD_MASK, Functions

# A value of None is bound but not known yet: a file is checked before its calls have results.
Names = Mapping[str, int | None]

_SC_PAGESIZE = 30
_CONSTANTS = {name: value & WORD_MASK for name, value in CONSTANTS.items()} | {
    "nullptr": 0,
    "PAGE_SHIFT": PAGE_SIZE.bit_length() - 1,
    "SIZE_MAX": WORD_MASK,
    "_SC_PAGESIZE": _SC_PAGESIZE,
    "_SC_PAGE_SIZE": _SC_PAGESIZE,
}
_IN_ANY_CASE = {name.upper(): value for name, value in _CONSTANTS.items()}
_PAGE_SIZE_QUERIES = {"getpagesize": [], "sysconf": [_SC_PAGESIZE]}
_NAMES_TO_SUGGEST = 2000


class Statement(NamedTuple):
    """A call with all its arguments, or else a plain value. Either may be bound to `name`."""

    name: str | None
    function: str | None
    args: tuple[int, ...]
    value: int | None


def parse_line(text: str, names: Mapping[str, int], functions: Functions = FUNCTIONS) -> Statement:
    """Reads one line. Every value is unsigned and has 64 bits. Raises InputError."""
    return _interpret(text, names, functions, only_expression=False)


def evaluate(text: str, names: Mapping[str, int]) -> int:
    """The value of an expression that calls and binds nothing. Raises InputError."""
    return cast(int, _interpret(text, names, FUNCTIONS, only_expression=True).value)


def check_line(text: str, names: Names, functions: Functions = FUNCTIONS) -> Statement:
    """Like parse_line, while some names have no value yet. `args` may be meaningless."""
    return _interpret(text, names, functions, only_expression=False)


def check_expression(text: str, names: Names) -> None:
    """Raises what evaluate would, while some names have no value yet."""
    _interpret(text, names, FUNCTIONS, only_expression=True)


def _interpret(
    text: str, names: Names, functions: Functions, *, only_expression: bool
) -> Statement:
    tokens = Tokens(text, functions)
    try:
        operations = compile_shape(tokens.shape)
    except ShapeError as error:
        raise mistakes.syntax_error(tokens, error.index) from None

    if not only_expression:
        _refuse_nested_calls(tokens, operations, names)

    name = None
    last = operations[-1]
    if last.rule in ("bind", "declare", "update") and not only_expression:
        name = tokens.words[last.at]
        if name in _CONSTANTS:
            return _restated(tokens, operations, names)
        operations = operations[:-1]
        if last.rule == "declare":
            return Statement(name, None, (), 0)
        if last.rule == "update":
            operations = (Operation("name", last.at), *operations, Operation("binary", last.at + 1))
        last = operations[-1]

    if last.rule == "call" and not only_expression:
        word = tokens.words[last.at]
        if word in tokens.functions:
            args = _complete(tokens, last, _run(operations[:-1], tokens, names))
            return Statement(name, word, args, None)
        if word not in _PAGE_SIZE_QUERIES:
            raise tokens.error(last.at, mistakes.unknown_function(word, tokens.functions))
    (value,) = _run(operations, tokens, names)
    return Statement(name, None, (), None if value is None else value & WORD_MASK)


def _refuse_nested_calls(tokens: Tokens, operations: Sequence[Operation], names: Names) -> None:
    """Every call is stepped and journalled on its own, so it must be the whole of its line."""
    outermost = -2 if operations[-1].rule == "bind" else -1
    inner = [
        at
        for rule, at, _ in operations[:outermost]
        if rule == "call" and tokens.words[at] in tokens.functions
    ]
    if inner:
        raise tokens.error(inner[0], mistakes.nested_calls(tokens, inner, names))


def _restated(tokens: Tokens, operations: Sequence[Operation], names: Names) -> Statement:
    """Programs often define PAGE_SIZE themselves, which is harmless while they agree with it."""
    *expression, binding = operations
    name = tokens.words[binding.at]
    if binding.rule == "bind" and tokens.words[expression[-1].at] not in tokens.functions:
        (value,) = _run(expression, tokens, names)
        if value is not None and value & WORD_MASK == _CONSTANTS[name]:
            return Statement(None, None, (), _CONSTANTS[name])
    message = f"{name} is a constant, {_CONSTANTS[name]:#x}. Choose another name."
    raise tokens.error(binding.at, message)


def _complete(tokens: Tokens, call: Operation, given: list[int | None]) -> tuple[int, ...]:
    function = tokens.functions[tokens.words[call.at]]
    defaults = [parameter.default for parameter in function.parameters[len(given) :]]
    if len(given) > len(function.parameters) or None in defaults:
        raise tokens.error(call.at, mistakes.wrong_argument_count(function, len(given)))
    return function.all_args([value or 0 for value in given])


def _run(operations: Sequence[Operation], tokens: Tokens, names: Names) -> list[int | None]:
    """The values that the operations leave on the stack."""
    stack: list[int | None] = []
    for rule, at, width in operations:
        word = tokens.words[at]
        try:
            if rule == "name":
                stack.append(
                    _CONSTANTS[word] if word in _CONSTANTS else _look_up(tokens, at, names)
                )
            elif rule == "number":
                stack.append(literals.number(word))
            elif rule == "binary":
                right = stack.pop()
                stack[-1] = _binary(word.removesuffix("="), stack[-1], right)
            elif rule == "prefix":
                stack[-1] = _prefix(word, stack[-1])
            elif rule == "sizeof":
                stack.append(literals.size_of(tokens.words[at : at + width]))
            elif rule == "call":
                first = len(stack) - width
                stack[first:] = [_inner_call(tokens, word, stack[first:])]
            else:
                raise ValueError("An expression cannot bind a name. Leave out the assignment.")
        except ValueError as error:
            raise tokens.error(at, str(error)) from None
    return stack


def _look_up(tokens: Tokens, index: int, names: Names) -> int | None:
    word = tokens.words[index]
    if word in names:
        return names[word]
    if word.upper() in _IN_ANY_CASE:
        return _IN_ANY_CASE[word.upper()]
    known = chain(_CONSTANTS, islice(names, _NAMES_TO_SUGGEST))
    raise mistakes.UnknownNameError(word, known, tokens.functions, tokens.column(index))


def _inner_call(tokens: Tokens, word: str, args: list[int | None]) -> int:
    if _PAGE_SIZE_QUERIES.get(word) == args:
        return PAGE_SIZE
    if word in tokens.functions:
        raise ValueError(
            f"A call cannot stand here. Write `x = {word}(...)` on an earlier line, then use x."
        )
    raise ValueError(mistakes.unknown_function(word, tokens.functions))


def _divide(left: int, right: int) -> int:
    """Rounds towards zero, as C does."""
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": lambda left, right: left - right * _divide(left, right),
    "|": operator.or_,
    "&": operator.and_,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


def _binary(symbol: str, left: int | None, right: int | None) -> int | None:
    if right is None:
        return None
    if symbol in ("/", "%") and right == 0:
        raise ValueError("This divides by zero. Change the divisor.")
    if symbol in ("<<", ">>") and not 0 <= right < 64:
        raise ValueError(f"A shift by {right} is out of range. Shift by 0 to 63 bits.")
    return None if left is None else _wrap(_BINARY[symbol](left, right))


def _prefix(symbol: str, value: int | None) -> int | None:
    if value is None or symbol == "+":
        return value
    return _wrap(-value) if symbol == "-" else ~value & WORD_MASK


def _wrap(value: int) -> int:
    """Cuts to 64 bits but keeps a small negative number negative, for `/`, `%` and `>>`."""
    return value if -(2**63) <= value < 0 else value & WORD_MASK
