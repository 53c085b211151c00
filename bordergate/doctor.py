"""`bordergate doctor` and `bordergate health`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Backend, Json
from bordergate.output import GOOD, NOT_GOOD, Cell, emit, say, table

if TYPE_CHECKING:
    from appliance.unit.finding import Finding

Camera = Annotated[
    Path | None,
    typer.Option(
        metavar="DEVICE|VIDEO", readable=False, help="Default: /dev/video0, if it exists."
    ),
]
_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


def show_findings(findings: Iterable["Finding"]) -> None:
    rows: Iterable[list[Cell]] = (
        [each.check, (each.result, _STYLES[each.result]), each.detail, each.mend or ""]
        for each in findings
    )
    table(["Check", "Result", "Found", "To mend"], rows)


def doctor(camera: Camera = None, backend: Backend = None, as_json: Json = False) -> None:
    """Check back ends, models, camera, clock, disk, trust store and audit log."""
    from appliance.unit.home import Home
    from export.qualify.checkup import checkup

    findings = list(checkup(Home(), backend, camera))
    results: list[str] = [finding.result for finding in findings]
    if as_json:
        for finding in findings:
            emit(asdict(finding))
    else:
        show_findings(findings)
        say(", ".join(f"{result}: {results.count(result)}" for result in _STYLES), "bold")
    raise typer.Exit(NOT_GOOD if "failed" in results else GOOD)


def health() -> None:
    """Exit with 0 if this state folder's daemon is ready for travellers."""
    from appliance.api.client import Client

    with Client() as lane:
        is_ready = lane.is_ready()
    print("ready" if is_ready else "not ready")
    raise typer.Exit(GOOD if is_ready else NOT_GOOD)
