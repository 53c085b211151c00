"""The print within one mask or cell, to a value."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from appliance.document.templates.pieces import bounds, in_bands
from appliance.document.templates.template import Mask
from appliance.document.text import readers
from appliance.document.text.reading import SURE, WHOLE, Look, Text, in_reading_order, read_lines
from appliance.document.text.sheet import rectangle
from appliance.document.text.transcript import Transcript, merit
from appliance.values.amounts import parse_amount
from appliance.values.dates import latest_for, parse_date
from appliance.values.spelling import AmbiguousError, Convention
from engines.frame import Floats
from engines.store import EngineStore
from rules.tactical.record import Plain, Value

_LOOKS = (Look(1, 1.3), Look(1, 1.1, is_bleached=True, trim=0.1))
_SURE_ENOUGH = 0.6


@dataclass(frozen=True)
class Cells:
    engines: EngineStore
    page: Transcript
    local: Convention
    today: date

    def _parsed(self, mask: Mask, text: str) -> Plain:
        if mask.type == "date":
            return parse_date(text, self.local, latest_for(mask.name, self.today))
        return parse_amount(text, self.local) if mask.type == "amount" else text

    def _judged(self, mask: Mask, pieces: Sequence[Text], is_trained: bool) -> Value:
        bands = in_bands((0, piece) for piece in pieces)
        text = " ".join(in_reading_order(" ".join(p.glyphs for _, p in band)) for band in bands)
        box = self.page.box(rectangle(*bounds(piece.quad for piece in pieces).ravel()))
        figures = [
            p
            for piece in pieces
            for c, p in zip(piece.glyphs, piece.chances, strict=True)
            if c.isdigit()
        ]
        is_clear = is_trained or all(map(self.page.is_legible, pieces))
        if not (text and is_clear and min(figures, default=1) >= _SURE_ENOUGH):
            is_strange = self.page.has_unknown_script and not is_trained
            return Value(None, "", box, "not_supported" if is_strange else "unreadable")
        try:
            return Value(self._parsed(mask, text), text, box)
        except ValueError as error:
            status = "ambiguous" if isinstance(error, AmbiguousError) else "unreadable"
            return Value(None, text, box, status, str(error))

    def _trained(self, mask: Mask, role: str, pieces: Sequence[Text], place: Floats) -> Value:
        """A watermark can hide a value from the detector too, and then the mask is read."""
        boxes = [*([bounds(piece.quad for piece in pieces)] if pieces else []), place]
        texts = read_lines(
            self.engines[role], self.page.sheet, [rectangle(*b.ravel()) for b in boxes], WHOLE
        )
        values = [
            self._judged(mask, [text], True) for text in sorted(texts, key=merit, reverse=True)
        ]
        sound = [value for value in values if value.value is not None]
        if len({value.value for value in sound}) > 1 and min(t.confidence for t in texts) >= SURE:
            return Value(None, "", sound[0].box, "unreadable", "two readings of it differ")
        return (sound or values)[0]

    def value(self, mask: Mask, pieces: Sequence[Text], place: Floats) -> Value | None:
        """None where nothing is printed."""
        role = (
            readers.by_name(self.engines, mask.reader)
            if mask.reader
            else readers.for_script(self.engines, self.local.script)
        )
        if role is None:
            note = f"no reader for {mask.reader or self.local.script} is installed"
            return Value(None, "", self.page.box(rectangle(*place.ravel())), "not_supported", note)
        if role.startswith(readers.FIELD_PREFIX):
            return self._trained(mask, role, pieces, place)
        if not pieces or (
            mask.type != "text" and all(p.glyphs.strip() in ("-", "–") for p in pieces)
        ):
            return None
        best = self._judged(mask, pieces, False), min(piece.confidence for piece in pieces)
        for look in _LOOKS:
            if best[0].status in ("ok", "ambiguous") and best[1] >= SURE:
                break
            again = read_lines(self.engines[role], self.page.sheet, [p.quad for p in pieces], look)
            other = self._judged(mask, again, False), min(piece.confidence for piece in again)
            best = max(best, other, key=lambda each: (each[0].status == "ok", each[1]))
        return best[0]
