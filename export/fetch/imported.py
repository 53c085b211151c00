"""Installs an insightface pack, from its folder or its zip file."""

import hashlib
import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import onnx

from appliance.errors import BordergateError, InputError
from engines.pack import Entry
from export.fetch.insightface_graphs import Scaling, converted, role_of, usual_scaling
from export.fetch.install import staging_area, write_manifest, write_model

# It sorts after "face", and so takes over that pack's roles.
PACK = "imported"
_MOST_FILES, _LARGEST_BYTES, _LONGEST_LICENCE = 200, 1_500_000_000, 40_000
_TASKS = {"face_detector": "detection", "face_embedder": "recognition"}
_KINDS = {"face_detector": "SCRFD detector", "face_embedder": "ArcFace recogniser"}
# insightface's own threshold and overlap. SCRFD scores a clear face lower than YuNet does.
_DETECTION = {"threshold": 0.5, "overlap": 0.4, "gain": 1.17}
_NO_LICENCE = (
    "This pack holds no licence file. insightface's own packs, such as buffalo_l, are for "
    "non-commercial research only. For any other, ask its makers before it serves travellers."
)
File = Path | zipfile.Path


@contextmanager
def _files_of(source: Path) -> Iterator[dict[str, File]]:
    """By name, wherever they lie within it. Nothing is unpacked."""

    def named(found: list[tuple[File, int]]) -> dict[str, File]:
        found = [(file, size) for file, size in found if not file.name.startswith(".")]
        if len(found) > _MOST_FILES or any(size > _LARGEST_BYTES for _, size in found):
            cause = f"more than {_MOST_FILES} files, or one past {_LARGEST_BYTES // 10**6} MB"
            raise InputError(f"{cause}. Give one pack.", source)
        if len(files := {file.name: file for file, _ in found}) < len(found):
            raise InputError("two files in it have the same name. Give one pack.", source)
        return files

    if source.is_dir():
        paths = (
            path for depth in ("*", "[!.]*/*") for path in source.glob(depth) if path.is_file()
        )
        yield named([(path, path.stat().st_size) for path in paths])
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            yield named([(zipfile.Path(archive, m.filename), m.file_size) for m in members])
    else:
        cause = "not a zip file, or a damaged one" if source.exists() else "no such file or folder"
        raise InputError(f"{cause}. Give an insightface pack.", source)


@contextmanager
def _blaming(file: File) -> Iterator[None]:
    try:
        yield
    # zipfile's, protobuf's, onnx's and ONNX Runtime's errors share no narrower base.
    except Exception as error:
        raise InputError(f"it cannot be imported: {str(error).rstrip('.')}.", file) from error


def _declared(files: dict[str, File]) -> dict[str, tuple[str, Scaling]]:
    """The file and scaling of each role, from the manifest that newer packs have."""
    if (file := files.get("manifest.json")) is None:
        return {}
    with _blaming(file):
        manifest, declared = json.loads(file.read_bytes()), {}
        for role, task in _TASKS.items() if manifest.get("manifest_version") == 2 else ():
            usual = {"mean": 127.5, "std": 128 if task == "detection" else 127.5}
            entry = manifest["tasks"][task]
            given, name = entry.get("preprocessing", usual), Path(entry["file"]).name
            found = hashlib.sha256(files[name].read_bytes()).hexdigest()
            if entry.get("sha256", found).lower() != found:
                raise ValueError(f"{name} does not have the sha256 that it gives")
            scaling = Scaling(0, 1) if given == "embedded" else Scaling(given["mean"], given["std"])
            declared[role] = name, scaling
        return declared


def _recognised(source: Path, files: dict[str, File]) -> dict[str, tuple[str, Scaling]]:
    found: dict[str, list[tuple[str, Scaling]]] = {role: [] for role in _TASKS}
    for name in sorted(name for name in files if name.lower().endswith(".onnx")):
        with _blaming(files[name]):
            model = onnx.load_from_string(files[name].read_bytes())
            if role := role_of(model):
                found[role].append((name, usual_scaling(role, model)))
    for role, candidates in found.items():
        if len(candidates) != 1:
            names = ", ".join(name for name, _ in candidates)
            cause = f"more than one {_KINDS[role]} ({names})" if names else f"no {_KINDS[role]}"
            raise InputError(f"it holds {cause}. Give one insightface pack.", source)
    return {role: candidates[0] for role, candidates in found.items()}


def _licence(files: dict[str, File]) -> str:
    texts = []
    for name in sorted(name for name in files if re.search("licen[cs]e|copying", name, re.I)):
        with _blaming(files[name]), files[name].open("rb") as file:
            texts.append(file.read(_LONGEST_LICENCE).decode(errors="replace").replace("\r", ""))
    return "\n\n".join(texts).strip() or _NO_LICENCE


def install(source: Path, models_dir: Path) -> tuple[dict[str, Entry], str]:
    """The embedder is given no threshold. Also returns the licence."""
    with _files_of(source) as files, staging_area(models_dir) as staging:
        folder, licence, entries = staging / PACK, _licence(files), {}
        for role, (name, scaling) in (_declared(files) or _recognised(source, files)).items():
            with _blaming(files[name]):
                model = onnx.load_from_string(files[name].read_bytes())
                if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
                    raise ValueError("its weights are in another file")
                graph, wanted = converted(role, model, scaling)
            is_detector = role == "face_detector"
            entries[role] = write_model(
                folder,
                role,
                graph,
                source=name,
                licence="See LICENCE.txt in this pack",
                input=wanted,
                calibration=_DETECTION if is_detector else {},
                # SCRFD's last layers interleave the pictures of a batch.
                is_batchable=not is_detector,
            )
        (folder / "LICENCE.txt").write_text(licence, "utf-8")
        write_manifest(folder, entries)
    return entries, licence


def remove(models_dir: Path) -> None:
    with staging_area(models_dir) as staging:
        if not (models_dir / PACK).exists():
            raise BordergateError("No pack has been imported.")
        (models_dir / PACK).rename(staging / ".removed")
