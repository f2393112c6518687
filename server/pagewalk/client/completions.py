"""The client's public names with their signatures and docstrings, for the page's editor."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from pagewalk import client
from pagewalk.client import constants
from pagewalk.client.units import format_size


class Completion(NamedTuple):
    label: str
    owner: str
    kind: str
    signature: str
    doc: str
    returns: str | None  # one of the client's classes


@cache
def completions() -> list[Completion]:
    found = []
    for name in client.__all__:
        thing = getattr(client, name)
        if inspect.isclass(thing):
            signature = _signature(thing.__init__).partition(" -> ")[0]
            found.append(Completion(name, "pagewalk", "class", signature, _doc(thing), name))
            found += _members(thing)
        else:
            found.append(_function(name, "pagewalk", "function", thing))
    for name, value in vars(constants).items():
        if name.isupper():
            text = format_size(value) if len(name) == 1 or "SIZE" in name else hex(value)
            found.append(Completion(name, "pagewalk", "constant", f" = {text}", "", None))
    return found


def _members(kind: type) -> Iterator[Completion]:
    owner, seen = kind.__name__, set()
    for base in kind.__mro__:
        if not base.__module__.startswith("pagewalk."):
            continue
        members = [*_attributes(base, owner), *_methods(base, owner)]
        for member in members:
            if member.label[0] != "_" and member.label not in seen:
                seen.add(member.label)
                yield member


def _methods(base: type, owner: str) -> Iterator[Completion]:
    for name, member in vars(base).items():
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            result = _signature(getter).partition(" -> ")[2]
            yield Completion(name, owner, "property", f": {result}", _doc(getter), _class(result))
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            yield _function(name, owner, "method", inspect.unwrap(getattr(base, name)))


def _attributes(base: type, owner: str) -> Iterator[Completion]:
    """Python keeps no docstring of an attribute, so these come from the source."""
    body = _definition(base).body
    for statement, following in pairwise([*body, None]):
        if isinstance(statement, ast.AnnAssign):
            result = ast.unparse(statement.annotation).replace("'", "")
            doc = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
            name = ast.unparse(statement.target)
            yield Completion(name, owner, "property", f": {result}", doc, _class(result))


def _function(name: str, owner: str, kind: str, function: Any) -> Completion:
    signature = _signature(function)
    returns = _class(signature.rpartition(" -> ")[2])
    return Completion(name, owner, kind, signature, _doc(function), returns)


def _definition(thing: Any) -> Any:
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def _signature(function: Any) -> str:
    """As the source spells it, with the names of constants, but without the parameters' types."""
    try:
        definition = _definition(function)
    except (OSError, TypeError):  # A dataclass's constructor has no source.
        return "(…)"
    for node in ast.walk(definition.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    parameters = re.sub(r"^(self|cls)(, |$)", "", ast.unparse(definition.args))
    result = ast.unparse(definition.returns).strip("'")
    return f"({parameters}) -> {result}".replace("'", '"')


def _class(annotation: str) -> str | None:
    name = annotation.removesuffix(" | None")
    return name if name in client.__all__ else None


def _doc(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").partition("\n\n")[0].split())
