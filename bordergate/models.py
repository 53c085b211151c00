"""`bordergate models …`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Json
from bordergate.output import BAD_INPUT, complain, console, emit, say
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.unit.home import Home

app = typer.Typer(no_args_is_help=True, help="Install the face and text models.")


def install_packs(home: "Home", folder: Path | None) -> dict[str, str | None]:
    """For each pack, None if it is now installed, or else why it could not be had."""
    from rich.progress import DownloadColumn, Progress, TaskID

    from export.fetch.catalogue import read_catalogue
    from export.fetch.install import install, is_installed
    from export.fetch.sources import Makers, folder_source

    errors, catalogue = console(stderr=True), read_catalogue()
    if home.has_bundle:
        cause = "The active bundle lacks it. Fetch it where the bundle is made"
        return {
            name: None if is_installed(home.models / name, origins) else cause
            for name, origins in catalogue.items()
        }
    columns = (*Progress.get_default_columns(), DownloadColumn())
    tasks: dict[str, TaskID] = {}
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bars:

        def advance(name: str, done: int, total: int | None) -> None:
            if name not in tasks:
                say(f"Downloading {name}", stderr=True)
                tasks[name] = bars.add_task(name)
            bars.update(tasks[name], completed=done, total=total)

        source = folder_source(folder) if folder else Makers(advance)
        return dict.fromkeys(catalogue) | install(catalogue, source, home.models)


@app.command()
@changes_the_unit
def fetch(
    folder: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take the makers' files from this folder."),
    ] = None,
    examiner: Annotated[
        bool, typer.Option("--examiner", help="Fetch SAM and CLIPSeg instead, for `dewarp`.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Get the face, liveness and text packs from their makers, check them, and convert them."""
    from appliance.unit.home import Home
    from export.segment.fetch import fetch as fetch_examiner

    if examiner and folder:
        raise typer.BadParameter("copy SAM and CLIPSeg into place, as docs/documents.md says")
    home = Home()
    outcomes = fetch_examiner(home.examiner) if examiner else install_packs(home, folder)
    for pack, error in outcomes.items():
        if as_json:
            emit({"pack": pack, "installed": error is None, "error": error})
        elif error is None:
            say(
                f"{pack}: installed in {(home.examiner if examiner else home.models) / pack}",
                "green",
            )
        else:
            complain(f"{pack}: not installed. {error}.")
    if examiner and any(outcomes.values()):
        if outcomes["sam"] is None:
            complain("The SAM route works without CLIPSeg, on points from the outline network.")
        raise typer.Exit(BAD_INPUT)
    if any(outcomes.values()):
        if not home.has_bundle:
            complain(
                "Put the files named in docs/models.md in a folder, and give it as --from DIR."
            )
        raise typer.Exit(BAD_INPUT)


@app.command("import")
@changes_the_unit
def import_pack(
    pack: Annotated[
        Path, typer.Argument(metavar="DIR|ZIP", help="An insightface pack, such as buffalo_l.")
    ],
    as_json: Json = False,
) -> None:
    """Take an insightface pack's SCRFD and ArcFace in place of the default face models."""
    from appliance.face.calibration import Calibrations
    from appliance.unit.home import Home
    from export.fetch import imported

    home = Home()
    home.require_no_bundle()
    entries, licence = imported.install(pack, home.models)
    is_calibrated = Calibrations.in_force(home.engines("onnxruntime")).face is not None
    files = {role: entry.source for role, entry in entries.items()}
    if as_json:
        emit(
            {
                "pack": imported.PACK,
                "models": files,
                "licence": licence,
                "calibrated": is_calibrated,
            }
        )
        return
    say(f"Licence\n\n{licence}\n")
    for role, source in files.items():
        say(f"{role}: {source}, installed in {home.models / imported.PACK}", "green")
    if not is_calibrated:
        say("It admits nobody until `bordergate calibrate face` has set its threshold.", "yellow")


@app.command()
@changes_the_unit
def remove() -> None:
    """Remove the imported pack, and return to the default face models."""
    from appliance.face.calibration import face_history, liveness_history
    from appliance.unit.home import Home
    from export.fetch import imported

    home = Home()
    home.require_no_bundle()
    imported.remove(home.models)
    say("Removed the imported pack.", "green")
    engines = home.engines("onnxruntime")
    for history in (face_history(engines), liveness_history(engines)):
        values, number = history.in_force()
        if number and values is None:
            mend = f"`bordergate calibrate revert {history.kind} 0`, or to a version of your own"
            say(f"Nobody is admitted until you run {mend}.", "yellow")
