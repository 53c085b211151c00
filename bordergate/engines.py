"""`bordergate engines …`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.options import Backend, Json
from bordergate.output import (
    BAD_INPUT,
    Cell,
    Row,
    complain,
    console,
    emit,
    progress_bar,
    say,
    table,
)

if TYPE_CHECKING:
    from engines.trials import Trial

app = typer.Typer(no_args_is_help=True, help="Build, list and export what runs each model.")
Calibration = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Try INT8 too, from these pages and camera frames."),
]


def _log_step(step: str, done: int, total: int) -> None:
    say(f"[{done + 1}/{total}] {step}", stderr=True)


def _trial_row(trial: "Trial") -> Row:
    row = asdict(trial)
    return {**row.pop("variant"), **row}


def _trial_cells(role: str, trial: "Trial", is_winner: bool) -> list[Cell]:
    outcome = ("in use", "green") if is_winner else (trial.fault or "agrees", "dim")
    figures = ((trial.drift, ".2%"), (trial.cosine_drift, ".4f"), (trial.ms, ".2f"))
    texts = ("" if value is None else format(value, form) for value, form in figures)
    return [role, trial.variant.backend, trial.variant.precision, *texts, outcome]


@app.command()
def build(
    calibration: Calibration = None,
    if_stale: Annotated[
        bool, typer.Option("--if-stale", help="Do nothing if the last build still holds.")
    ] = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Build for this unit, hold each variant against the reference, and keep the fastest."""
    from appliance.unit.home import Home
    from engines import backends, selection
    from engines.errors import EngineError
    from export.qualify import build as building
    from export.qualify.cases import site_pictures

    store = Home().engines(backend)
    if if_stale and all(selection.is_built(m, store.cache_dir) for m in store.models.values()):
        return
    pictures = site_pictures(calibration) if calibration else None
    for found in backends.survey().values():
        is_out = isinstance(found, EngineError)
        say(f"Left out. {found}" if is_out else str(found), "yellow" * is_out or None, stderr=True)
    with progress_bar() as bar:
        progress = bar if console(stderr=True).is_terminal else _log_step
        results = building.build(store, pictures, progress)
    rows = []
    for role, trials in results.items():
        best = selection.winner(role, trials, store.wanted_backend)
        rows += [_trial_cells(role, trial, trial is best) for trial in trials]
        if as_json:
            emit({"model": role, **_trial_row(best), "trials": [*map(_trial_row, trials)]})
    if not as_json:
        table(["Model", "Back end", "Precision", "Drift", "Cosine drift", "ms", "Outcome"], rows)
        say("Recorded. A running daemon takes this up when it is restarted.")


@app.command("list")
def list_engines(backend: Backend = None, as_json: Json = False) -> None:
    """Load each installed model as a verification would, and show what runs it."""
    from appliance.unit.home import Home
    from engines import backends, selection

    with closing(Home().engines(backend)) as store:
        rows: list[Row] = [
            {"model": role, **asdict(variant := store[role].variant)}
            | {"device": backends.backend(variant.backend).identity()}
            | {"built": selection.is_built(model, store.cache_dir)}
            | model.entry.model_dump(include={"sha256", "licence", "source"})
            for role, model in store.models.items()
        ]
    if as_json:
        for row in rows:
            emit(row)
        return
    keys = ("model", "backend", "precision", "device", "licence")
    table([key.title() for key in keys], ([row[key] for key in keys] for row in rows))
    if not all(row["built"] for row in rows):
        say("`bordergate engines build` has not checked these on this unit.", "yellow")


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="DIR", file_okay=False, help="Where to write.")],
    calibration: Calibration = None,
    as_json: Json = False,
) -> None:
    """Write each model as the static-shape ONNX graphs that TensorRT is given."""
    from appliance.unit.home import Home
    from export.qualify.cases import site_pictures
    from export.qualify.graphs import export_graphs

    pictures = site_pictures(calibration) if calibration else None
    is_whole = True
    for graph in export_graphs(Home().engines("onnxruntime"), pictures, out):
        is_whole &= graph.path is not None or graph.precision == "int8"
        if as_json:
            emit(asdict(graph))
        elif graph.path:
            say(f"{graph.path}: takes {'×'.join(map(str, graph.shape))}", "green")
        else:
            complain(f"{graph.model}: no {graph.precision} graph: {graph.fault}")
    if not is_whole:
        raise typer.Exit(BAD_INPUT)
