"""`bordergate support-bundle`."""

import io
import json
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bordergate.output import say, write_private


def support_bundle(
    path: Annotated[Path, typer.Argument(metavar="[FILE]", dir_okay=False)] = Path(
        "bordergate-support.zip"
    ),
) -> None:
    """Write a ZIP that describes the unit and its faults, with no personal data and no secret."""
    from appliance.unit import support
    from appliance.unit.home import Home
    from bordergate.recording import operator
    from export.qualify.checkup import checkup

    if path.exists() or not path.parent.is_dir():
        cause = "it exists, and is never overwritten" if path.exists() else "no such folder"
        raise typer.BadParameter(cause, param_hint="FILE")
    home = Home()
    parts = {
        "doctor": lambda: [asdict(support.plain(each)) for each in checkup(home, None, None)],
        "software": support.software,
        "settings": lambda: support.settings(home),
        "daemon": lambda: support.daemon(home),
        "audit": lambda: support.counts(home, operator()) if home.has_log else None,
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, gather in parts.items():
            text = json.dumps(support.attempted(gather), indent=1)
            archive.writestr(f"{name}.json", support.without_places(text, home))
    write_private(path, packed.getvalue())
    say(f"Wrote {path}. It is plain JSON, so you can read it before you send it.")
