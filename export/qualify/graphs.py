"""Writes the graphs that TensorRT is given, for use with other tools."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from engines import backends, graphs
from engines.errors import EngineError
from engines.files import write_atomically
from engines.pack import Model
from engines.store import EngineStore
from engines.variant import Variant
from export.qualify.build import TOO_FEW, attempt, calibrate
from export.qualify.cases import Case, specimens
from export.qualify.jury import Jury


@dataclass(frozen=True)
class Exported:
    model: str
    precision: str
    shape: tuple[int, ...]
    path: str | None
    fault: str | None


def _int8_faults(
    store: EngineStore, pictures: Sequence[Case], held_out: Sequence[Case]
) -> dict[str, str | None]:
    jury = Jury(store, [*specimens(), *held_out])
    roles = calibrate(store, jury, pictures, held_out)
    variant = Variant(backends.REFERENCE.backend, "int8")
    return {
        role: attempt(store, jury, model, variant, []).fault if role in roles else TOO_FEW
        for role, model in store.models.items()
    }


def _write(model: Model, precision: str, fault: str | None, ranges: Path, out: Path) -> Exported:
    batch, path = graphs.gpu_batch(model), out / f"{model.role}-{precision}.onnx"
    try:
        if not fault:
            write_atomically(path, graphs.export(model, precision, ranges, batch))
    except EngineError as error:
        fault = str(error)
    shape = (batch, *model.entry.input.shape[1:])
    return Exported(model.role, precision, shape, None if fault else str(path), fault)


def export_graphs(
    store: EngineStore, pictures: tuple[Sequence[Case], Sequence[Case]] | None, out: Path
) -> Iterator[Exported]:
    """INT8 only where it holds on the CPU. The unit's own calibration is left as it is."""
    with TemporaryDirectory() as folder:
        store = copy(store)
        store.cache_dir = Path(folder)
        int8_faults = _int8_faults(store, *pictures) if pictures else {}
        for role, model in store.models.items():
            faults: dict[str, str | None] = {"fp32": None, "fp16": None}
            if pictures:
                faults["int8"] = int8_faults[role]
            for precision, fault in faults.items():
                yield _write(model, precision, fault, store.cache_dir, out)
