"""Outline, MRZ and portrait, with the shipped networks, on synthetic pages."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from appliance.document.mrz.reader import read_mrz
from appliance.document.outline import dewarp, find_outline
from appliance.document.page import Page
from appliance.document.portrait import find_portrait
from engines.frame import Frame
from export.synth.lettering import OCR_B, font_at_pitch
from export.synth.specimen import GHOST_BOX, PORTRAIT_BOX, Holder, passport_page
from export.synth.travellers import DESK_CORNERS, holder_portrait, impostor_photograph, on_a_desk
from tests.support import EXPIRY, TODAY
from tests.test_mrz_text import SPECIMENS

LINES = tuple(Holder(EXPIRY).mrz)


def pages_of(engines, *pictures):
    return [Page(engines, Frame(np.ascontiguousarray(pixels))) for pixels in pictures]


def read(engines, *pictures):
    return read_mrz(engines, pages_of(engines, *pictures), TODAY)[0]


def portrait_of(engines, *pictures):
    pages = pages_of(engines, *pictures)
    return find_portrait(engines["face_detector"], pages, *read_mrz(engines, pages, TODAY))


def card(lines):
    image = Image.new("RGB", (len(lines[0]) * 20 + 80, 430), (235, 232, 220))
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((40, 270 + 42 * row), line, "black", font_at_pitch(OCR_B, 20))
    return np.asarray(image)


def is_within(face, box):
    return box[0] < face.centre[0] < box[2] and box[1] < face.centre[1] < box[3]


@pytest.mark.parametrize("name", SPECIMENS)
def test_each_format_is_read(engines, name):
    reading = read(engines, card(SPECIMENS[name]))
    assert (reading.valid, reading.mrz.format, list(reading.mrz.lines)) == (
        True,
        name,
        SPECIMENS[name],
    )


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 180, 233, 270])
def test_a_photo_is_read_at_any_angle(engines, page, degrees):
    photo = Image.fromarray(on_a_desk(page)).rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    reading = read(engines, np.asarray(photo))
    assert (reading.valid, reading.mrz.lines) == (True, LINES)


def test_look_alikes_that_no_check_digit_tells_apart_are_read_as_printed(engines):
    holder = Holder(EXPIRY, surname="KOK K KK", given_names="OKKO", number="O0K0O1LG6")
    reading = read(engines, card(holder.mrz))
    assert (reading.valid, list(reading.mrz.lines), reading.repairs) == (True, holder.mrz, ())


def test_a_zero_printed_in_a_name_is_repaired_and_reported(engines):
    first, second = SPECIMENS["TD3"]
    reading = read(engines, card([first.replace("SSON", "SS0N"), second]))
    assert reading.mrz.lines[0] == first
    assert reading.repairs == ("line 1, character 12: 0 taken as O",)


def test_a_digit_in_a_cards_document_code_is_left_as_printed(engines):
    first, *rest = SPECIMENS["TD1"]
    assert read(engines, card(["C1" + first[2:], *rest])).mrz.fields["document_code"].value == "C1"


def test_a_wrong_check_digit_is_read_as_printed_and_never_repaired(engines):
    lines = [LINES[0], LINES[1][:9] + "7" + LINES[1][10:]]
    reading = read(engines, card(lines))
    assert (reading.valid, reading.gap, list(reading.mrz.lines)) == (False, None, lines)


@pytest.mark.parametrize("shade", [(255, 255, 255), (200, 150, 125), (30, 30, 30)])
@pytest.mark.parametrize(("x", "width"), [(260, 14), (330, 40), (480, 90), (1150, 90)])
def test_a_covered_name_is_declined(engines, page, shade, x, width):
    covered = cv2.ellipse(page.copy(), (x, 728), (width, 32), 0, 0, 360, shade, -1)
    assert read(engines, covered).gap == "mrz_unreadable"


@pytest.mark.parametrize("sigma", [2, 3, 4, 5, 6, 8])
def test_blur_never_gives_a_wrong_valid_read(engines, page, sigma):
    reading = read(engines, cv2.GaussianBlur(page, (0, 0), sigma))
    assert not reading.valid or reading.mrz.lines == LINES


def test_too_few_pixels_are_declined(engines, page):
    small = cv2.resize(page, None, fx=0.18, fy=0.18, interpolation=cv2.INTER_AREA)
    assert read(engines, small).gap == "mrz_too_small"


def test_a_visa_cut_to_the_length_of_a_smaller_one_is_declined(engines):
    assert not read(engines, card(SPECIMENS["MRV-A"])[:, : 40 + 36 * 20]).valid


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (700, 2), (480, 640)])
def test_a_blank_picture_has_no_mrz(engines, shape):
    assert read(engines, np.full((*shape, 3), 200, np.uint8)).gap == "no_mrz"


def test_two_documents_are_never_taken_for_one(engines, page):
    other = passport_page(replace(Holder(EXPIRY), number="X1234567"), holder_portrait())
    assert read(engines, page, page).valid
    assert read(engines, page, other).gap == "several_documents"
    assert read(engines, np.vstack([page, other])).gap == "several_documents"


def test_the_outline_of_a_photo_is_found_and_flattened(engines, page):
    frame = Frame(on_a_desk(page))
    outline = find_outline(engines["outline"], frame)
    assert not outline.is_flat
    assert np.abs(outline.corners - DESK_CORNERS).max() < 20
    flat, original = (
        cv2.resize(p, (50, 35), None, 0, 0, cv2.INTER_AREA)
        for p in (dewarp(frame, outline.corners), page)
    )
    assert np.corrcoef(flat.ravel(), original.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("turns", range(4))
def test_a_flat_scan_passes_straight_through_upright(engines, page, turns):
    frame = Frame(np.ascontiguousarray(np.rot90(page, turns)))
    outline = find_outline(engines["outline"], frame)
    assert outline.is_flat
    assert np.array_equal(dewarp(frame, outline.corners), page)


def test_the_portrait_is_told_from_its_ghost(engines, page, face_pack):
    portrait = portrait_of(engines, page)
    assert is_within(portrait.face, PORTRAIT_BOX)
    assert [is_within(ghost, GHOST_BOX) for ghost in portrait.ghosts] == [True]


def test_a_face_that_fills_the_portraits_box_is_found(engines, face_pack):
    page = passport_page(Holder(EXPIRY), holder_portrait()[50:160, 38:124])
    assert is_within(portrait_of(engines, page).face, PORTRAIT_BOX)


def test_a_ghost_alone_is_no_portrait(engines, page, face_pack):
    assert (
        portrait_of(
            engines, cv2.rectangle(page.copy(), PORTRAIT_BOX[:2], PORTRAIT_BOX[2:], (220,) * 3, -1)
        )
        is None
    )


def test_a_larger_face_beside_the_passport_is_not_its_portrait(engines, page, face_pack):
    bystander = cv2.resize(impostor_photograph(), (750, 880))
    assert is_within(portrait_of(engines, np.hstack([page, bystander])).face, PORTRAIT_BOX)
    assert is_within(portrait_of(engines, bystander, page).face, PORTRAIT_BOX)


def test_a_cards_portrait_is_found_on_its_other_side(engines, page, face_pack):
    front = cv2.copyMakeBorder(page[:680], 0, 108, 0, 0, cv2.BORDER_REPLICATE)
    assert is_within(portrait_of(engines, card(SPECIMENS["TD1"]), front).face, PORTRAIT_BOX)
    assert portrait_of(engines, card(SPECIMENS["TD1"])) is None
    assert portrait_of(engines, np.vstack([front, cv2.resize(card(SPECIMENS["TD1"]), (1250, 788))]))


def test_a_snapshot_is_not_a_cards_other_side(engines, frames, face_pack):
    back = card(SPECIMENS["TD1"])
    assert portrait_of(engines, back, frames[0]) is None
    assert portrait_of(engines, back, frames[0][:290, :450]) is None
    held_up = cv2.resize(frames[0], None, fx=3.5, fy=3.5)
    held_up[-430:, :680] = back
    assert read(engines, held_up).valid
    assert portrait_of(engines, held_up) is None
