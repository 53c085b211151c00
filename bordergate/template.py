"""`bordergate template …`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError, InputError
from bordergate.options import Backend, Json, Locale
from bordergate.output import emit, say, table
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.document.templates.template import Mask

app = typer.Typer(
    no_args_is_help=True, help="Teach the unit where a type of document has its values."
)
_MASK = "NAME[:TYPE[:READER]]=X0,Y0,X1,Y1"


def _mask(text: str) -> "Mask":
    from pydantic import ValidationError

    from appliance.document.templates.template import Mask, faults
    from rules.typed import as_word

    head, _, box = text.partition("=")
    corners, parts = re.findall(r"[^\s,;()\[\]]+", box), [as_word(p) for p in head.split(":")]
    if len(corners) != 4 or len(parts) > 3:
        raise typer.BadParameter(f"write {text!r} as {_MASK}")
    try:
        return Mask.model_validate(
            dict(zip(("name", "type", "reader"), parts, strict=False), box=corners)
        )
    except ValidationError as error:
        raise typer.BadParameter(f"{text!r}: {faults(error)}") from error


@app.command()
@changes_the_unit
def create(
    name: Annotated[
        str, typer.Argument(help="Of the type of document, such as birth_certificate.")
    ],
    example: Annotated[Path, typer.Argument(metavar="FILE", readable=False)],
    field: Annotated[
        list[str] | None,
        typer.Option(
            metavar=_MASK, help="Where a value lies. TYPE is text, date, amount or signature."
        ),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar=_MASK, help="A table's column, from under its header."),
    ] = None,
    keyword: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Default: the boxes' labels, and the title."),
    ] = None,
    locale: Locale = "",
    newest_first: Annotated[
        bool, typer.Option("--newest-first", help="The table runs back in time.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="In place of one of this name.")
    ] = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Make a template from one example. Boxes are in its pixels."""
    from datetime import date

    from pydantic import ValidationError

    from appliance.document.page import open_pages
    from appliance.document.templates import creation
    from appliance.document.templates.extraction import extract
    from appliance.document.templates.template import faults, template_path, write_template
    from appliance.document.text import readers
    from appliance.document.text.transcript import transcribe
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home
    from bordergate.reports import readings_of, show_readings
    from rules.tactical.pack import NAME
    from rules.typed import as_word

    fields, columns = ([_mask(text) for text in texts or ()] for texts in (field, column))
    if not NAME.fullmatch(name := as_word(name)) or not (fields or columns):
        raise typer.BadParameter(
            "give a name of letters, digits and _, and a --field or a --column"
        )
    home = Home()
    home.require_no_bundle()
    if (path := template_path(home.rules, name)).exists() and not replace:
        raise BordergateError(f"{path}: this template exists. Give --replace, or another name.")
    engines = home.engines(backend)
    for mask in (*fields, *columns):
        if mask.reader and not readers.by_name(engines, mask.reader):
            raise BordergateError(f"{mask.reader}: no such reader. See docs/text.md.")
    page = transcribe(engines, open_pages(engines, [ImageFile.read(example)])[0], 0)
    try:
        template = creation.create(page, fields, columns, keyword or (), locale)
    except (InputError, ValidationError) as error:
        cause = (
            f"{faults(error)}. Name some with --keyword."
            if isinstance(error, ValidationError)
            else str(error)
        )
        script = " Its script is not_supported: see `bordergate models export easyocr`."
        raise InputError(cause + script * page.has_unknown_script, example) from error
    template = template.model_copy(update={"newest_first": newest_first})
    if not (found := extract(engines, {name: template}, [page], date.today())):
        raise InputError(
            "its keywords do not tell where it lies. Name others with --keyword.", example
        )
    write_template(path, template)
    keywords, readings = (
        [each.text for each in template.keywords],
        readings_of(found.fields, found.rows),
    )
    if as_json:
        emit({"template": name, "path": str(path), "keywords": keywords, "readings": readings})
        return
    say(f"Wrote {path}\nKeywords: {' | '.join(keywords)}", "green")
    say("If one of them is the example's own, such as a name, choose others with --keyword.")
    show_readings(readings)


@app.command("list")
def list_templates(as_json: Json = False) -> None:
    """Show the templates in force."""
    from appliance.document.templates.template import read_templates
    from appliance.unit.home import Home

    rows = [
        {
            "template": name,
            "locale": each.locale,
            "fields": [m.name for m in each.fields],
            "columns": [m.name for m in each.columns],
        }
        for name, each in read_templates(Home().rules).items()
    ]
    if as_json:
        for row in rows:
            emit(row)
    else:
        cells = ([v if isinstance(v, str) else ", ".join(v) for v in row.values()] for row in rows)
        table(["Template", "Locale", "Fields", "Columns"], cells)
