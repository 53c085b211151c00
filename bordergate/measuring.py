"""What the commands that measure error rates share: their cache, and the form of their results."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from appliance.errors import InputError
from bordergate.output import BAD_INPUT, Row, emit, report_unreadable, say, table, track

if TYPE_CHECKING:
    from appliance.unit.home import Home
    from engines.frame import Floats
    from export.evaluate.cache import Cache
    from export.evaluate.rates import Rate

INTERVALS = "Brackets hold 95% intervals."


@dataclass(frozen=True)
class Section:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]

    @property
    def cells(self) -> list[list[str]]:
        def text(cell: object) -> str:
            if isinstance(cell, int | float):
                return f"{cell:,}" if isinstance(cell, int) else f"{cell:.4g}"
            return "–" if cell is None else str(cell)

        return [[text(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True, eq=False)
class Plots:
    axes: tuple[str, str]  # the rates across and up a DET plot
    curves: Mapping[str, tuple["Floats", "Floats"]]
    scores: Mapping[str, "Floats"]
    threshold: float | None


@dataclass
class Results:
    row: Row = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    notes: list[str] = field(default_factory=lambda: [INTERVALS])
    plots: Plots | None = None


def rates_row(**rates: "Rate | Mapping[str, Rate] | None") -> Row:
    """Each rate as a number under its own key, and its interval under `intervals`."""

    def part(rate: "Rate | Mapping[str, Rate] | None", chosen: int | slice) -> object:
        if isinstance(rate, Mapping):
            return {name: part(each, chosen) for name, each in rate.items()}
        return rate and list(asdict(rate).values())[chosen]

    intervals = {name: part(rate, slice(1, 3)) for name, rate in rates.items()}
    return {name: part(rate, 0) for name, rate in rates.items()} | {"intervals": intervals}


def open_cache(home: "Home", backend: str | None, no_cache: bool) -> "Cache":
    from export.evaluate.cache import Cache

    return Cache(home.engines(backend), None if no_cache else home.evaluation_cache, track)


@contextmanager
def reporting(source: Path, title: str, page: Path | None, as_json: bool) -> Iterator[Results]:
    """Prints what the block puts into its results, or why the input cannot be read."""
    results, started = Results(), time.perf_counter()
    try:
        yield results
    except InputError as error:
        report_unreadable(error, as_json, source)
        raise typer.Exit(BAD_INPUT) from error
    if as_json:
        ms = round((time.perf_counter() - started) * 1000, 2)
        emit({"path": str(source), "ms": ms, **results.row, "notes": results.notes[1:]})
    else:
        for section in results.sections:
            say(section.title, "bold")
            table(section.headings, section.cells)
            say()
        say("\n".join(results.notes))
    if page:
        from bordergate.rates_page import rates_page

        page.write_bytes(rates_page(f"{title}: {source.name}", results).encode(errors="replace"))
