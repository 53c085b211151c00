"""`bordergate train …`."""

from importlib.util import find_spec
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError
from bordergate.output import say

if TYPE_CHECKING:
    from export.train.recipes import Recipe

app = typer.Typer(
    no_args_is_help=True, help="Train the project's own networks, an adapter, or a field's reader."
)

_REPORT_EVERY = 500
Out = Annotated[Path, typer.Option(metavar="DIR", help="The pack to write the network into.")]
Steps = Annotated[
    int | None, typer.Option(min=20, help="Default: as many as the shipped network had.")
]
Seed = Annotated[int, typer.Option(min=0)]
Workers = Annotated[
    int, typer.Option(min=1, max=64, help="Processes that draw samples. A GPU needs several.")
]


def require_torch() -> None:
    if not find_spec("torch"):
        raise BordergateError("Training needs torch. Install bordergate with its `train` extra.")


def _train(
    name: str, recipes: dict[str, "Recipe"], out: Path, steps: int | None, seed: int, workers: int
) -> None:
    from engines.pack import OWN_PACK, read_pack
    from export.train.loop import fit, to_onnx
    from export.train.publish import publish

    role = name.replace("-", "_")
    recipe, shape = recipes[role], read_pack(OWN_PACK)[role].entry.input.shape
    total = steps or recipe.steps
    out.mkdir(parents=True, exist_ok=True)
    losses: list[float] = []

    def report(loss: float) -> None:
        losses.append(loss)
        if len(losses) % _REPORT_EVERY == 0 or len(losses) == total:
            say(f"step {len(losses)} of {total}: loss {fmean(losses[-_REPORT_EVERY:]):.4f}")

    graph = to_onnx(fit(recipe, total, seed, workers, report), shape, recipe.outputs)
    command = f"bordergate train {name} --steps {total} --seed {seed} --workers {workers}"
    say(f"Wrote {publish(out, role, graph, command)}", "green")


@app.command("mrz-reader")
@app.command("mrz-locator")
@app.command("outline-edges")
@app.command("outline")
def for_documents(
    context: typer.Context, out: Out, steps: Steps = None, seed: Seed = 0, workers: Workers = 1
) -> None:
    """From nothing, on synthetic documents."""
    require_torch()
    from export.train.recipes import RECIPES

    _train(str(context.info_name), RECIPES, out, steps, seed, workers)


@app.command("descreener")
@app.command("eyes")
@app.command("liveness-scene")
def for_faces(
    context: typer.Context,
    faces: Annotated[
        Path, typer.Option(metavar="DIR", help="Frontal portraits on a plain, light backdrop.")
    ],
    out: Out,
    steps: Steps = None,
    seed: Seed = 0,
    workers: Workers = 1,
) -> None:
    """From nothing, on samples that are drawn from studio portraits."""
    require_torch()
    from appliance.unit.home import Home
    from export.synth.sitters import read_sitters
    from export.train.recipes import face_recipes

    # The reference back end, so that a seed gives the same samples on any processor.
    sitters = read_sitters(Home().engines("onnxruntime")["face_detector"], faces)
    _train(str(context.info_name), face_recipes(sitters), out, steps, seed, workers)
