"""`bordergate lists …`."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import BordergateError
from bordergate.options import Json, Locale
from bordergate.output import emit, say
from bordergate.recording import changes_the_unit

app = typer.Typer(no_args_is_help=True, help="Load the list of lost documents, and the watch list.")


class Kind(StrEnum):
    LOST = "lost"
    WATCH = "watch"


Which = Annotated[Kind, typer.Argument(case_sensitive=False)]


@app.command("import")
@changes_the_unit
def import_list(
    kind: Which, files: Annotated[list[Path], typer.Argument(metavar="CSV...")], locale: Locale = ""
) -> None:
    """Replace a list with the entries of these files."""
    from appliance.rulebook.entries import read_entries
    from appliance.rulebook.lists import list_path, write_list
    from appliance.unit.home import Home
    from appliance.values.spelling import convention

    home = Home()
    home.require_no_bundle()
    entries = (
        e for path in files for e in read_entries(path, kind, convention(locale), date.today())
    )
    count = write_list(list_path(home.rules, kind), entries)
    say(f"{kind}: {count} entries. Every profile now requires `rules.lists`.", "green")


@app.command()
def show(as_json: Json = False) -> None:
    """Count each list's entries."""
    from appliance.rulebook.lists import sizes
    from appliance.unit.home import Home

    loaded = sizes(Home().rules)
    for kind in Kind:
        if as_json:
            emit({"list": kind, "entries": loaded.get(kind)})
        else:
            say(f"{kind}: {loaded[kind]} entries" if kind in loaded else f"{kind}: not loaded")


@app.command()
@changes_the_unit
def remove(kind: Which) -> None:
    """Delete a list."""
    from appliance.rulebook.lists import list_path
    from appliance.unit.home import Home

    home = Home()
    home.require_no_bundle()
    if not (path := list_path(home.rules, kind)).exists():
        raise BordergateError(f"{kind}: this list is not loaded.")
    path.unlink()
    say(f"Removed {path}", "green")
