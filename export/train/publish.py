"""Puts a trained network into a pack, beside those already there."""

from pathlib import Path

from engines.pack import MANIFEST, OWN_PACK, read_pack
from export.fetch.install import write_manifest, write_model


def publish(folder: Path, role: str, graph: bytes, command: str) -> Path:
    """The input convention and calibration are the shipped network's, whose place it takes."""
    shipped = read_pack(OWN_PACK)[role].entry
    folder.mkdir(parents=True, exist_ok=True)
    present = read_pack(folder) if (folder / MANIFEST).exists() else {}
    entries = {name: model.entry for name, model in present.items()}
    kept = shipped.model_dump(include={"licence", "input", "calibration"})
    entries[role] = write_model(folder, role, graph, source=command, **kept)
    write_manifest(folder, entries)
    return folder / entries[role].file
