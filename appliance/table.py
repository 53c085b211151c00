"""Reads a CSV as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, partial
from itertools import islice
from pathlib import Path
from statistics import median_low

from appliance.errors import InputError
from appliance.text import decoded
from appliance.values.dates import latest_for, parse_date, readings
from appliance.values.spelling import AmbiguousError, Convention
from rules.typed import as_word

_LARGEST_BYTES = 256_000_000
_HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t|"
YES_OR_NO = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "y", "same"], True),
    **dict.fromkeys(["0", "0.0", "false", "no", "n", "different"], False),
}


def _name(heading: str) -> str:
    return as_word(re.sub(r"[.:#()/]+", " ", heading.replace("(s)", "s")))


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[int]
    columns: dict[str, list[str]]

    def words(self, column: str) -> list[str]:
        spelled = {cell: as_word(cell) for cell in set(self.columns[column])}
        return [spelled[cell] for cell in self.columns[column]]

    def parsed[T](self, column: str, parse: Callable[[str], T], advice: str) -> list[T]:
        values = []
        for line, cell in zip(self.lines, self.columns[column], strict=True):
            try:
                values.append(parse(cell))
            except (KeyError, ValueError, OSError) as error:
                cause = f"line {line}: `{column}` is {cell[:200]!r}. {advice}."
                raise InputError(cause, self.path) from error
        return values

    def choices[T](self, column: str, meanings: Mapping[str, T], advice: str) -> list[T]:
        return self.parsed(column, lambda cell: meanings[as_word(cell)], advice)

    def filled(self, column: str) -> list[str]:
        self.parsed(column, lambda cell: {True: cell}[bool(cell)], "Fill it in")
        return self.words(column)

    def numbers(self, column: str) -> list[float]:
        """NaN for an empty cell."""

        def number(cell: str) -> float:
            if math.isinf(value := float(cell.replace(",", ".") or "nan")):
                raise ValueError(cell)
            return value

        return self.parsed(column, number, "Write a number")

    def _order(self, cells: set[str], latest: date) -> str:
        """The one order of day, month and year that every date in these cells can have."""
        orders = {"dmy", "mdy"}
        for cell in cells:
            with suppress(ValueError):
                orders &= readings(cell, Convention(), latest).keys() & {"dmy", "mdy"} or orders
        return orders.pop() if len(orders) == 1 else ""

    def dates(
        self, columns: Sequence[str], local: Convention, today: date
    ) -> list[list[date | None]]:
        """None for a cell that is no date. With no locale, a day past 12 settles the order."""
        cells = {cell for column in columns for cell in self.columns[column]}
        local = local if local.order else replace(local, order=self._order(cells, today))

        @cache
        def parse(cell: str, latest: date) -> date | None:
            try:
                return parse_date(cell, local, latest)
            except AmbiguousError:
                raise
            except ValueError:
                return None

        advice = "That could be either of two dates. Write it as YYYY-MM-DD, or give --locale"
        return [
            self.parsed(column, partial(parse, latest=latest_for(column, today)), advice)
            for column in columns
        ]

    def file(self, cell: str) -> Path:
        """Named from the table's own folder. It may be a folder."""
        path = self.path.parent / cell.replace("\\", "/")
        if not (cell and path.exists()):
            raise ValueError(cell)
        return path

    def files(self, column: str) -> list[Path]:
        folder = self.path.absolute().parent
        return self.parsed(column, self.file, f"There is no such file in {folder}")


def _table(path: Path, header: list[str], rows: list[tuple[int, list[str]]]) -> Table:
    if not rows:
        raise InputError("no rows under the header.", path)
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"two columns are named {min(twice)}. Rename one.", path)
    for line, cells in rows:
        if "".join(cells[len(header) :]).strip():
            cause = f"line {line} has more cells than the header. Put quotes around any comma."
            raise InputError(cause, path)
    columns = {
        name: [cells[at].strip() if at < len(cells) else "" for _, cells in rows]
        for at, name in enumerate(header)
        if name
    }
    return Table(path, [line for line, _ in rows], columns)


def _text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"not a folder, or a file of at most {_LARGEST_BYTES // 10**6} MB.", path)
    if (data := path.read_bytes()).startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("it is a spreadsheet's own file. Save it as CSV.", path)
    return decoded(data)


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with its line."""
    rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
    try:
        line = 1
        for cells in rows:
            # A quote that is never meant to open a cell would take whole rows into it.
            rests = (cell.partition("\n")[1:] for cell in cells if rows.line_num > line)
            if any(end and (separator in rest or len(cells) == 1) for end, rest in rests) or (
                cells and cells[-1].endswith("\n")
            ):
                raise InputError(
                    f"line {line}: a quote there runs over other rows. Remove it.", path
                )
            line = rows.line_num + 1
            yield from [(rows.line_num, cells)] if "".join(cells).strip() else ()
    except csv.Error as error:
        raise InputError(f"line {rows.line_num}: {error}.", path) from error


def read_table(path: Path, *layouts: Sequence[str], name_of: Callable[[str], str] = str) -> Table:
    """The header is the first row that has all the columns of any one layout.

    `name_of` gives the one name of a column that goes by several.
    """
    text = _text(path)
    for separator in _SEPARATORS:
        rows = _rows(path, text, separator)
        for _, row in islice(rows, _HEADER_WITHIN_ROWS):
            header = [name_of(_name(cell)) for cell in row]
            if any(set(layout) <= set(header) for layout in layouts):
                return _table(path, header, list(rows))
    wanted = "; or ".join(", ".join(layout) for layout in layouts)
    raise InputError(f"no CSV header with the columns {wanted}.", path)


def read_any_table(path: Path) -> Table:
    """The header is the first row that has as many filled cells as most rows have."""
    text = _text(path)

    def widths(separator: str) -> list[int]:
        rows = islice(_rows(path, text, separator), 4 * _HEADER_WITHIN_ROWS)
        return [sum(bool(cell.strip()) for cell in cells) for _, cells in rows] or [0]

    separator = max(_SEPARATORS, key=lambda each: median_low(widths(each)))
    filled, rows = widths(separator), list(_rows(path, text, separator))
    at = next(at for at, width in enumerate(filled) if width >= median_low(filled))
    return _table(
        path, [_name(cell) for _, cells in rows[at : at + 1] for cell in cells], rows[at + 1 :]
    )
