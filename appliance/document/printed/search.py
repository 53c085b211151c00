"""Reads lines, the likeliest first, until every field of the MRZ has been found in print."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz

from appliance.document.page import Page
from appliance.document.printed.agreement import DATES, Claims
from appliance.document.printed.captions import is_all_caption
from appliance.document.printed.dates import dates_in
from appliance.document.printed.differences import Seen, rivals
from appliance.document.printed.zone import Zone, boldness, unlikeliness
from appliance.document.text.lines import DETECTOR, find_lines
from appliance.document.text.reading import READER, SURE, Look, Text, bleached, read_lines
from appliance.document.text.sheet import Sheet
from engines.frame import Floats, Frame
from engines.store import EngineStore
from rules.facts import Mrz, PrintedField
from rules.names import words_of

ROLES = (DETECTOR, READER)
_QUICK, _THOROUGH = Look(squeeze=0.6), Look(is_bleached=True)
_CLOSER = (Look(1, 1.25, trim=0.08), Look(1, 1.1, is_bleached=True))
_MOST_LINES, _MOST_RETRIES = 30, 6
_ALIKE = 55
# In shares of a passport's zone. Below its names lies its signature, which may spell them too.
_NUMBER_ENDS, _NAMES_END = 0.31, 0.62


class _Search:
    def __init__(self, engines: EngineStore, mrz: Mrz, page: int) -> None:
        self._engines, self._page, self.claims = engines, page, Claims(mrz)
        self.fields = {name: PrintedField(value) for name, value in self.claims.values.items()}

    def _read(self, zone: Zone, quad: Floats, look: Look) -> Text:
        return read_lines(self._engines[READER], zone.sheet, [quad], look)[0]

    def _hear(self, zone: Zone, quad: Floats, look: Look) -> Seen:
        text, down = self._read(zone, quad, look), zone.share(quad)[1]
        is_a_caption = " " in text.text and is_all_caption(text.text)
        may_be_a_name = (down < _NAMES_END or not zone.is_a_passport) and not is_a_caption
        # An MRZ proves nothing of the print, wherever on the page it is.
        heard = "" if text.glyphs.count("<") > 1 else text.text
        fields = self.claims.hear(heard, may_be_a_name=may_be_a_name)
        for name in fields:
            self._note(name, zone, text, is_borne_out=name not in self.claims.missing)
        return Seen(text, fields, may_be_a_name, zone.is_a_passport and down < _NUMBER_ENDS)

    def _note(self, name: str, zone: Zone, text: Text, **verdict: bool) -> None:
        box = zone.sheet.box(text.quad, self._page)
        self.fields[name] = PrintedField(self.claims.values[name], text.text, box, **verdict)

    def _in_turn(self, zone: Zone, quads: list[Floats]) -> Iterator[Floats]:
        bold, values = boldness(zone, quads), self.claims.values
        costs = {name: unlikeliness(zone, quads, bold, name, values[name]) for name in values}
        unread = np.ones(len(quads), bool)
        while self.claims.missing and unread.any() and (~unread).sum() < _MOST_LINES:
            cost = np.min([costs[name] for name in self.claims.missing], axis=0)
            at = int(np.where(unread, cost, np.inf).argmin())
            unread[at] = False
            yield quads[at]

    def _likeness(self, text: Text) -> float:
        """To the nearest missing field."""
        joined, best = "".join(words_of(text.text)), 0.0
        for name in self.claims.missing:
            value = self.claims.values[name]
            forms = [value.replace(" ", "")]
            if name in DATES:
                forms = ["".join(value.split("-")[::-1]), value[8:] + "MMM" + value[:4]]
            best = max(best, *(fuzz.ratio(form, joined) for form in forms))
        return best

    def _is_confirmed(self, zone: Zone, rival: Text) -> bool:
        again = self._read(zone, rival.quad, _CLOSER[0])
        return again.confidence >= SURE and words_of(again.text) == words_of(rival.text)

    def _is_worth_another_look(self, line: Seen) -> bool:
        is_settled = line.text.confidence >= SURE and bool(dates_in(line.text.text))
        return not (line.fields or is_settled) and self._likeness(line.text) >= _ALIKE

    def survey(self, zone: Zone, quads: list[Floats], look: Look) -> list[Seen]:
        lines, retries = [], 0
        for quad in self._in_turn(zone, quads) if quads else ():
            lines.append(self._hear(zone, quad, look))
            for closer in _CLOSER:
                if retries < _MOST_RETRIES and self._is_worth_another_look(lines[-1]):
                    lines.append(self._hear(zone, quad, closer))
                    retries += 1
        return lines

    def contradict(self, zone: Zone, lines: Sequence[Seen]) -> bool:
        """A difference counts only if a second, other look at its line reads the same."""
        # No date on a page is later than its expiry, even if the MRZ's is there as well.
        for name in dict.fromkeys([*self.claims.missing, "expiry_date"]):
            for rival in rivals(name, self.claims, lines)[:2]:
                if self._is_confirmed(zone, rival):
                    self._note(name, zone, rival, differs=True)
                    break
        return any(field.differs for field in self.fields.values())


def _without_colour(sheet: Sheet) -> Sheet:
    return Sheet(Frame(bleached(sheet.render())), np.eye(3), sheet.size)


def compare_print(
    engines: EngineStore, mrz: Mrz, zones: Sequence[Zone], page: Page, page_number: int
) -> dict[str, PrintedField]:
    """Each later zone is tried only for what the earlier left unread."""
    search = _Search(engines, mrz, page_number)
    for number, zone in enumerate(zones):
        quads = find_lines(engines[DETECTOR], _without_colour(zone.sheet) if number else zone.sheet)
        quads = [q for q in quads if not page.is_in_the_mrz(zone.sheet.in_frame(q.mean(axis=0)))]
        lines = search.survey(zone, quads, _THOROUGH if number else _QUICK)
        if search.contradict(zone, lines) or not search.claims.missing:
            break
    return search.fields
