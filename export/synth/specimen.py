"""A legible passport page of Utopia, a fictional state, marked SPECIMEN."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from appliance.document.mrz.layouts import FILLER
from appliance.document.mrz.parse import check_digit
from engines.frame import Pixels
from export.synth.lettering import OCR_B, font_at_pitch
from export.synth.textures import guilloche, stamp, wash

# Ten pixels a millimetre.
PAGE_SIZE = (1250, 880)
PORTRAIT_BOX = (50, 170, 400, 620)
GHOST_BOX = (1030, 390, 1205, 615)
_PITCH_PX = 25.4
_INK, _LABEL = (20, 20, 30), (50, 80, 130)


@dataclass(frozen=True)
class Holder:
    expiry: date
    surname: str = "SPECIMEN"
    given_names: str = "ANNA MARIA"
    number: str = "L898902C3"
    birth: date = date(1974, 8, 12)
    sex: str = "F"

    @property
    def mrz(self) -> list[str]:
        number, birth, expiry, optional = (
            field + check_digit(field)
            for field in (
                self.number.ljust(9, FILLER),
                f"{self.birth:%y%m%d}",
                f"{self.expiry:%y%m%d}",
                FILLER * 14,
            )
        )
        composite = check_digit(number + birth + expiry + optional)
        name = f"{self.surname}  {self.given_names}".replace(" ", FILLER)
        return [
            f"PPUTO{name}".ljust(44, FILLER)[:44],
            f"{number}UTO{birth}{self.sex}{expiry}{optional}{composite}",
        ]


def _print_fields(draw: ImageDraw.ImageDraw, holder: Holder) -> None:
    small, large = ImageFont.load_default(20), ImageFont.load_default(34)
    draw.text((50, 45), "UTOPIA   PASSPORT", _LABEL, ImageFont.load_default(56))
    draw.text((860, 45), "SPECIMEN", (200, 40, 40), ImageFont.load_default(64))
    for x, y, label, value in [
        (440, 165, "Type", "PP"),
        (580, 165, "Code", "UTO"),
        (780, 165, "Passport No.", holder.number),
        (440, 245, "Surname", holder.surname),
        (440, 325, "Given names", holder.given_names),
        (440, 405, "Nationality", "UTOPIAN"),
        (780, 405, "Sex", holder.sex),
        (440, 485, "Date of birth", f"{holder.birth:%d %b %Y}".upper()),
        (440, 565, "Date of expiry", f"{holder.expiry:%d %b %Y}".upper()),
    ]:
        draw.text((x, y), label, _LABEL, small)
        draw.text((x, y + 24), value, _INK, large)


def passport_page(holder: Holder, portrait: Pixels, ghost: Pixels | None = None) -> Pixels:
    rng = np.random.default_rng(9303)
    paper = wash(rng, *PAGE_SIZE, (226, 234, 230), 7)
    stamp(paper, guilloche(rng, PAGE_SIZE[0], 660), 0, 0, (175, 200, 205))
    page = Image.fromarray(paper)
    faint = portrait if ghost is None else ghost
    for picture, box, opacity in ((portrait, PORTRAIT_BOX, 1), (faint, GHOST_BOX, 0.5)):
        under = page.crop(box)
        page.paste(
            Image.blend(under, ImageOps.fit(Image.fromarray(picture), under.size), opacity), box
        )
    draw = ImageDraw.Draw(page)
    _print_fields(draw, holder)
    font = font_at_pitch(OCR_B, _PITCH_PX)
    for row, line in enumerate(holder.mrz):
        for column, character in enumerate(line):
            draw.text(
                (66 + (column + 0.5) * _PITCH_PX, 745 + 64 * row), character, _INK, font, "ms"
            )
    return np.asarray(page)
