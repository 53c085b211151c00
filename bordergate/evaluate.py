"""`bordergate eval …`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bordergate.options import Backend, Json
from bordergate.output import Row, for_each, table, track

app = typer.Typer(no_args_is_help=True, help="Measure error rates on labelled data.")


def _show(row: Row) -> None:
    figures = {name: value for name, value in row.items() if name not in ("path", "ms")}
    table(
        ["Measure", "Value"],
        ([k, "" if v is None else f"{round(v, 4)}"] for k, v in figures.items()),
    )


@app.command()
def pairs(
    csv: Annotated[Path, typer.Argument(help="With the columns path_a, path_b and same.")],
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Face matching: the best accuracy, the EER, and FMR and FNMR at the unit's threshold."""
    import numpy as np

    from appliance.face.matching import ROLES
    from appliance.unit.home import Home
    from export.evaluate.pairs import error_rates, read_pairs, score_pairs

    engines = Home().engines(backend).warm(*ROLES)

    def measure(path: Path) -> tuple[Row, bool]:
        listed = read_pairs(path)
        scores = score_pairs(engines, listed, lambda paths: track(paths, "Embedding"))
        threshold = engines["face_embedder"].calibration["threshold"]
        return asdict(error_rates(scores, np.array([p.same for p in listed]), threshold)), True

    for_each([csv], measure, _show, as_json)
