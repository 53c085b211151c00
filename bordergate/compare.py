"""`bordergate bench compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError, InputError
from bordergate.options import Json
from bordergate.output import BAD_INPUT, GOOD, NOT_GOOD, Cell, emit, report_unreadable, say, table

if TYPE_CHECKING:
    from appliance.unit.acceptance.report import Report

_MOST_REPORTS = 2000


def _files(paths: list[Path]) -> list[Path]:
    if len(paths) == 1 and not paths[0].exists():
        raise InputError("no such file or folder.", paths[0])
    files = [
        file
        for path in paths
        for file in (sorted(path.rglob("[!.]*.[jJ][sS][oO][nN]")) if path.is_dir() else [path])
    ]
    # One unit given twice would count as two that agree.
    files = list({file.resolve(): file for file in files}.values())
    if not 2 <= len(files) <= _MOST_REPORTS:
        raise BordergateError(
            f"Found {len(files)} of the .json files that `bordergate bench --out` writes. "
            f"Give from 2 to {_MOST_REPORTS:,}, or their folder."
        )
    return files


def _show(reports: list["Report"], odd: list[dict[str, str]]) -> None:
    from appliance.unit.acceptance.compare import MEASURES

    names = [report.unit for report in reports]
    rows, notes = [], []
    for report, oddities in zip(reports, odd, strict=True):
        name = report.unit + f" {report.at:%m-%d %H:%M:%S}" * (names.count(report.unit) > 1)
        row: list[Cell] = [name, ("pass", "green") if report.passed else ("FAIL", "bold red")]
        for key in MEASURES:
            value = getattr(report.figures, key)
            text = "" if value is None else f"{value:.1f}"
            row.append((f"{text} *", "bold yellow") if key in oddities else text)
        rows.append([*row, ("odd" * bool(oddities), "bold yellow")])
        notes += [f"{name}: {text}." for text in oddities.values()]
        notes += [f"{name} failed {f.check}: {f.detail}" for f in report.having("failed")]
    table(["Unit", "Result", *(measure.label for measure in MEASURES.values()), ""], rows)
    say("\n".join(notes) or "No unit stands out.")


def compare(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE|DIR...", readable=False)],
    as_json: Json = False,
) -> None:
    """Set units' acceptance reports side by side, and mark the odd ones."""
    from appliance.unit.acceptance.compare import oddities
    from appliance.unit.acceptance.report import Report

    found: dict[Path, Report | InputError] = {}
    for path in _files(paths):
        try:
            found[path] = Report.read(path)
        except InputError as error:
            found[path] = error
    reports = {path: each for path, each in found.items() if isinstance(each, Report)}
    odd = dict(zip(reports, oddities(list(reports.values())), strict=True))
    for path, each in found.items():
        if isinstance(each, InputError):
            report_unreadable(each, as_json, path)
        elif as_json:
            row = {"path": str(path), "unit": each.unit, "passed": each.passed}
            emit(row | {"odd": bool(odd[path]), "oddities": odd[path]} | each.figures.model_dump())
    if reports and not as_json:
        _show(list(reports.values()), list(odd.values()))
    is_good = not any(odd.values()) and all(report.passed for report in reports.values())
    raise typer.Exit(BAD_INPUT if len(reports) < len(found) else GOOD if is_good else NOT_GOOD)
