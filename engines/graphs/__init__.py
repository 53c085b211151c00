"""A pack's model as a static-shape ONNX graph that carries its own precision."""

from pathlib import Path

from engines.errors import EngineError
from engines.pack import Model, sha256

# Raise it when an export changes, so that plans and trials of the old graphs go stale.
_REVISION = 1
# How many views of one traveller a model gets at once: five frames, one of them mirrored,
# a portrait and its ghost, an MRZ's lines.
_BATCHES = {
    "face_detector": 5,
    "face_embedder": 6,
    "descreener": 2,
    "liveness_scene": 5,
    "liveness_near": 5,
    "liveness_wide": 5,
    "mrz_reader": 3,
}


def gpu_batch(model: Model) -> int:
    return _BATCHES.get(model.role, 1) if model.entry.is_batchable else 1


def ranges_path(model: Model, cache_dir: Path) -> Path:
    return cache_dir / f"{model.role}-{model.entry.sha256[:16]}.ranges"


def fingerprint(model: Model, precision: str, cache_dir: Path) -> str:
    """Changes whenever the exported graph would."""
    ranges = ranges_path(model, cache_dir)
    calibration = sha256(ranges) if precision == "int8" and ranges.exists() else ""
    entry = model.entry
    return f"{entry.sha256} {entry.input.shape} {gpu_batch(model)} {_REVISION} {calibration}"


def export(model: Model, precision: str, cache_dir: Path, batch: int = 1) -> bytes:
    """Input and outputs are FP32 at any precision."""
    # Imported here because most starts load a pack's file, or a plan, and need no onnx.
    from engines.graphs import half, int8, static

    path = model.checked_path()
    try:
        graph = static.fix(path, (batch, *model.entry.input.shape[1:]))
        if precision == "fp16":
            half.convert(graph)
        elif precision == "int8":
            int8.convert(graph, int8.read_ranges(ranges_path(model, cache_dir)))
        return static.serialised(graph)
    # ONNX Runtime's and onnx's errors share no narrower base.
    except Exception as error:
        raise EngineError(f"{model.role}: it cannot be exported in {precision}. {error}") from error


def for_cpu(model: Model, precision: str, cache_dir: Path) -> Path | bytes:
    """The pack's own file, unless the precision must be written into the graph."""
    return export(model, precision, cache_dir) if precision == "int8" else model.checked_path()
