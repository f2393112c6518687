"""Running one experiment for every combination of some parameters."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pagewalk.client.display import current_display
from pagewalk.client.table import Table
from pagewalk.client.units import Unit


def sweep(experiment: Callable[..., Any], /, **parameters: Iterable[Any]) -> Table:
    """Calls `experiment` with every combination of the parameters, and gathers the results.

    It may return Measures, a dict, a number, or several rows as a Table or a list. Each row gets
    the parameters as its first columns. The last parameter varies fastest.
    """
    choices = [_values(each) for each in parameters.values()]
    points = [dict(zip(parameters, each, strict=True)) for each in itertools.product(*choices)]
    label = getattr(experiment, "__name__", "sweep").replace("<lambda>", "sweep")
    display, rows = current_display(), []
    units: dict[str, Unit | None] = {}
    for done, point in enumerate(points):
        display.progress(label, done, len(points))
        try:
            results = _table_of(experiment(**point))
        except Exception as error:
            error.add_note(f"In the sweep, at {', '.join(f'{k}={v!r}' for k, v in point.items())}.")
            raise
        for name in point.keys() & set(results.columns):
            if any(value != point[name] for value in results[name]):
                raise ValueError(f"{name!r} is both a parameter and a result. Rename one of them.")
        rows += [point | row for row in results]
        units |= results.units
    display.progress(label, len(points), len(points))
    return Table(rows, units=units)


def _values(parameter: Any) -> list[Any]:
    """A single value stands for itself."""
    is_several = isinstance(parameter, Iterable) and not isinstance(parameter, str)
    return list(parameter) if is_several else [parameter]


def _table_of(result: Any) -> Table:
    if result is None:
        raise TypeError("The experiment returned nothing. Return m.measure(), a dict or a number.")
    if (
        isinstance(result, Mapping)
        or dataclasses.is_dataclass(result)
        or hasattr(result, "_asdict")
    ):
        return Table([result])
    if isinstance(result, Iterable) and not isinstance(result, str):
        return Table(result)
    return Table([{"value": result}])
