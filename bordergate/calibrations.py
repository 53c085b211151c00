"""`bordergate calibrate list`, `revert` and `tighten`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from appliance.errors import BordergateError
from bordergate.options import Json, number
from bordergate.output import Row, emit, say, table
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.face.versions import History


class Kind(StrEnum):
    FACE = "face"
    LIVENESS = "liveness"


def in_force_now(kind: str, version: int) -> str:
    return f"The {kind} calibration is now version {version}. Restart the daemon to use it."


def _history(kind: Kind, *, to_change: bool) -> "History[Any]":
    from appliance.face.calibration import face_history, liveness_history
    from appliance.unit.home import Home

    home = Home()
    if to_change:
        home.require_no_bundle()
    return (face_history if kind is Kind.FACE else liveness_history)(home.engines("onnxruntime"))


def _rows(history: "History[Any]") -> Iterator[Row]:
    numbers = [0, *history.numbers()]
    for each in numbers:
        row = {"kind": history.kind, "version": each, "made": None, "basis": "The packs' own"}
        values = history.default
        try:
            if each:
                version = history.read(each)
                row |= {"made": version.made.isoformat(), "basis": version.basis}
                values = history.usable(version)
        except BordergateError as error:
            row["basis"], values = str(error), None
        threshold, is_last = values.threshold if values else None, each == numbers[-1]
        yield row | {"threshold": threshold, "usable": values is not None, "in_force": is_last}


def list_versions(as_json: Json = False) -> None:
    """Every version, and which is in force."""
    rows = [row for kind in Kind for row in _rows(_history(kind, to_change=False))]
    if as_json:
        for row in rows:
            emit(row)
        return
    cells = (
        [
            row["kind"],
            f"{row['version']}{', in force' * row['in_force']}",
            f"{row['threshold']:.4g}" if row["usable"] else "none for these models",
            row["made"] or "",
            row["basis"],
        ]
        for row in rows
    )
    table(["Kind", "Version", "Threshold", "Made", "Basis"], cells)


@changes_the_unit
def revert(
    kind: Kind, version: Annotated[int, typer.Argument(min=0, help="0 is the packs' own.")]
) -> None:
    """Put an earlier version in force again, as a new one."""
    history = _history(kind, to_change=True)
    if version not in (0, *history.numbers()):
        raise BordergateError(f"There is no version {version}. See `bordergate calibrate list`.")
    earlier = history.read(version) if version else None
    if (history.usable(earlier) if earlier else history.default) is None:
        raise BordergateError(f"Version {version} has no threshold for the installed models.")
    added = history.add(earlier.values if earlier else None, f"As version {version}")
    say(in_force_now(kind, added), "green")


@changes_the_unit
def tighten(kind: Kind, threshold: Annotated[float, typer.Argument(parser=number)]) -> None:
    """Set a stricter threshold by hand: higher for a match, lower for liveness."""
    history = _history(kind, to_change=True)
    values, version = history.in_force()
    if values is None:
        raise BordergateError(f"There is no threshold yet. Run `bordergate calibrate {kind}`.")
    low, high = (values.threshold, 1) if kind is Kind.FACE else (0, values.threshold)
    if not low < threshold < high:
        raise BordergateError(f"A stricter {kind} threshold lies between {low:.4g} and {high:.4g}.")
    stricter = values.model_copy(update={"threshold": threshold})
    say(in_force_now(kind, history.add(stricter, f"Version {version}, tightened by hand")), "green")
