"""Whole decisions on the webcam recordings, and ghost images on the specimens."""

from collections import Counter, defaultdict
from datetime import date
from itertools import cycle
from pathlib import Path

import numpy as np

from appliance.audit.log import AuditLog
from appliance.document.ghosts import examine_portrait
from appliance.document.portrait import Portrait
from appliance.document.scan import Scan
from appliance.face.calibration import Calibrations
from appliance.face.detection import subject
from appliance.face.matching import embed_presentation, embed_printed, pooled
from appliance.face.presentation import Presentation, capture
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.offline import OfflineLane
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from benchmarks.data import data_folder, pasted, picture, portrait_on, rows, with_portrait
from benchmarks.liveness import windows
from bordergate.scratch import scratch_home
from engines.frame import Frame
from engines.store import EngineStore
from export.evaluate.pad_sets import PadSet
from rules.face_checks import check_ghost

SPECIMENS = {
    "s1": "midv/087_aze00.jpg",
    "s3": "synthpass/221_norway_passport_specimen.jpg",
    "s6": "synthpass/198_japan_passport_specimen_specimen_202.jpg",
}
# A day on which all three are in date.
TODAY = date(2027, 1, 1)


def webcam_outcomes(lane: OfflineLane, data: Path) -> dict[str, Counter[str]]:
    """Every window against a specimen for each person, which bears their first frame."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    samples = windows(data / "pad/webcam", first=1)
    for holder, specimen in SPECIMENS.items():
        portrait = data / f"pad/webcam/{holder}/bona_fide_00.jpg"
        page = with_portrait(lane.pipeline.engines, data / "documents" / specimen, portrait)
        for person, species, frames in zip(
            samples.labels["subject"], samples.species, samples.footage, strict=True
        ):
            if person == holder or not species:
                answer, _ = lane.verify(
                    Scan([ImageFile("page", jpeg(page))]), Stills.of(frames), TODAY
                )
                who = (
                    "an attack"
                    if species
                    else "the holder"
                    if person == holder
                    else "another person"
                )
                outcomes[who][answer.decision.value] += 1
    return outcomes


def webcam_scores(engines: EngineStore, data: Path) -> dict[str, np.ndarray]:
    """Each usable bona fide frame as the portrait, against each window that does not hold it."""
    single, five = (windows(data / "pad/webcam", length=length) for length in (1, 5))

    def captured(samples: PadSet) -> list[tuple[str, set[Path], Presentation]]:
        live = zip(samples.labels["subject"], samples.footage, samples.species, strict=True)
        found = [
            (who, {*p}, capture(engines, map(picture, p)))
            for who, p, species in live
            if not species
        ]
        return [each for each in found if isinstance(each[2], Presentation)]

    portraits = captured(single)
    vectors = embed_printed(engines, [seen.best[0] for *_, seen in portraits])
    scores = defaultdict(list)
    for person, paths, presentation in captured(five):
        seen = embed_presentation(engines, presentation)[: len(presentation.best)]
        for (holder, own, _), vector in zip(portraits, vectors, strict=True):
            if not own & paths:
                scores["the holder" if holder == person else "another person"].append(
                    pooled(None, vector, seen)
                )
    return {who: np.array(each) for who, each in scores.items()}


def ghost_outcomes(engines: EngineStore, data: Path) -> dict[str, Counter[str]]:
    """Of each specimen as it is, and with a London face over its portrait alone."""
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    calibration = Calibrations.in_force(engines).face
    others = sorted((data / "faces/london/neutral_front").glob("*.jpg"))

    def code(portrait: Portrait | None) -> str:
        return (
            check_ghost(examine_portrait(engines, calibration, portrait).ghost).code
            if portrait
            else "no_portrait"
        )

    for row, other in zip(rows(data / "documents/mrz.csv"), cycle(others)):
        portrait = portrait_on(engines, picture(data / "documents" / row["path"]))
        outcomes["as it is"][code(portrait)] += 1
        if portrait and portrait.ghosts:
            swapped = pasted(subject(engines["face_detector"], picture(other)), [portrait.face])
            outcomes["swapped"][code(portrait_on(engines, Frame(swapped)))] += 1
    return outcomes


def main() -> None:
    data = data_folder()
    with scratch_home(Home()) as home, AuditLog(home.audit_db) as log:
        lane = OfflineLane(home, Settings(profile="demo"), log)
        engines, threshold = lane.pipeline.engines, lane.pipeline.calibrations.face.threshold
        for name, counts in (webcam_outcomes(lane, data) | ghost_outcomes(engines, data)).items():
            print(f"{name}: {dict(counts)}")
        for who, scores in webcam_scores(engines, data).items():
            matched = f"{np.sum(scores >= threshold)} of {len(scores)} match"
            print(f"{who}: {matched}; scores run from {scores.min():.3f} to {scores.max():.3f}")


if __name__ == "__main__":
    main()
