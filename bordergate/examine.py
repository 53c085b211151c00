"""`bordergate examine`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from bordergate.options import (
    Backend,
    ChipFolder,
    CloneCheck,
    Files,
    Infrared,
    Json,
    ProfileName,
    TemplateName,
    Today,
    Ultraviolet,
)
from bordergate.output import Row, for_each, write_private


def examine(
    files: Files,
    together: Annotated[
        bool, typer.Option("--together", help="The files are pages or sides of one document.")
    ] = False,
    template: TemplateName = None,
    chip: ChipFolder = None,
    clone_check: CloneCheck = None,
    infrared: Infrared = None,
    ultraviolet: Ultraviolet = None,
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", dir_okay=False, help="Also write the fields and rows here."),
    ] = None,
    profile: ProfileName = None,
    today: Today = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Read each document's print, and run every check that needs no face."""
    from appliance.chip.files import ChipFiles
    from appliance.document.scan import Scan
    from appliance.document.templates.template import read_templates
    from appliance.lane.inspection import ROLES, Inspection
    from appliance.report import Report
    from appliance.rulebook.book import Rulebook
    from appliance.unit.home import Home
    from bordergate import reports

    if (chip or infrared or ultraviolet) and len(files) > 1 and not together:
        raise typer.BadParameter("a chip or another light belongs to one document: give --together")
    if clone_check and not chip:
        raise typer.BadParameter("--clone-check is a verdict on a chip: give --chip DIR too")
    if csv and (not csv.parent.is_dir() or csv.suffix.lower() != ".csv"):
        raise typer.BadParameter("give --csv a .csv file in a folder that exists")
    home = Home()
    home.check_bundle()
    levels = home.profile(home.settings(profile=profile).profile)
    rulebook, templates = Rulebook(home.rules), read_templates(home.rules, template)
    engines = home.engines(backend)
    engines.warm(*(role for role in ROLES if role in engines.models))
    examined: list[tuple[Path, Report]] = []

    def work(path: Path) -> tuple[Row, bool]:
        read = ChipFiles.read(chip, clone_check) if chip else None
        scan = Scan.read(files if together else [path], infrared, ultraviolet, read)
        day = today or date.today()
        report = Inspection(engines, scan, day, home.trust, rulebook, templates).report(levels)
        examined.extend([(path, report)] if csv else ())
        return reports.as_row(report), report.is_sound

    try:
        for_each(files[:1] if together else files, work, reports.show, as_json)
    finally:
        if csv and examined:
            write_private(csv, reports.as_csv(examined).encode("utf-8-sig"))
