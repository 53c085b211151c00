"""Matches the traveller to the chip's portrait if there is one, and otherwise to the page's."""

from dataclasses import dataclass, replace

from appliance.chip.errors import attempt
from appliance.chip.groups import parse_dg2
from appliance.document.ghosts import examine_portrait
from appliance.document.portrait import Portrait
from appliance.errors import InputError
from appliance.face import matching
from appliance.face.calibration import FaceCalibration
from appliance.face.detection import Face, subject
from appliance.face.embedding import unit
from appliance.face.presentation import Presentation
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from engines.engine import Engine
from engines.frame import Floats
from engines.store import EngineStore
from rules.checks import Check, Result
from rules.face_checks import check_chip_vs_portrait, check_face_match, check_ghost
from rules.facts import Gap, Match, Measure
from rules.flaws import Fault
from rules.gaps import prompt_for


def face_in_dg2(detector: Engine, dg2: bytes) -> Face | Gap:
    """Only for an authentic chip, so that a forger's bytes never reach an image decoder."""
    if isinstance(image := attempt(lambda: parse_dg2(dg2)), Fault):
        return Gap.NO_CHIP_PORTRAIT
    try:
        return subject(detector, decode(ImageFile("DG2", image.data))) or Gap.NO_CHIP_PORTRAIT
    except InputError:
        return Gap.NO_CHIP_PORTRAIT


def _likeness(
    calibration: FaceCalibration | None, signed: Floats | Gap, printed: Floats | Gap
) -> Measure | Gap:
    if isinstance(signed, Gap):
        return signed
    if isinstance(printed, Gap):
        return printed
    if calibration is None:
        return Gap.NOT_CALIBRATED
    return Measure(float(unit(signed) @ unit(printed)), calibration.threshold)


def _mendable(check: Check, fault: Gap | None) -> Check:
    if fault and check.result is Result.FAILED:
        return replace(check, prompt=prompt_for(fault))
    return check


@dataclass(frozen=True, eq=False)
class Reference:
    """The document's side of the match, which needs no frame."""

    vector: Floats | Gap
    checks: list[Check]
    fault: Gap | None  # of the page's capture, if the vector is from the page


def reference_of(
    engines: EngineStore,
    calibration: FaceCalibration | None,
    portrait: Portrait | None,
    on_chip: Face | Gap | None,
    fault: Gap | None,
) -> Reference:
    """A `fault` in the page's capture may be why its faces differ: then the traveller may retry."""
    faces = examine_portrait(engines, calibration, portrait) if portrait else None
    printed = faces.vector if faces else Gap.NO_PORTRAIT
    checks = [check_ghost(faces.ghost if faces else Gap.NO_GHOST)]
    vector: Floats | Gap = printed
    if on_chip is not None:
        vector = (
            on_chip if isinstance(on_chip, Gap) else matching.embed_printed(engines, [on_chip])[0]
        )
        checks.append(check_chip_vs_portrait(_likeness(calibration, vector, printed)))
    if faces and faces.has_rival and not isinstance(vector, Gap):
        vector = Gap.SEVERAL_PORTRAITS
    mendable = [_mendable(each, fault) for each in checks]
    return Reference(vector, mendable, fault if on_chip is None else None)


def face_checks(
    engines: EngineStore,
    calibration: FaceCalibration | None,
    live: Presentation | Gap,
    reference: Reference,
) -> list[Check]:
    found: Match | Gap
    if isinstance(live, Gap):
        found = live
    elif isinstance(reference.vector, Gap):
        found = reference.vector
    else:
        found = matching.match(engines, calibration, reference.vector, live)
    check = check_face_match(found)
    if check.code == "no_match" and reference.fault:
        check = check_face_match(reference.fault)
    return [check, *reference.checks]
