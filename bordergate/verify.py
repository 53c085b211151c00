"""`bordergate verify`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from appliance.errors import InputError
from bordergate.options import (
    Backend,
    ChipFolder,
    CloneCheck,
    Depth,
    Infrared,
    Json,
    ProfileName,
    Today,
    Ultraviolet,
    page_option,
)
from bordergate.output import BAD_INPUT, GOOD, NOT_GOOD, emit, report_unreadable

DOCUMENT = typer.Option(
    metavar="FILE...", readable=False, help="The photo page, frames of it, or a card's two sides."
)
LIVE = typer.Option(metavar="FILE...|DIR|VIDEO", readable=False, help="The camera's frames.")


class SeveralFilesEach:
    """Lets `--document` and `--live` each take several files, as a shell's wildcard gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled_out: list[str] = []
        option = ""
        for arg in args:
            if arg.startswith("-"):
                option = arg.partition("=")[0]
            elif option in ("--document", "--live") and spelled_out[-1] != option:
                spelled_out.append(option)
            spelled_out.append(arg)
        rest: list[str] = super().parse_args(ctx, spelled_out)  # type: ignore[misc]
        return rest


class SeveralFiles(SeveralFilesEach, TyperCommand):
    pass


def verify(
    document: Annotated[list[Path], DOCUMENT],
    live: Annotated[list[Path], LIVE],
    infrared: Infrared = None,
    ultraviolet: Ultraviolet = None,
    chip: ChipFolder = None,
    clone_check: CloneCheck = None,
    boarding_pass: Annotated[
        Path | None,
        typer.Option(metavar="FILE", readable=False, help="A picture of it, or a scanner's text."),
    ] = None,
    depth: Depth = None,
    profile: ProfileName = None,
    today: Today = None,
    backend: Backend = None,
    report: Annotated[Path | None, page_option("Also write a page with the images.")] = None,
    as_json: Json = False,
) -> None:
    """Verify one traveller, and record the decision."""
    from appliance.audit.log import AuditLog
    from appliance.chip.files import ChipFiles
    from appliance.document.scan import Scan
    from appliance.images.footage import footage_from
    from appliance.lane.offline import OfflineLane
    from appliance.unit.home import Home
    from bordergate import answers

    if clone_check and not chip:
        raise typer.BadParameter("--clone-check is a verdict on a chip: give --chip DIR too")
    home = Home()
    settings = home.settings(profile=profile, backend=backend)
    try:
        files = ChipFiles.read(chip, clone_check) if chip else None
        scan = Scan.read(document, infrared, ultraviolet, files, boarding_pass)
        footage = footage_from(live, depth)
        with AuditLog(home.audit_db) as log:
            lane = OfflineLane(home, settings, log)
            answer, examination = lane.verify(scan, footage, today)
    except InputError as error:
        report_unreadable(error, as_json)
        raise typer.Exit(BAD_INPUT) from error
    if as_json:
        emit(answers.as_row(answer))
    else:
        answers.show(answer)
    if report:
        from bordergate.report import write_report

        write_report(report, answer, examination)
    raise typer.Exit(GOOD if answer.decision == "admit" else NOT_GOOD)
