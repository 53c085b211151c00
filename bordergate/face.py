"""`bordergate face …`."""

from pathlib import Path
from typing import Annotated

import typer

from bordergate.options import Backend, Depth, Json
from bordergate.output import Row, for_each, say

app = typer.Typer(no_args_is_help=True, help="Match faces, and score liveness.")

_LIVENESS_KEYS = ("score", "result", "code", "reason", "prompt", "signals")


def _show(row: Row) -> None:
    subject = row["path"] or f"{row['a']} and {row['b']}"
    score = "" if row["score"] is None else f" Score {row['score']:.3f}"
    score += score and ("." if row["threshold"] is None else f", threshold {row['threshold']:.4g}.")
    say(f"{subject}: {row['reason']}{score}", "green" if row["code"] == "ok" else "red")


@app.command()
def match(a: Path, b: Path, backend: Backend = None, as_json: Json = False) -> None:
    """Compare the main face of two pictures. If one is a document's portrait, give it first."""
    from appliance.face import matching
    from appliance.face.calibration import Calibrations
    from appliance.face.detection import subject
    from appliance.images.decode import decode
    from appliance.images.file import ImageFile
    from appliance.unit.home import Home
    from rules.face_checks import check_face_match
    from rules.facts import Gap, Match

    engines = Home().engines(backend).warm(*matching.ROLES)
    detector, calibration = engines["face_detector"], Calibrations.in_force(engines).face
    threshold = calibration.threshold if calibration else None

    def compare(_: None) -> tuple[Row, bool]:
        first, second = (subject(detector, decode(ImageFile.read(path))) for path in (a, b))
        check = check_face_match(Gap.NO_FACE)
        if first and second:
            vectors = matching.embed_printed(engines, [first, second])
            score = float(matching.similarities(calibration, *vectors))
            check = check_face_match(Match(score, threshold))
        is_match = check.result == "passed"
        return {
            "a": str(a),
            "b": str(b),
            "score": check.score,
            "threshold": threshold,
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
    depth: Depth = None,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Score each presentation from 0, live, to 1, an attack."""
    from appliance.face.calibration import Calibrations
    from appliance.face.liveness.evidence import ROLES
    from appliance.face.liveness.fusion import score_liveness
    from appliance.face.presentation import capture
    from appliance.images.footage import footage_from
    from appliance.unit.home import Home
    from rules.face_checks import check_liveness

    if depth and len(presentations) > 1:
        raise typer.BadParameter("a depth frame is of one presentation", param_hint="--depth")
    engines = Home().engines(backend)
    calibration = Calibrations.in_force(engines).liveness
    engines.warm(*ROLES, *(calibration.roles if calibration else ()))

    def score(path: Path) -> tuple[Row, bool]:
        footage = footage_from([path], depth)
        faces = capture(engines, footage.frames())
        check = check_liveness(score_liveness(engines, calibration, faces, footage.depth))
        row = {key: getattr(check, key) for key in _LIVENESS_KEYS}
        return row | {"threshold": calibration and calibration.threshold}, check.result == "passed"

    for_each(presentations, score, _show, as_json)
