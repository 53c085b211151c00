"""Statements of the Bank of Utopia, a fictional one, marked SPECIMEN."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import cv2
import numpy as np
from babel.dates import format_date
from babel.numbers import format_decimal
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from appliance.document.templates.template import Kind, Mask
from engines.frame import Pixels
from export.synth import camera

# A4 at 200 dpi.
_SIZE, _MARGIN_PX = (1654, 2339), 110
_WORDS = {
    "en": "Statement of account|Account holder|Opening balance|Closing balance|"
    "Date|Reference|Description|Paid out|Paid in|Amount|Balance",
    "de": "Kontoauszug|Kontoinhaber|Alter Saldo|Neuer Saldo|"
    "Datum|Beleg|Buchungstext|Soll|Haben|Betrag|Saldo",
    "fr": "Relevé de compte|Titulaire|Ancien solde|Nouveau solde|"
    "Date|Référence|Libellé|Débit|Crédit|Montant|Solde",
}
_KEYS = (
    "title holder opening_balance closing_balance date reference "
    "description debit credit amount balance"
)
_DATES = {
    "en_GB": ("dd/MM/yyyy", "d MMM yyyy", "dd MMM yy"),
    "en_US": ("MM/dd/yyyy", "MMM d, yyyy"),
    "de_DE": ("dd.MM.yyyy", "dd.MM.yy"),
    "fr_FR": ("dd/MM/yyyy", "yyyy-MM-dd"),
}
_PAYEES = (
    "Grocer Rent Salary Water Transfer Pharmacy Books Ferry "
    "Interest Insurance Market Café Tuition Refund Garage Bakery Zenith North Harbour Union"
)
_WIDTHS = {"date": 1.15, "reference": 1.1, "description": 2.6}
Row = dict[str, str | date | Decimal]


@dataclass(frozen=True)
class Layout:
    locale: str
    dates: str
    columns: tuple[str, ...]
    font: Path
    size_px: int
    pitch_px: int
    top_px: int  # of the header
    ruling: str  # none, rows, grid or zebra

    @classmethod
    def draw(cls, rng: Generator, font: Path) -> "Layout":
        locale = str(rng.choice([*_DATES]))
        middle = rng.permutation(["description", "reference"])[: rng.integers(1, 3)].tolist()
        money = [["amount"], ["debit", "credit"], ["credit", "debit"]][rng.integers(3)]
        columns = ("date", *dict.fromkeys([*middle, "description"]), *money, "balance")
        size_px, ruling = (
            int(rng.integers(19, 23)),
            str(rng.choice(["none", "rows", "grid", "zebra"])),
        )
        dates, pitch_px = str(rng.choice(_DATES[locale])), int(rng.integers(size_px + 7, 31))
        return cls(
            locale, dates, columns, font, size_px, pitch_px, int(rng.integers(300, 350)), ruling
        )

    @property
    def edges(self) -> list[float]:
        shares = np.cumsum([0, *(_WIDTHS.get(name, 1) for name in self.columns)])
        return [float(x) for x in _MARGIN_PX + shares / shares[-1] * (_SIZE[0] - 2 * _MARGIN_PX)]

    def footer_px(self, rows: int) -> int:
        return self.top_px + (rows + 2) * self.pitch_px + 20

    def masks(self, rows: int) -> tuple[list[Mask], list[Mask]]:
        """Fields and columns, as a user would box them on an example with so many rows."""
        places = {"holder": 190, "opening_balance": 240, "closing_balance": self.footer_px(rows)}
        fields = [
            Mask(name=n, type=_kind(n), box=(390, y - 20, 900, y + 20)) for n, y in places.items()
        ]
        top, edges = self.top_px + self.pitch_px / 2, self.edges
        return fields, [
            Mask(name=name, type=_kind(name), box=(left, top, right, top + rows * self.pitch_px))
            for name, left, right in zip(self.columns, edges, edges[1:], strict=False)
        ]

    def written(self, value: str | date | Decimal) -> str:
        if isinstance(value, Decimal):
            return format_decimal(value, "#,##0.00", self.locale).replace("\u202f", " ")
        return format_date(value, self.dates, self.locale) if isinstance(value, date) else value


def _kind(name: str) -> Kind:
    is_text = name in ("holder", "reference", "description")
    return "date" if name == "date" else "text" if is_text else "amount"


def transactions(rng: Generator, layout: Layout, count: int) -> tuple[Row, list[Row]]:
    """The statement's own fields, and its rows."""
    opening = balance = Decimal(int(rng.integers(10_000, 2_000_000))).scaleb(-2)
    day, rows = date(2025, 1, 1) + timedelta(int(rng.integers(300))), []
    for _ in range(count):
        amount = Decimal(int(np.exp(rng.uniform(4, 13)) * rng.choice([-1, 1]))).scaleb(-2)
        day, balance = day + timedelta(int(rng.integers(4))), balance + amount
        row: Row = {
            "date": day,
            "reference": f"TX{rng.integers(10**6):06}",
            "description": " ".join(rng.choice(_PAYEES.split(), rng.integers(1, 4))),
            "amount": amount,
            "credit" if amount > 0 else "debit": abs(amount),
            "balance": balance,
        }
        rows.append({name: row[name] for name in layout.columns if name in row})
    holder = str(rng.choice(["Anna Maria Eriksson", "Jo Sample", "Ulla Utopia-Example"]))
    return {"holder": holder, "opening_balance": opening, "closing_balance": balance}, rows


def _rule(draw: ImageDraw.ImageDraw, layout: Layout, count: int) -> None:
    edges, half = layout.edges, layout.pitch_px / 2
    for number in range(count + 1):
        y = layout.top_px + number * layout.pitch_px
        if layout.ruling == "zebra" and number % 2 == 0:
            draw.rectangle((edges[0], y - half, edges[-1], y + half), (226, 230, 238))
        if layout.ruling in ("rows", "grid") or not number:
            draw.line((edges[0], y + half, edges[-1], y + half), (110, 110, 110))
        for x in edges if layout.ruling == "grid" else ():
            draw.line((x, y - half, x, y + half), (110, 110, 110))


def statement(layout: Layout, fields: Row, rows: list[Row]) -> Pixels:
    words = dict(zip(_KEYS.split(), _WORDS[layout.locale[:2]].split("|"), strict=True))
    page = Image.new("RGB", _SIZE, (252, 252, 250))
    draw, font = ImageDraw.Draw(page), ImageFont.truetype(layout.font, layout.size_px)
    draw.text((_MARGIN_PX, 110), words["title"], "black", font.font_variant(size=44), "lm")
    draw.text((1540, 110), "Bank of Utopia SPECIMEN", "firebrick", font, "rm")
    for mask in layout.masks(len(rows))[0]:
        y = mask.box[1] + 20
        draw.text((_MARGIN_PX, y), words[mask.name], "black", font, "lm")
        draw.text((400, y), layout.written(fields[mask.name]), "black", font, "lm")
    _rule(draw, layout, len(rows))
    header: Row = {**words}
    for number, row in enumerate([header, *rows]):
        y = layout.top_px + number * layout.pitch_px
        for name, left, right in zip(layout.columns, layout.edges, layout.edges[1:], strict=False):
            x, anchor = (right - 10, "rm") if _kind(name) == "amount" else (left + 10, "lm")
            draw.text((x, y), layout.written(row.get(name, "")), (20, 20, 20), font, anchor)
    return np.asarray(page)


def scanned(rng: Generator, page: Pixels) -> Pixels:
    """Shifted, at 150 to 240 dpi, up to three degrees askew, with blur, noise and JPEG."""
    scale, (height, width) = rng.uniform(0.75, 1.2), page.shape[:2]
    pose = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-3, 3), 1)
    pose[:, 2] = pose[:, 2] + 70 + rng.uniform(-40, 40, 2)
    size = round((width + 140) * scale), round((height + 140) * scale)
    moved = cv2.warpAffine(page, pose * scale, size, borderMode=cv2.BORDER_REPLICATE)
    return camera.record(rng, camera.blur(rng, moved.astype(np.float32), rng.uniform(0.3, 0.8)))
