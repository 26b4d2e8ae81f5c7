"""A small table that prints as text and HTML, and saves as CSV."""

import csv
import numbers
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from imlib.core.display import escape, number

Row: TypeAlias = Mapping[str, Any]


class Table:
    """Rows of named values. `to_frame` hands them to pandas, which writes LaTeX and Excel.

    Parameters
    ----------
    rows : iterable of dict
        Each row, by column name. None, or a missing name, is an empty cell.
    formats : str or dict, optional
        A format such as ``".3f"`` for every float, or formats by column name. The default is five
        significant digits.
    bold : callable, optional
        ``bold(row, column)`` says which cells stand out. As text they end in an asterisk.
    caption : str, optional
        A line above the table.

    Examples
    --------
    >>> from imlib import Table
    >>> table = Table([{"n": 2, "share": 0.5}, {"n": 10, "share": 1 / 3}], formats=".2f")
    >>> table
     n  share
     2   0.50
    10   0.33
    >>> table["n"]
    array([ 2, 10])
    """

    def __init__(
        self,
        rows: Iterable[Row],
        *,
        formats: str | Mapping[str, str] = "",
        bold: Callable[[Row, str], bool] | None = None,
        caption: str = "",
    ) -> None:
        try:
            self.rows = [dict(row) for row in rows]
        except (TypeError, ValueError) as error:
            raise ValueError("rows must be a list with one dict for each row") from error
        self.columns = list(dict.fromkeys(name for row in self.rows for name in row))
        self.formats, self.bold, self.caption = formats, bold, caption

    def __getitem__(self, column: str) -> Any:
        """A column, as an array."""
        self._require(column)
        return np.array([row.get(column) for row in self.rows])

    def where(self, **wanted: Any) -> "Table":
        """The rows that have these values."""
        for column in wanted:
            self._require(column)
        rows = [row for row in self.rows if all(row.get(k) == v for k, v in wanted.items())]
        table = Table(rows, formats=self.formats, bold=self.bold, caption=self.caption)
        table.columns = table.columns or self.columns
        return table

    def to_frame(self) -> Any:
        """The rows as a pandas DataFrame, unrounded. It needs pandas, which imlib does not."""
        import pandas

        return pandas.DataFrame(self.rows, columns=self.columns)

    def save(self, name: str, directory: str | Path | None) -> None:
        """Write ``name.csv``, rounded as printed, in `directory`; nothing if that is None."""
        if directory is None:
            return
        Path(directory).mkdir(parents=True, exist_ok=True)
        with open(Path(directory, f"{name}.csv"), "w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(_inert(str(column)) for column in self.columns)
            for row in self.rows:
                writer.writerow(_inert(self._cell(row, column)) for column in self.columns)

    def _require(self, column: str) -> None:
        if column not in self.columns:
            raise KeyError(f"column must be one of {self.columns}, but it is {column!r}")

    def _cell(self, row: Row, column: str) -> str:
        value = row.get(column)
        if isinstance(value, np.floating | np.ndarray) and not value.ndim:
            value = value.item()
        if value is None or isinstance(value, str | np.bool_ | bool | tuple | list | np.ndarray):
            return "" if value is None else str(value)
        if isinstance(self.formats, str):
            spec = "" if isinstance(value, numbers.Integral) else self.formats
        else:
            spec = self.formats.get(column, "")
        if isinstance(value, float):
            text = format(value, spec) if spec else number(value)
            # Rounding noise must not decide between 0.00 and -0.00.
            return text if text.strip("-0.%") else text.lstrip("-")
        return format(value, spec)

    def _is_text(self, column: str) -> bool:
        return not any(isinstance(row.get(column), numbers.Real) for row in self.rows)

    def _is_bold(self, row: Row, column: str) -> bool:
        return self.bold is not None and bool(self.bold(row, column))

    def __repr__(self) -> str:
        columns = []
        for column in self.columns:
            marks = ["*" * self._is_bold(row, column) for row in self.rows]
            pad = any(marks)
            cells = [str(column) + " " * pad]
            cells += [
                self._cell(row, column) + mark.ljust(pad)
                for row, mark in zip(self.rows, marks, strict=True)
            ]
            align, width = "<" if self._is_text(column) else ">", max(map(len, cells))
            columns.append([f"{cell:{align}{width}}" for cell in cells])
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n".join([self.caption] * bool(self.caption) + lines)

    def _repr_html_(self) -> str:
        styles = {
            column: f' style="text-align: {"left" if self._is_text(column) else "right"}"'
            for column in self.columns
        }

        def cell(row: Row, column: str) -> str:
            text = escape(self._cell(row, column))
            text = f"<b>{text}</b>" if self._is_bold(row, column) else text
            return f"<td{styles[column]}>{text}</td>"

        head = "".join(f"<th{styles[name]}>{escape(str(name))}</th>" for name in self.columns)
        body = "\n".join(
            f"<tr>{''.join(cell(row, column) for column in self.columns)}</tr>" for row in self.rows
        )
        caption = f"<p>{escape(self.caption)}</p>\n" if self.caption else ""
        return (
            f"{caption}<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody></table>"
        )


def _inert(cell: str) -> str:
    """Stop a spreadsheet from reading text as a formula."""
    if not cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell
    try:
        float(cell)
    except ValueError:
        return "'" + cell
    return cell
