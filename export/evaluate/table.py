"""Reads a CSV as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import io
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from appliance.errors import InputError
from appliance.text import decoded

T = TypeVar("T")
_LARGEST_BYTES = 256_000_000
_HEADER_WITHIN_ROWS = 50
YES_OR_NO = {
    **dict.fromkeys(["1", "1.0", "true", "yes", "y", "same"], True),
    **dict.fromkeys(["0", "0.0", "false", "no", "n", "different"], False),
}


def as_word(text: str) -> str:
    """One spelling for a column's name or a label."""
    return re.sub(r"[\s-]+", "_", text.strip().casefold())


@dataclass(frozen=True)
class Table:
    path: Path
    lines: list[int]
    columns: dict[str, list[str]]

    def words(self, column: str) -> list[str]:
        spelled = {cell: as_word(cell) for cell in set(self.columns[column])}
        return [spelled[cell] for cell in self.columns[column]]

    def parsed(self, column: str, parse: Callable[[str], T], advice: str) -> list[T]:
        values = []
        for line, cell in zip(self.lines, self.columns[column], strict=True):
            try:
                values.append(parse(cell))
            except (KeyError, ValueError, OSError) as error:
                cause = f"line {line}: `{column}` is {cell[:200]!r}. {advice}."
                raise InputError(cause, self.path) from error
        return values

    def choices(self, column: str, meanings: Mapping[str, T], advice: str) -> list[T]:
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


def read_table(path: Path, *layouts: Sequence[str]) -> Table:
    """The header is the first row that has all the columns of any one layout."""
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"not a folder, or a file of at most {_LARGEST_BYTES // 10**6} MB.", path)
    text = decoded(path.read_bytes())
    try:
        for separator in ",;\t|":
            rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
            for _, row in zip(range(_HEADER_WITHIN_ROWS), rows, strict=False):
                header = [as_word(cell) for cell in row]
                if any(set(layout) <= set(header) for layout in layouts):
                    body = [(rows.line_num, cells) for cells in rows if "".join(cells).strip()]
                    return _table(path, header, body)
    except csv.Error as error:
        raise InputError(f"line {rows.line_num}: {error}.", path) from error
    wanted = "; or ".join(", ".join(layout) for layout in layouts)
    raise InputError(f"no CSV header with the columns {wanted}.", path)
