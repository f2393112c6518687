"""The grammar, and the translation of a line's shape into postfix operations."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from pagewalk.language.tokens import TYPE

# Terminals are the kinds of tokens.py: one character stands for one word.
_GRAMMAR = r"""
    ?start: statement ";"*
    ?statement: or
        | type? NAME "=" or          -> bind
        | type NAME                  -> declare
        | NAME UPDATE or             -> update

    ?or: and | or PIPE and           -> binary
    ?and: shift | and AMPERSAND shift -> binary
    ?shift: sum | shift SHIFT sum    -> binary
    ?sum: product | sum (PLUS | MINUS) product          -> binary
    ?product: unary | product (STAR | DIVIDE) unary     -> binary
    ?unary: atom
        | (PLUS | MINUS | TILDE) unary       -> prefix
        | "(" type ")" unary                 -> cast
    ?atom: NUMBER                            -> number
        | NAME                               -> name
        | NAME "(" (or ("," or)*)? ")"       -> call
        | SIZEOF "(" type ")"                -> sizeof
        | "(" or ")"
    type: TYPE (TYPE | STAR)*

    NAME: "n"
    NUMBER: "0"
    TYPE: "t"
    SIZEOF: "s"
    UPDATE: "u"
    SHIFT: "<" | ">"
    DIVIDE: "/" | "%"
    PIPE: "|"
    AMPERSAND: "&"
    PLUS: "+"
    MINUS: "-"
    STAR: "*"
    TILDE: "~"
"""

# A name is a type of the user's own where nothing else could stand: `struct node *p =`, `(node *)`.
_OWN_TYPE = re.compile(r"\At*+n(?=[*t]*n=)|(?<=[(t])n(?=\*+\))|(?<=\(t)n(?=\))")


class Operation(NamedTuple):
    """A rule of the grammar, the index of its word, and how many arguments or words it takes."""

    rule: str
    at: int
    width: int = 0


class ShapeError(Exception):
    """The word at `index` cannot stand there."""

    def __init__(self, index: int) -> None:
        self.index = index


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


@lru_cache(maxsize=4096)
def compile_shape(shape: str) -> tuple[Operation, ...]:
    """The operations of a line, operands first."""
    try:
        tree = _parser().parse(_OWN_TYPE.sub(lambda name: TYPE * len(name[0]), shape))
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise ShapeError(len(shape) if at_end else error.pos_in_stream or 0) from None

    # No recursion: `1+1+1+...` makes a tree that is thousands of levels deep.
    operations = []
    pending = [tree]
    while pending:
        node = pending.pop()
        subtrees = [child for child in node.children if isinstance(child, Tree)]
        operands = [subtree for subtree in subtrees if subtree.data != "type"]
        if node.data == "sizeof":
            operations.append(Operation("sizeof", _index(node) + 2, len(subtrees[0].children)))
        elif node.data != "cast":
            operations.append(Operation(str(node.data), _index(node), len(operands)))
        pending += operands
    return tuple(reversed(operations))


def _index(node: Tree[Token]) -> int:
    return next(child.start_pos or 0 for child in node.children if isinstance(child, Token))
