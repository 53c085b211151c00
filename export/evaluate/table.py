"""Reads a CSV as spreadsheets save it: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from appliance.errors import InputError

_LARGEST_BYTES = 256_000_000
_HEADER_WITHIN_ROWS = 50


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, list[str]]]:
    """Each row's line number, and its cells under `columns`."""
    if not path.is_file() or path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"not a file of at most {_LARGEST_BYTES // 10**6} MB.", path)
    text = str(from_bytes(path.read_bytes()).best() or "")
    try:
        for separator in ",;\t|":
            rows = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)
            for _, row in zip(range(_HEADER_WITHIN_ROWS), rows, strict=False):
                header = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in row]
                if set(columns) <= set(header):
                    places = [header.index(column) for column in columns]
                    return [
                        (rows.line_num, [(cells + [""] * len(header))[at].strip() for at in places])
                        for cells in rows
                        if "".join(cells).strip()
                    ]
    except csv.Error as error:
        raise InputError(f"line {rows.line_num}: {error}.", path) from error
    raise InputError(f"no CSV header with the columns {', '.join(columns)}.", path)
