"""`bordergate anonymise`."""

from pathlib import Path
from typing import Annotated

import typer

from bordergate.options import Backend, Files, Json, TemplateName
from bordergate.output import Row, for_each, say


def anonymise(
    files: Files,
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where the copies go.")],
    template: TemplateName = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Write copies with faces, codes, signatures and values blacked out, and no metadata."""
    from datetime import date
    from itertools import count

    from appliance.document.anonymise import anonymised
    from appliance.document.faces import faint_faces
    from appliance.document.scan import Scan
    from appliance.document.templates.extraction import best_fit
    from appliance.document.templates.template import read_templates
    from appliance.images.encode import png
    from appliance.lane.inspection import ROLES, Inspection
    from appliance.unit.home import Home

    home = Home()
    templates, engines = read_templates(home.rules, template), home.engines(backend).warm(*ROLES)
    out.mkdir(parents=True, exist_ok=True)
    # A file's own name is often its holder's. None that is there is written over.
    names = (path for n in count(1) if not (path := out / f"page-{n:03}.png").exists())

    def work(path: Path) -> tuple[Row, bool]:
        seen = Inspection(engines, Scan.read([path]), date.today())
        portrait, found = seen.portrait, best_fit(templates, seen.transcripts)
        known, written = [portrait.face, *portrait.ghosts] if portrait else [], []
        for page, transcript, codes in zip(seen.pages, seen.transcripts, seen.codes, strict=True):
            faces = [*faint_faces(engines["face_detector"], page.frame, transcript.sheet.corners)]
            faces += [face for face in known if face.frame is page.frame]
            fit = found.fits.get(transcript.number) if found else None
            written.append(next(names))
            written[-1].write_bytes(png(anonymised(page, transcript, fit, faces, codes)))
        return {"written": list(map(str, written)), "template": found and found.name}, True

    def show(row: Row) -> None:
        say(f"{row['path']}: wrote {', '.join(row['written'])}. Look before you share.", "green")

    for_each(files, work, show, as_json)
