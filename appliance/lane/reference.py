"""Matches the traveller to the chip's portrait if there is one, and otherwise to the page's."""

from dataclasses import replace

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
from rules.gaps import undetermined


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
        return replace(check, prompt=undetermined(check.name, fault).prompt)
    return check


def face_checks(
    engines: EngineStore,
    calibration: FaceCalibration | None,
    live: Presentation | Gap,
    portrait: Portrait | None,
    on_chip: Face | Gap | None,
    fault: Gap | None,
) -> list[Check]:
    """A `fault` in the page's capture may be why its faces differ: then the traveller may retry."""
    faces = examine_portrait(engines, calibration, portrait) if portrait else None
    printed = faces.vector if faces else Gap.NO_PORTRAIT
    others = [check_ghost(faces.ghost if faces else Gap.NO_GHOST)]
    reference: Floats | Gap = printed
    if on_chip is not None:
        reference = (
            on_chip if isinstance(on_chip, Gap) else matching.embed_printed(engines, [on_chip])[0]
        )
        others.append(check_chip_vs_portrait(_likeness(calibration, reference, printed)))
    found: Match | Gap
    if isinstance(live, Gap):
        found = live
    elif isinstance(reference, Gap):
        found = reference
    elif faces and faces.has_rival:
        found = Gap.SEVERAL_PORTRAITS
    else:
        found = matching.match(engines, calibration, reference, live)
    check = check_face_match(found)
    if check.code == "no_match" and fault and on_chip is None:
        check = check_face_match(fault)
    return [check, *(_mendable(each, fault) for each in others)]
