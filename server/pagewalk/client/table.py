"""Rows of results, and what one does with them before they are plotted."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from pagewalk.client import table_formats
from pagewalk.client.display import current_display
from pagewalk.client.plot import Kind, Plot
from pagewalk.client.units import Unit, size_in, unit_of

Row = dict[str, Any]
Summary = Callable[[list[Any]], Any]


class Table:
    """Rows with named columns, made from dicts, Measures or the objects of a State.

    `table["holes"]` is a column, `table[0]` a row, and `table[:5]` a table. No method changes it.
    Columns named like `size` or `mapped_bytes` print as sizes; `units` says so for others.
    """

    columns: list[str]
    rows: list[Row]
    title: str | None
    units: dict[str, Unit | None]
    """For each column "bytes", "address" or None."""

    def __init__(
        self,
        rows: Iterable[Any] = (),
        *,
        columns: Iterable[str] = (),
        units: Mapping[str, Unit | None] | None = None,
        title: str | None = None,
    ) -> None:
        self.title = title
        names = list(columns)
        known: dict[str, Unit | None] = dict(rows.units) if isinstance(rows, Table) else {}
        if isinstance(rows, Mapping):
            rows = _rows_of_columns(rows)
        given = [_row_of(row, names, known) for row in rows]
        self.columns = names or list(dict.fromkeys(name for row in given for name in row))
        self.rows = [{name: row.get(name) for name in self.columns} for row in given]
        known |= units or {}
        if wrong := set(known.values()) - {"bytes", "address", None}:
            raise ValueError(f'There is no unit {wrong.pop()!r}. Choose "bytes" or "address".')
        self.units = {name: known.get(name, unit_of(name)) for name in self.columns}

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    @overload
    def __getitem__(self, key: int) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> "Table": ...
    def __getitem__(self, key: str | int | slice) -> "list[Any] | Row | Table":
        if isinstance(key, str):
            self._require(key)
            return [row[key] for row in self.rows]
        return self._with(self.rows[key]) if isinstance(key, slice) else self.rows[key]

    def __add__(self, other: "Table") -> "Table":
        columns = dict.fromkeys([*self.columns, *other.columns])
        return self._with([*self, *other], columns, other.units)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and (self.columns, self.rows) == (other.columns, other.rows)

    def __str__(self) -> str:
        return table_formats.as_text(self)

    def __repr__(self) -> str:
        return table_formats.as_text(self, table_formats.GLANCE_ROWS)

    def _repr_html_(self) -> str:
        return table_formats.as_html(self)

    def select(self, *columns: str, **renamed: str) -> "Table":
        """Only these columns, in this order. `new="old"` renames one."""
        sources = {name: name for name in columns} | renamed
        self._require(*sources.values())
        rows = ({new: row[old] for new, old in sources.items()} for row in self)
        return self._with(rows, sources, {new: self.units[old] for new, old in sources.items()})

    def filter(self, test: Callable[[Row], object] | None = None, /, **equal: object) -> "Table":
        """The rows that pass a test, and have these values: `filter(fit="best")`."""
        self._require(*equal)
        rows = (row for row in self if all(row[name] == value for name, value in equal.items()))
        return self._with(filter(test, rows))

    def sort(self, *columns: str, reverse: bool = False) -> "Table":
        """In the order of some columns. Texts such as "2M" count as sizes, and None comes last."""
        self._require(*columns)
        rows = self.rows
        for name in reversed(columns or self.columns):
            known = [row for row in rows if row[name] is not None]
            known.sort(key=lambda row: _rank(row[name]), reverse=reverse)
            rows = known + [row for row in rows if row[name] is None]
        return self._with(rows)

    def derive(self, **columns: Callable[[Row], Any]) -> "Table":
        """With more columns, each a function of the row."""
        rows = [dict(row) for row in self]
        for row in rows:
            for name, function in columns.items():
                row[name] = function(row)
        return self._with(rows, dict.fromkeys([*self.columns, *columns]))

    def group(self, *by: str, **summaries: Summary | tuple[str, Summary]) -> "Table":
        """A row for each value of `by`: `group("fit", holes=max, runs=("seed", len))`.

        Each summary gets a list of the column's values. Without any, the rows are counted.
        """
        pairs = {n: how if isinstance(how, tuple) else (n, how) for n, how in summaries.items()}
        self._require(*by, *(source for source, _ in pairs.values()))
        groups: dict[tuple[Any, ...], list[Row]] = {}
        for row in self:
            groups.setdefault(tuple(row[name] for name in by), []).append(row)
        rows = []
        for key, members in groups.items():
            row = dict(zip(by, key, strict=True)) | {"count": len(members)}
            for name, (source, summary) in pairs.items():
                values = [member[source] for member in members if member[source] is not None]
                row[name] = summary(values) if values or summary in (len, sum) else None
            rows.append(row)
        units = {
            n: None if how is len else self.units[source] for n, (source, how) in pairs.items()
        }
        return self._with(rows, [*by, *(pairs or ["count"])], units)

    def pivot(self, rows: str, columns: str, values: str) -> "Table":
        """A grid with a row for each value of `rows`, and a column for each value of `columns`."""
        self._require(rows, columns, values)
        grid: dict[Any, Row] = {}
        for row in self:
            line = grid.setdefault(row[rows], {rows: row[rows]})
            name = table_formats.cell_text(self, row, columns)
            if name in line:
                raise ValueError(f"Several rows have {row[rows]} and {name}. Group them first.")
            line[name] = row[values]
        units = {name: self.units[values] for line in grid.values() for name in line}
        return Table(grid.values(), units=units | {rows: self.units[rows]}, title=self.title)

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The table as CSV, with exact numbers. With `path`, also saves it."""
        text = table_formats.as_csv(self)
        if path is not None:
            Path(path).expanduser().write_bytes(text.encode(errors="replace"))
        return text

    def plot(
        self,
        x: str,
        y: str | Sequence[str],
        *,
        color: str | None = None,
        kind: Kind | None = None,
        title: str | None = None,
        log_x: bool = False,
        log_y: bool = False,
    ) -> Plot:
        """Shows a chart of `y` over `x`, with a series for each value of `color`.

        Several `y` give a chart each. `kind` is "line", "bar" or "dot": by default bars if `x`
        holds text, and else lines.
        """
        ys = (y,) if isinstance(y, str) else tuple(y)
        used = self.select(*dict.fromkeys([x, *([color] if color else []), *ys]))
        plot = Plot(used, x, ys, color, kind, title or self.title, log_x=log_x, log_y=log_y)
        current_display().plot_once(plot)
        return plot

    def _with(
        self,
        rows: Iterable[Row],
        columns: Iterable[str] | None = None,
        units: Mapping[str, Unit | None] | None = None,
    ) -> "Table":
        names = self.columns if columns is None else columns
        return Table(rows, columns=names, units={**self.units, **(units or {})}, title=self.title)

    def _require(self, *names: str) -> None:
        for name in names:
            if name not in self.columns and (self.columns or self.rows):
                raise KeyError(
                    f"There is no column {name!r}. There are: {', '.join(self.columns)}."
                )


def _row_of(row: Any, columns: list[str], units: dict[str, Unit | None]) -> Row:
    """Also notes the units that the row's class knows."""
    if isinstance(row, Mapping):
        return {str(name): value for name, value in row.items()}
    if dataclasses.is_dataclass(row):
        fields = [field for field in dataclasses.fields(row) if field.repr]
        units.update(
            {field.name: field.metadata["unit"] for field in fields if field.metadata.get("unit")}
        )
        return {field.name: getattr(row, field.name) for field in fields}
    if hasattr(row, "_asdict"):
        return dict(row._asdict())
    if isinstance(row, list | tuple) and len(row) == len(columns):
        return dict(zip(columns, row, strict=True))
    raise TypeError(f"A row is a dict, or a list as long as `columns`, and not {row!r:.60}.")


def _rows_of_columns(columns: Mapping[str, Any]) -> list[Row]:
    """A dict of lists holds the columns, and any other is one row."""
    if not all(hasattr(each, "__len__") and not isinstance(each, str) for each in columns.values()):
        return [dict(columns)]
    if len({len(each) for each in columns.values()}) > 1:
        raise ValueError("The columns differ in length.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _rank(value: Any) -> tuple[int, Any]:
    if isinstance(value, str):
        size = size_in(value)
        return (1, value) if size is None else (0, size)
    return (0, value) if hasattr(value, "__float__") else (2, str(value))
