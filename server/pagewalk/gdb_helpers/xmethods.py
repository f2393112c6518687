"""The kernel's small accessors, done by gdb itself.

Many are inlined, so gdb cannot call them. And a real call writes to the stack, after which the
machine can no longer be replayed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import gdb
import gdb.xmethod

from pagewalk.gdb_helpers.debug_info import data_members, family, plain
from pagewalk.gdb_helpers.values import (
    contents,
    from_bits,
    member,
    number,
    place_of_contents,
    referent,
)
from pagewalk.wire.generated import CONSTANTS

Method = Callable[..., Any]


def _arithmetic(operation: Callable[[Any, int], Any]) -> Method:
    def method(left: gdb.Value, right: gdb.Value) -> object:
        if family(contents(left).type) != "Address":
            return operation(contents(left), number(right))
        result = operation(number(left), number(right))
        is_distance = family(contents(right).type) == "Address"
        # Not an Address: gdb applies a method only to what lies in memory, as `a + 1 + 1` does not.
        return result if is_distance else from_bits(result, gdb.lookup_type("void").pointer())

    return method


def _comparison(compare: Callable[[int, int], bool]) -> Method:
    return lambda left, right: compare(number(left), number(right))


def _element(container: gdb.Value, index: gdb.Value) -> gdb.Value:
    is_span = family(container.type) == "std::span"
    return (container["__data_"] if is_span else contents(container))[number(index)]


def _length(container: gdb.Value) -> int:
    if family(container.type) == "std::span":
        return int(container["__size_"])
    return plain(contents(container).type).range()[1] + 1


def _end(node: gdb.Value) -> gdb.Value:
    return from_bits(number(node["start"]) + number(node["size"]), contents(node["start"]).type)


def _range(node: gdb.Value) -> gdb.Value:
    return from_bits(number(node["start"]) | number(_end(node)) << 64, gdb.lookup_type("Range"))


def _has_bit(name: str) -> Method:
    return lambda entry: bool(number(entry) & CONSTANTS[name])


def _frame(entry: gdb.Value) -> gdb.Value:
    return from_bits(number(entry) & CONSTANTS["PTE_FRAME"], gdb.lookup_type("PhysAddr"))


def _maybe(flag: str) -> dict[str, Method]:
    def held(value: gdb.Value) -> gdb.Value:
        """If there is none, it lies at null."""
        found = member(value, "__val_")
        is_there = member(value, flag)
        return found if is_there else from_bits(0, found.type.pointer()).dereference()

    def pointer(value: gdb.Value) -> gdb.Value:
        found = held(value)
        return found.address or from_bits(0, found.type.pointer())

    return {
        "has_value": lambda value: bool(member(value, flag)),
        "operator!": lambda value: not member(value, flag),
        "value": held,
        "operator*": held,
        "operator->": pointer,
    }


_ARITHMETIC: dict[str, Method] = {
    "operator+": _arithmetic(operator.add),
    "operator-": _arithmetic(operator.sub),
    "operator/": lambda left, right: gdb.Value(number(left)) / number(right),
    "operator%": lambda left, right: gdb.Value(number(left)) % number(right),
    "operator&": lambda left, right: number(left) & number(right),
    "operator>>": lambda left, right: number(left) >> number(right),
    "operator==": _comparison(operator.eq),
    "operator!=": _comparison(operator.ne),
    "operator<": _comparison(operator.lt),
    "operator<=": _comparison(operator.le),
    "operator>": _comparison(operator.gt),
    "operator>=": _comparison(operator.ge),
}
_HOLDER: dict[str, Method] = {
    "operator!": lambda holder: number(holder) == 0,
    "operator->": contents,
    "operator*": lambda holder: contents(holder).dereference(),
    **_ARITHMETIC,
}
_ENTRY: dict[str, Method] = {
    "frame": _frame,
    "is_empty": lambda entry: number(entry) == 0,
    "is_present": _has_bit("PTE_PRESENT"),
    "is_huge": _has_bit("PTE_HUGE"),
    "is_hidden": _has_bit("PTE_HIDDEN"),
    "is_retired": _has_bit("PTE_RETIRED"),
}
_METHODS: dict[str, dict[str, Method]] = {
    "Address": _ARITHMETIC,
    "BasicRange": {
        "size": lambda range_: number(range_["end"]) - number(range_["start"]),
        "empty": lambda range_: number(range_["end"]) <= number(range_["start"]),
        "contains": lambda range_, at: (
            number(range_["start"]) <= number(at) < number(range_["end"])
        ),
    },
    "Tracked": {"get": contents, **_HOLDER},
    "TrackedAtomic": {"load": place_of_contents, **_ARITHMETIC},
    "apps::FrameArray": {
        "size": lambda array: _length(array["items_"]),
        "operator[]": lambda array, index: _element(array["items_"], index),
    },
    "std::array": {"size": _length, "operator[]": _element},
    "std::atomic": {"load": contents, **_HOLDER},
    "std::expected": {"error": lambda value: member(value, "__unex_"), **_maybe("__has_val_")},
    "std::optional": _maybe("__engaged_"),
    "std::span": {"size": _length, "operator[]": _element},
    "vms::Entry": _ENTRY,
    "vms::Node": {"end": _end, "range": _range},
    "vms::RbTree": {
        "root": lambda tree: contents(tree["root_"]),
        "count": lambda tree: contents(tree["count_"]),
    },
}
_WITH_OPERAND = {*_ARITHMETIC, "operator[]", "contains"}


class _Worker(gdb.xmethod.XMethodWorker):
    def __init__(self, method: Method, operand: gdb.Type | None = None) -> None:
        self._method = method
        self._operand = operand

    def get_arg_types(self) -> gdb.Type | None:
        return self._operand

    def get_result_type(self, *arguments: gdb.Value) -> gdb.Type:
        """gdb asks this for the unevaluated half of `a && a->b`, so it must read nothing."""
        this, *operands = arguments
        sample = plain(this.type).target()
        ones = int.from_bytes(bytes([1]) * sample.sizeof, "little")
        operands = [from_bits(1, referent(operand).type) for operand in operands]
        return self._apply(from_bits(ones, sample), operands).type

    def __call__(self, *arguments: gdb.Value) -> gdb.Value:
        this, *operands = arguments
        try:
            return self._apply(this.dereference(), operands)
        except gdb.MemoryError:
            # gdb shows a method's error as a crash of Python. It reports a bad address better.
            bad = (each.address for each in operands if each.address and not _is_readable(each))
            return next(bad, this).reinterpret_cast(gdb.lookup_type("u64").pointer()).dereference()

    def _apply(self, this: gdb.Value, operands: list[gdb.Value]) -> gdb.Value:
        result = self._method(this, *operands)
        return result if isinstance(result, gdb.Value) else gdb.Value(result)


def _is_readable(value: gdb.Value) -> bool:
    try:
        value.fetch_lazy()
    except gdb.MemoryError:
        return False
    return True


class _Matcher(gdb.xmethod.XMethodMatcher):
    def match(self, class_type: gdb.Type, method_name: str) -> list[_Worker]:
        method = _METHODS.get(family(class_type), {}).get(method_name)
        if method is None:
            return []
        if method_name not in _WITH_OPERAND:
            return [_Worker(method)]
        return [_Worker(method, operand) for operand in _operand_types(class_type)]


def _operand_types(class_type: gdb.Type) -> list[gdb.Type]:
    """gdb chooses among overloads by type, and knows no conversion from a tracked field."""
    fields = [field.type for field, _ in data_members(gdb.lookup_type("vms::Node")) if field.type]
    held = [plain(each).template_argument(0) for each in fields if family(each) == "Tracked"]
    types = [gdb.lookup_type("PhysAddr"), class_type, *fields, *held]
    return list({str(plain(each)): each for each in types}.values())


def install() -> None:
    gdb.xmethod.register_xmethod_matcher(None, _Matcher("pagewalk"), replace=True)
