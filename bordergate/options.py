"""Options that several commands share."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from rules.checks import Result


def _iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} is not a date written as YYYY-MM-DD") from error


def number(text: str) -> float:
    try:
        return float(str(text).replace(",", "."))
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} is not a number") from error


def _rate(text: str) -> float:
    rate = number(str(text).removesuffix("%")) / (100 if "%" in str(text) else 1)
    if not 1e-6 * 0.999 <= rate <= 0.5:
        raise typer.BadParameter(f"{text!r} is not a rate from 1e-6 to 0.5, such as 0.001 or 0.1%")
    return float(f"{rate:.12g}")


def rate_option(text: str) -> Any:
    return typer.Option(parser=_rate, metavar="RATE", help=f"{text} Such as 0.001, or 0.1%.")


def _page(path: Path | None) -> Path | None:
    if path and (not path.parent.is_dir() or path.suffix.lower() not in (".html", ".htm")):
        raise typer.BadParameter("name an .html file in a folder that exists")
    return path


def page_option(text: str) -> Any:
    return typer.Option("--report", metavar="FILE", dir_okay=False, callback=_page, help=text)


def _locale(name: str) -> str:
    from appliance.values.spelling import convention

    try:
        convention(name)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error
    return name


Locale = Annotated[
    str,
    typer.Option(metavar="NAME", callback=_locale, help="Of dates and amounts, such as de_DE."),
]
TemplateName = Annotated[
    str | None, typer.Option(metavar="NAME", help="The one to try. Default: the best fit.")
]
NoCache = Annotated[bool, typer.Option("--no-cache", help="Measure every file, and keep nothing.")]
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
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help="For the pages. 0 takes any free one."),
]
Today = Annotated[
    date | None,
    typer.Option(parser=_iso_date, metavar="YYYY-MM-DD", help="Judge dates as on this day."),
]
Depth = Annotated[
    Path | None,
    typer.Option(metavar="FILE", readable=False, help="A depth frame: 16-bit, in millimetres."),
]
Infrared = Annotated[
    Path | None, typer.Option(metavar="FILE", readable=False, help="The page in infrared.")
]
Ultraviolet = Annotated[
    Path | None, typer.Option(metavar="FILE", readable=False, help="The page in ultraviolet.")
]
ChipFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", readable=False, help="The chip's files.")
]
CloneCheck = Annotated[
    Result | None,
    typer.Option(
        case_sensitive=False,
        metavar="RESULT",
        help="The reader's test for a copied chip: passed (an original) or failed (a copy).",
    ),
]
MrzText = Annotated[
    str | None, typer.Option("--mrz", metavar="'LINE1|LINE2'", help="The printed MRZ, to compare.")
]
# Typer would refuse the whole run for one unreadable file; each should get its own error.
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)]
