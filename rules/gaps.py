"""A gap in the facts leaves a check undetermined, with no score."""

from rules.checks import Check, Prompt, Result
from rules.facts import Gap

_EXPLANATIONS: dict[Gap, tuple[str, Prompt | None]] = {
    Gap.NO_MRZ: ("No machine-readable zone was found.", Prompt.SHOW_DOCUMENT),
    Gap.MRZ_UNREADABLE: ("Part of the MRZ is covered or unclear.", Prompt.REPLACE_DOCUMENT),
    Gap.MRZ_TOO_SMALL: ("The page has too few pixels.", Prompt.BRING_DOCUMENT_CLOSER),
    Gap.DOCUMENT_GLARE: ("Glare hides part of the page.", Prompt.TILT_DOCUMENT),
    Gap.DOCUMENT_BLURRED: ("The page is blurred.", Prompt.STEADY_DOCUMENT),
    Gap.DOCUMENT_DARK: ("The page is too dark.", Prompt.LIGHT_DOCUMENT),
    Gap.DOCUMENT_CUT_OFF: ("Part of the page is out of the picture.", Prompt.CENTRE_DOCUMENT),
    Gap.SEVERAL_DOCUMENTS: ("The pages show more than one document.", None),
    Gap.POOR_INFRARED: ("The infrared picture is too poor to judge. Check the reader.", None),
    Gap.NO_ULTRAVIOLET: ("The ultraviolet picture is blank. Check the reader's lamp.", None),
    Gap.NO_PORTRAIT: ("No portrait was found on the document.", Prompt.SHOW_PORTRAIT),
    Gap.SEVERAL_PORTRAITS: ("The document shows portraits of different people.", None),
    Gap.NO_FACE: ("No face was found.", Prompt.LOOK_AT_CAMERA),
    Gap.SEVERAL_FACES: ("More than one person is in the capture zone.", Prompt.ONE_AT_A_TIME),
    Gap.FACE_TOO_SMALL: ("The face is too small in the frame.", Prompt.COME_CLOSER),
    Gap.FACE_CUT_OFF: ("The face is partly out of the frame.", Prompt.CENTRE_FACE),
    Gap.FACE_TURNED: ("The face is turned away from the camera.", Prompt.FACE_FORWARD),
    Gap.FACE_BLURRED: ("The face is blurred.", Prompt.HOLD_STILL),
    Gap.FACE_BADLY_LIT: ("The face is too dark or too bright.", Prompt.FIND_LIGHT),
    Gap.EYES_SHUT: ("The eyes are shut.", Prompt.OPEN_EYES),
    Gap.NO_GHOST: ("No ghost image was found.", None),
    Gap.GHOST_TOO_FAINT: ("The ghost image is too faint to compare.", None),
    Gap.NO_DEPTH: ("The depth frame has other proportions, or no millimetres on the face.", None),
    Gap.NO_CHIP_PORTRAIT: ("DG2 holds no portrait in which a face can be found.", None),
    Gap.PRINT_UNREADABLE: ("Part of the print is covered or unclear.", Prompt.REPLACE_DOCUMENT),
    Gap.NO_BOARDING_PASS: ("No boarding pass could be read.", Prompt.SHOW_BOARDING_PASS),
    Gap.NOT_GIVEN: ("Nothing was given or found to make this check on.", None),
    Gap.NOT_CALIBRATED: (
        "No calibration is for these models. See `bordergate calibrate list`.",
        None,
    ),
}


def prompt_for(gap: Gap) -> Prompt | None:
    return _EXPLANATIONS[gap][1]


def explained(name: str, result: Result, gap: Gap) -> Check:
    reason, prompt = _EXPLANATIONS[gap]
    return Check(name, result, gap.value, reason, prompt=prompt)


def undetermined(name: str, gap: Gap) -> Check:
    return explained(name, Result.UNDETERMINED, gap)


def without(name: str, gap: Gap) -> Check:
    """Not supported where no better capture would help, and otherwise undetermined."""
    is_unsupported = gap in (Gap.NOT_CALIBRATED, Gap.NO_GHOST, Gap.NOT_GIVEN)
    return explained(name, Result.NOT_SUPPORTED, gap) if is_unsupported else undetermined(name, gap)
