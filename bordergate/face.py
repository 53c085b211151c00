"""`bordergate face …`."""

from pathlib import Path
from typing import Annotated

import typer

from bordergate.options import Backend, Json
from bordergate.output import Row, for_each, say

app = typer.Typer(no_args_is_help=True, help="Match faces, and score liveness.")


def _show(row: Row) -> None:
    subject = row["path"] or f"{row['a']} and {row['b']}"
    score = (
        "" if row["score"] is None else f" Score {row['score']:.3f}, threshold {row['threshold']}."
    )
    say(f"{subject}: {row['reason']}{score}", "green" if row["code"] == "ok" else "red")


@app.command()
def match(a: Path, b: Path, backend: Backend = None, as_json: Json = False) -> None:
    """Compare the main face of two pictures."""
    from appliance.face import matching
    from appliance.face.presentation import Presentation
    from appliance.images.decode import decode
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home
    from rules.face_checks import check_face_match
    from rules.facts import Gap

    engines = Home().engines(backend).warm(*matching.ROLES)
    detector, embedder = (engines[role] for role in matching.ROLES)

    def compare(_: None) -> tuple[Row, bool]:
        first, second = (matching.subject(detector, decode(ImageFile.read(p))) for p in (a, b))
        check = check_face_match(
            matching.match(embedder, first, Presentation([second], []))
            if first and second
            else Gap.NO_FACE
        )
        is_match = check.result == "passed"
        return {
            "a": str(a),
            "b": str(b),
            "score": check.score,
            "threshold": embedder.calibration["threshold"],
            "match": is_match,
            "code": check.code,
            "reason": check.reason
            if first and second
            else f"No face was found in {b if first else a}.",
        }, is_match

    for_each([None], compare, _show, as_json)


@app.command()
def liveness(
    presentations: Annotated[
        list[Path], typer.Argument(metavar="FILE|DIR|VIDEO...", readable=False)
    ],
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Score each presentation from 0, live, to 1, an attack."""
    from appliance.face.liveness import ROLES, liveness_threshold, score_liveness
    from appliance.face.presentation import capture
    from appliance.images.footage import footage_from
    from appliance.unit.home import Home
    from rules.face_checks import check_liveness

    engines = Home().engines(backend).warm("face_detector", "mrz_locator", "mrz_reader", *ROLES)

    def score(path: Path) -> tuple[Row, bool]:
        faces = capture(engines["face_detector"], footage_from([path]).frames())
        check = check_liveness(score_liveness(engines, faces))
        row = {key: getattr(check, key) for key in ("score", "result", "code", "reason", "prompt")}
        return row | {"threshold": liveness_threshold(engines)}, check.result == "passed"

    for_each(presentations, score, _show, as_json)
