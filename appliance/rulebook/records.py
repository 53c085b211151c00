"""A CSV with one document's fields in each row."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from anyascii import anyascii

from appliance.errors import InputError
from appliance.table import read_any_table
from appliance.values.dates import readings
from appliance.values.spelling import Convention, plain
from rules.discovery.candidates import Column
from rules.tactical.record import Record, Value

_MOST_COLUMNS, _LONGEST_CELL = 60, 500
# Those that `examine --csv` adds.
OWN_COLUMNS = ("path", "row", "problems")


def _is_of_dates(cells: Sequence[str], local: Convention, today: date) -> bool:
    def is_a_date(cell: str) -> bool:
        try:
            return bool(readings(cell, local, today))
        except ValueError:
            return True

    some = [cell for cell in cells[:: len(cells) // 200 + 1] if cell]
    return sum(map(is_a_date, some)) > 0.9 * len(some)


def _field_name(heading: str) -> str:
    return re.sub(
        r"^(?=\d|$|(in|true|false|null)$)",
        "f_",
        re.sub(r"[^a-z0-9]+", "_", anyascii(heading).lower()).strip("_"),
    )


def read_columns(path: Path, local: Convention, today: date) -> tuple[list[Column], list[int]]:
    """With each record's line."""
    table = read_any_table(path)
    cells = {name: column for name, column in table.columns.items() if name not in OWN_COLUMNS}
    if not 0 < len(cells) == len({*map(_field_name, cells)}) <= _MOST_COLUMNS:
        raise InputError(f"give 1 to {_MOST_COLUMNS} columns, each with a name of its own.", path)
    dated = [name for name, column in cells.items() if _is_of_dates(column, local, today)]
    if undated := [
        name for name in cells if name.endswith("_date") and name not in dated and any(cells[name])
    ]:
        raise InputError(f"`{undated[0]}` holds no dates. Write them as YYYY-MM-DD.", path)
    days = dict(zip(dated, table.dates(dated, local, today), strict=True))

    def text(cell: str) -> str:
        if len(cell) > _LONGEST_CELL or re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.I):
            raise ValueError(cell)
        return plain(re.sub(r"^'|(?<=\d)\.0$", "", cell)).upper()

    advice = (
        f"Give at most {_LONGEST_CELL} characters, and no number that a spreadsheet has rounded"
    )
    columns = [
        Column(_field_name(name), [str(day or "") for day in days[name]], is_date=True)
        if name in days
        else Column(_field_name(name), table.parsed(name, text, advice))
        for name in cells
    ]
    return columns, table.lines


def records(columns: Sequence[Column], today: date) -> Iterator[Record]:
    for cells in zip(*(column.cells for column in columns), strict=True):
        doc = {
            column.name: Value(cell) for column, cell in zip(columns, cells, strict=True) if cell
        }
        yield Record(today, {"doc": doc})
