"""`printed_vs_mrz` on public specimens: as they are, and against an MRZ that is not theirs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import cv2
import numpy as np

from appliance.document.mrz.boxes import characters
from appliance.document.printed.search import ROLES
from appliance.document.scan import Scan
from appliance.images.encode import png
from appliance.images.file import ImageFile
from appliance.lane.document import DocumentExamination
from appliance.unit.home import Home
from benchmarks.data import data_folder, rows
from bordergate.output import table
from engines import geometry
from engines.frame import Floats
from engines.store import EngineStore
from rules.facts import Field
from rules.print_checks import check_printed

_NARROWEST_PX = 590
_FIELDS = ("document_number", "surname", "given_names", "birth_date", "expiry_date")


def _seen(engines: EngineStore, file: ImageFile) -> DocumentExamination:
    return DocumentExamination(engines, Scan([file]), date.today())


def _zone(seen: DocumentExamination) -> Floats:
    upper, lower = (characters(line, -0.7, 44.7, 1.1) for line in seen.mrz[0].lines)
    return np.vstack([upper[:2], lower[2:]])


def _pasted(seen: DocumentExamination, donor: DocumentExamination) -> ImageFile:
    frame, zone = seen.pages[0].frame, _zone(seen)
    moved = cv2.warpPerspective(
        donor.pages[0].frame.pixels, geometry.between(_zone(donor), zone), frame.size
    )
    mask = cv2.fillConvexPoly(
        np.zeros(frame.size[::-1], np.uint8), zone.round().astype(np.int32), 1
    )
    return ImageFile("pasted", png(cv2.copyTo(moved, mask, frame.pixels.copy())))


def _changed(
    engines: EngineStore, file: ImageFile, name: str, rng: np.random.Generator
) -> DocumentExamination:
    """One character of one field, in the MRZ once it is read: the least that a forger can do."""
    seen = _seen(engines, file)
    reading, bearer = seen.mrz
    name = name if reading.mrz.fields[name].value else "surname"
    text = reading.mrz.fields[name].value
    at = 3 if name.endswith("_date") else rng.choice([at for at, c in enumerate(text) if c != " "])
    other = rng.choice(
        [c for c in ("23456789" if text[at].isdigit() else "BDFGKLMNRSTVW") if c != text[at]]
    )
    fields = {**reading.mrz.fields, name: Field(text[:at] + other + text[at + 1 :])}
    seen.mrz = replace(reading, mrz=replace(reading.mrz, fields=fields)), bearer
    return seen


def measure(
    engines: EngineStore, data: Path, capture: str, kinds: Sequence[str]
) -> dict[str, Counter[str]]:
    listed = [
        r
        for r in rows(data / "documents/mrz.csv")
        if (r["format"], r["capture"]) == ("TD3", capture)
    ]
    files = [ImageFile.read(data / "documents" / row["path"]) for row in listed]
    pages = {
        f: s for f in files if (s := _seen(engines, f)).pages[0].frame.size[0] >= _NARROWEST_PX
    }
    read, rng = [seen for seen in pages.values() if seen.mrz[0].valid], np.random.default_rng(0)
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in kinds}
    for number, (file, seen) in enumerate(pages.items()):
        trials = {"genuine": seen}
        if seen in read:
            others = [each for each in read if each.mrz[0].mrz.lines != seen.mrz[0].mrz.lines]
            trials["pasted"] = _seen(engines, _pasted(seen, others[rng.integers(len(others))]))
            trials["one character"] = _changed(engines, file, _FIELDS[number % len(_FIELDS)], rng)
        for kind in trials.keys() & kinds:
            check = check_printed(trials[kind].printed)
            counts[kind][check.result] += 1
            if check.result != ("passed" if kind == "genuine" else "failed"):
                print(f"{kind}, {Path(file.name).name}: {check.result}. {check.reason}")
    return counts


def main() -> None:
    engines, results = Home().engines().warm(*ROLES), ("passed", "undetermined", "failed")
    cells = [
        [capture, kind, *(str(counts[result]) for result in results)]
        for capture, kinds in (
            ("scan", ("genuine", "pasted", "one character")),
            ("photo", ("genuine",)),
        )
        for kind, counts in measure(engines, data_folder(), capture, kinds).items()
    ]
    table(["Passports", "MRZ", *results], cells)


if __name__ == "__main__":
    main()
