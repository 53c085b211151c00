"""Options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer


def _iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} is not a date written as YYYY-MM-DD") from error


Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines, for programs.")]
Backend = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="onnxruntime, openvino, tensorrt or onnxruntime-gpu. Default: the fastest.",
    ),
]
ProfileName = Annotated[
    str | None,
    typer.Option(
        "--profile", metavar="NAME", help="gate (the default), checkin, demo or your own."
    ),
]
Today = Annotated[
    date | None,
    typer.Option(parser=_iso_date, metavar="YYYY-MM-DD", help="Judge dates as on this day."),
]
# Typer would refuse the whole run for one unreadable file; each should get its own error.
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)]
