"""Printing, for people and for programs. What came from a file or a user is never markup."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from appliance.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

GOOD, NOT_GOOD, BAD_INPUT = 0, 1, 2
type Row = dict[str, Any]
type Cell = str | tuple[str, str]


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else 120
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def say(text: str = "", style: str | None = None, *, stderr: bool = False) -> None:
    console(stderr=stderr).print(_printable(text), style=style, soft_wrap=True)


def complain(text: str) -> None:
    say(text, "red", stderr=True)


def emit(row: Mapping[str, object]) -> None:
    print(json.dumps(row, allow_nan=False, default=date.isoformat), flush=True)


def write_private(path: Path, data: bytes) -> None:
    """For a file that shows a face or a name: only its owner may read it, even if it existed."""
    with path.open("wb") as file:
        os.fchmod(file.fileno(), 0o600)
        file.write(data)


def table(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """A cell is text, or text and a style."""
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    columns = (Column(heading, overflow="fold") for heading in headings)
    grid = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
    )
    for row in rows:
        cells = ((cell, "") if isinstance(cell, str) else cell for cell in row)
        grid.add_row(*(Text(_printable(text), style) for text, style in cells))
    console().print(grid)


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """On a terminal only. Call what it gives with the step, how much is done, and the `total`."""
    from rich.progress import Progress, TimeElapsedColumn

    errors = console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("")
        yield lambda step, done, total: bar.update(
            task, description=step, completed=done, total=total
        )


def track[T](items: Sequence[T], description: str) -> Iterator[T]:
    with progress_bar() as show:
        for done, item in enumerate(items):
            show(description, done, len(items))
            yield item


def report_unreadable(error: InputError, as_json: bool, path: Path | None = None) -> None:
    if as_json:
        emit({"path": str(path) if path else error.path, "error": str(error)})
    else:
        complain(str(error))


def for_each(
    paths: Sequence[Path | None],
    work: Callable[[Any], tuple[Row, bool]],
    show: Callable[[Row], None],
    as_json: bool,
) -> NoReturn:
    """`work` gives an input's row and whether it is good. One unreadable input stops no other."""
    status = GOOD
    for path in paths:
        started = time.perf_counter()
        try:
            row, is_good = work(path)
        except InputError as error:
            report_unreadable(error, as_json, path)
            status = BAD_INPUT
            continue
        ms = round((time.perf_counter() - started) * 1000, 2)
        (emit if as_json else show)({"path": path and str(path), "ms": ms, **row})
        status = max(status, GOOD if is_good else NOT_GOOD)
    raise typer.Exit(status)
