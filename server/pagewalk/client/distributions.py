"""The sizes and lifetimes of `Machine.churn`. The guest draws from them."""

from collections.abc import Iterable, Mapping
from typing import Any

# A number, or a size such as "4K".
Amount = float | str


class Distribution:
    """Made by `constant`, `uniform`, `log_uniform`, `exponential`, `pareto` or `choice`."""

    def __init__(self, kind: str, **parameters: Any) -> None:
        self._kind = kind
        self._parameters = {key: value for key, value in parameters.items() if value is not None}

    def __repr__(self) -> str:
        return f"{self._kind}({', '.join(map(str, self._parameters.values()))})"


def request_for(distribution: Distribution | Amount) -> dict[str, Any]:
    if not isinstance(distribution, Distribution):
        distribution = constant(distribution)
    return {"kind": distribution._kind, **distribution._parameters}


def constant(value: Amount) -> Distribution:
    """Always the same."""
    return Distribution("constant", value=value)


def uniform(low: Amount, high: Amount) -> Distribution:
    """Every value between the two is as likely."""
    return Distribution("uniform", low=low, high=high)


def log_uniform(low: Amount, high: Amount) -> Distribution:
    """Every doubling between the two is as likely."""
    return Distribution("log_uniform", low=low, high=high)


def exponential(mean: Amount) -> Distribution:
    """Mostly short, and without memory: the old are as likely to end as the young."""
    return Distribution("exponential", mean=mean)


def pareto(low: Amount, alpha: float = 1.2, high: Amount | None = None) -> Distribution:
    """Mostly near `low`, with a heavy tail. A smaller `alpha` makes it heavier."""
    return Distribution("pareto", low=low, alpha=alpha, high=high)


def choice(
    values: Iterable[Amount] | Mapping[Amount, float], weights: Iterable[float] | None = None
) -> Distribution:
    """One of some values. A mapping gives the weight of each."""
    if weights is None and isinstance(values, Mapping):
        weights = values.values()
    weights = None if weights is None else list(weights)
    return Distribution("choice", values=list(values), weights=weights)
