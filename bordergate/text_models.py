"""`bordergate models export easyocr`, and `bordergate train field`."""

import re
from contextlib import closing
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from appliance.errors import BordergateError
from bordergate.options import Json
from bordergate.output import emit, progress_bar, say, table
from bordergate.recording import changes_the_unit
from bordergate.train import Seed, require_torch

export_app = typer.Typer(no_args_is_help=True, help="Turn another library's models into a pack.")
_TEST_SAMPLES = 1000


class Digits(StrEnum):
    LATIN = "latin"
    ARABIC = "arabic"
    PERSIAN = "persian"


@export_app.command()
@changes_the_unit
def easyocr(
    lang: Annotated[
        list[str], typer.Option(metavar="CODE,...", help="EasyOCR's codes, of one script: ar,fa.")
    ],
    folder: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="DIR", exists=True, file_okay=False, help="EasyOCR's .pth files."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Install EasyOCR's recogniser for a script, as ONNX."""
    from appliance.unit.home import Home

    home = Home()
    home.require_no_bundle()
    if not find_spec("easyocr"):
        raise BordergateError("This needs EasyOCR. Install bordergate with its `easyocr` extra.")
    from export import easyocr_readers

    codes = list(dict.fromkeys(re.findall(r"\w+", " ".join([*lang, "en"]).lower())))
    name, entry = easyocr_readers.install(easyocr_readers.load(codes, folder), codes, home.models)
    if as_json:
        emit({"reader": name, "scripts": entry.scripts, "characters": len(entry.alphabet)})
    else:
        say(f"{name}: installed in {home.models}. Restart any daemon to use it.", "green")


@changes_the_unit
def field(
    name: Annotated[str, typer.Argument(help="By which a template's mask asks for this reader.")],
    backgrounds: Annotated[
        Path, typer.Option(metavar="DIR", help="Scans of the paper, with nothing filled in.")
    ],
    digits: Annotated[Digits, typer.Option(case_sensitive=False)] = Digits.LATIN,
    pattern: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TEXT", help="9 is a digit and A a letter, as in AA-9999. Default: dates."
        ),
    ] = None,
    fonts: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Default: the system's fonts.")
    ] = None,
    test_font: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FAMILY", help="Measure on this, and never learn from it. Default: one in five."
        ),
    ] = None,
    base: Annotated[
        str, typer.Option(metavar="READER", help="default, or an exported one such as arabic.")
    ] = "default",
    samples: Annotated[int, typer.Option(min=100, max=200_000)] = 20_000,
    epochs: Annotated[int, typer.Option(min=1, max=100)] = 4,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Fine-tune a recogniser for one hard field, such as Arabic dates over a watermark."""
    require_torch()
    from appliance.document.text import readers
    from appliance.unit.home import Home
    from engines import backends
    from engines.pack import Model
    from export.fetch.install import staging_area, write_manifest, write_model
    from export.synth.fields import DIGITS, Values
    from export.train import field_sets
    from export.train.field import Press, exact_share, fine_tune
    from rules.tactical.pack import NAME
    from rules.typed import as_word

    if not NAME.fullmatch(name := as_word(name)) or name == readers.DEFAULT:
        raise typer.BadParameter("give a name of letters, digits and underscores")
    if not all(0 < len(each) <= 14 and each == each.strip() for each in pattern or ()):
        raise typer.BadParameter("a pattern has 1 to 14 characters")
    home = Home()
    home.require_no_bundle()
    engines, values = home.engines(), Values(DIGITS[digits], tuple(pattern or ()))
    if (role := readers.by_name(engines, as_word(base))) is None:
        raise BordergateError(
            f"{base}: no such reader. Run `bordergate models fetch`, or export one."
        )
    families = field_sets.font_families(fonts or (), values, test_font or ())
    seen, unseen = (
        Press(values, [*each.values()], papers)
        for each, papers in zip(families, field_sets.backgrounds(backgrounds), strict=True)
    )
    tests = list(unseen.samples(min(_TEST_SAMPLES, samples // 2), seed))
    with progress_bar() as progress:
        graph = fine_tune(engines[role], seen, samples, epochs, seed, progress)
    before, own = exact_share(engines[role], tests), readers.FIELD_PREFIX + name
    with staging_area(home.models) as staging:
        kept = engines.models[role].entry.model_dump(include={"licence", "input"})
        source = f"bordergate train field, from {role}"
        folder = staging / f"field-{name}"
        entry = write_model(folder, own, graph, source=source, alphabet=values.alphabet, **kept)
        write_manifest(folder, {own: entry})
        with closing(
            backends.load(Model(own, entry, folder), backends.REFERENCE, staging)
        ) as trained:
            after = exact_share(trained, tests)
        if after <= before:
            raise BordergateError(
                f"It reads {after:.1%} exactly, and {base} {before:.1%}, so nothing was installed. "
                "Give more fonts or --samples."
            )
    if as_json:
        emit(
            {
                "reader": name,
                "before": before,
                "after": after,
                "tests": len(tests),
                "test_fonts": [*families[1]],
            }
        )
        return
    say(f"Learnt from {len(families[0])} families of fonts. Measured on {', '.join(families[1])}.")
    table(
        ["Reader", f"Exact, of {len(tests)} unseen"],
        [[base, f"{before:.1%}"], [name, f"{after:.1%}"]],
    )
    say(f"Installed. Use it in a template as --field NAME:TYPE:{name}=…", "green")
