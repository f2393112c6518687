"""Distributions of sizes and lifetimes, and the tables from which the guest draws them."""

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from pagewalk.errors import InputError
from pagewalk.guest.config import format_size, parse_size
from pagewalk.language.spelling import nearest, quote

# These three are those of guest/apps/workloads/distribution.h and the mailbox.
ONE = 256
CERTAIN = 2**64 - 1
MOST_PIECES = 1024

# The keys that each kind needs, and those that it may have.
KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "constant": (("value",), ()),
    "uniform": (("low", "high"), ()),
    "log_uniform": (("low", "high"), ()),
    "exponential": (("mean",), ()),
    "pareto": (("low",), ("alpha", "high")),
    "choice": (("values",), ("weights",)),
}
USUAL_ALPHA = 1.2

# The chances of a larger value at which a curve is cut: 512 equal steps, of which the last 16 are
# replaced by ever finer ones, since a long tail holds most of the bytes.
_TAILS = [*(1 - step / 512 for step in range(496)), *(2 ** (-5 - n / 8) for n in range(280))]


class Limits(NamedTuple):
    least: int
    most: int


class Piece(NamedTuple):
    """Uniform from `low` on, in 256ths. `up_to` is the chance of this piece or an earlier one."""

    up_to: int
    low: int
    width: int


def pieces_of(what: str, given: object, limits: Limits) -> list[Piece]:
    """A bare number or size is a constant. What is drawn beyond the limits counts as the limit."""
    description = given if isinstance(given, Mapping) else {"kind": "constant", "value": given}
    try:
        return _pieces(_kind_of(description), description, limits)
    except ValueError as error:
        raise InputError(f"In `{what}`, {error}") from None


def _kind_of(description: Mapping[str, object]) -> str:
    kind = str(description.get("kind", "")).strip().lower().replace("-", "_")
    if kind not in KINDS:
        guess = nearest(kind, KINDS)
        advice = f"Did you mean `{guess}`?" if guess else f"Choose from {', '.join(KINDS)}."
        raise ValueError(f"`kind` cannot be {quote(kind)}. {advice}")
    needed, optional = KINDS[kind]
    keys = " and ".join(f"`{key}`" for key in (*needed, *optional))
    for key in description:
        if key not in ("kind", *needed, *optional):
            raise ValueError(f"{quote(key)} is unknown. The kind `{kind}` takes {keys}.")
    for key in needed:
        if description.get(key) is None:
            raise ValueError(f"`{key}` is missing. The kind `{kind}` takes {keys}.")
    return kind


def _pieces(kind: str, description: Mapping[str, object], limits: Limits) -> list[Piece]:
    if kind == "constant":
        return _choice([_value("value", description["value"], limits)], [1])
    if kind == "choice":
        values = [_value("values", each, limits) for each in _list("values", description["values"])]
        return _choice(values, _weights(description.get("weights"), len(values)))
    if kind == "exponential":
        mean = _positive("mean", _value("mean", description["mean"], limits))
        return _curve(lambda tail: -mean * math.log(tail), limits)

    low = _value("low", description["low"], limits)
    is_bounded = description.get("high") is not None
    high = _value("high", description["high"], limits) if is_bounded else limits.most
    if high < low:
        raise ValueError("`high` is below `low`. Swap them.")
    if kind == "uniform":
        return _flat(round(low), round(high))
    _positive("low", low)
    if kind == "log_uniform":
        return _curve(lambda tail: high * math.pow(low / high, tail), limits)
    given = description.get("alpha")
    alpha = USUAL_ALPHA if given is None else _number("alpha", given)
    if not 0.01 <= alpha <= 100:
        raise ValueError(f"`alpha` is 0.01 to 100, not {alpha:g}.")
    beyond = math.pow(low / high, alpha)
    return _curve(lambda tail: low * math.pow(beyond + tail * (1 - beyond), -1 / alpha), limits)


def _flat(first: int, last: int) -> list[Piece]:
    """Both ends are as likely as any other value."""
    share = CERTAIN // (last - first + 1)
    above = Piece(CERTAIN, (first + 1) * ONE - ONE // 2, (last - first) * ONE)
    return [Piece(share, first * ONE, 0), above]


def _choice(values: Iterable[float], weights: Iterable[float]) -> list[Piece]:
    sums = list(accumulate(weights))
    return [
        Piece(_chance(total / sums[-1]), round(value * ONE), 0)
        for value, total in zip(values, sums, strict=True)
    ]


def _curve(exceeded_with: Callable[[float], float], limits: Limits) -> list[Piece]:
    """`exceeded_with` gives the value that is exceeded with a given chance."""
    cuts = [
        round(min(max(exceeded_with(tail), limits.least), limits.most) * ONE) for tail in _TAILS
    ]
    pieces = [
        Piece(CERTAIN - _chance(tail), low, max(high - low, 0))
        for tail, (low, high) in zip(_TAILS[1:], pairwise(cuts), strict=True)
    ]
    return [*pieces, Piece(CERTAIN, cuts[-1], 0)]


def _chance(share: float) -> int:
    return min(int(share * 2**64), CERTAIN)


def _weights(given: object, count: int) -> list[float]:
    if given is None:
        return [1] * count
    weights = [_number("weights", each) for each in _list("weights", given)]
    if len(weights) != count:
        raise ValueError(f"there are {count} `values` but {len(weights)} `weights`.")
    if min(weights) < 0 or not 0 < sum(weights) < math.inf:
        raise ValueError("`weights` cannot be negative, and one must be above 0.")
    return weights


def _list(key: str, given: object) -> list[object]:
    if not isinstance(given, list | tuple) or not 1 <= len(given) <= MOST_PIECES:
        raise ValueError(f"`{key}` must be a list of 1 to {MOST_PIECES:,} numbers.")
    return list(given)


def _value(key: str, given: object, limits: Limits) -> float:
    value = _number(key, given)
    if not limits.least <= value <= limits.most:
        span = f"{limits.least} to {format_size(limits.most)}"
        raise ValueError(f"`{key}` cannot be {quote(str(given))}. Give {span}.")
    return value


def _number(key: str, given: object) -> float:
    if isinstance(given, str):
        text = given
        try:
            given = float(text)  # which keeps a fraction, as a size would not
        except ValueError:
            given = parse_size(text)
    if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < 1e300:
        raise ValueError(f"`{key}` cannot be {quote(str(given))}. Give a number, or a size as 4K.")
    return given


def _positive(key: str, value: float) -> float:
    if value <= 0:
        raise ValueError(f"`{key}` must be above 0 for this kind.")
    return value
