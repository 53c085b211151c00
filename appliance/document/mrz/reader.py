"""From a picture to its MRZ. Each further attempt is made only if the last one fell short."""

from collections.abc import Iterable, Iterator
from datetime import date

from appliance.document.mrz.locate import Line, locate
from appliance.document.mrz.reading import Reading, interpret
from appliance.document.mrz.strip import Strip, read_strips
from appliance.document.page import Page
from engines.frame import Floats, Frame
from engines.store import EngineStore
from rules.facts import Gap

ROLES = ("mrz_locator", "mrz_reader", "outline")
_FEWEST_LEGIBLE = 12
# Upside down, only the symmetrical characters can be read.
_UPRIGHT_SHARE = 0.8
_MOST_ZONES = 4


def _best(readings: Iterable[Reading]) -> Reading:
    best = Reading(Gap.NO_MRZ)
    for reading in readings:
        if reading.valid:
            return reading
        best = max(best, reading, key=lambda each: each.merit)
    return best


def _attempts(
    engines: EngineStore, frame: Frame, zone: list[Line], today: date
) -> Iterator[Reading]:
    def read(lines: list[Line]) -> list[Strip]:
        strips = read_strips(engines["mrz_reader"], frame, lines)
        return [strip for strip in strips if strip.legible >= _FEWEST_LEGIBLE]

    def legible(strips: list[Strip]) -> int:
        return sum(strip.legible for strip in strips)

    strips = read(zone)
    if legible(strips) < _UPRIGHT_SHARE * sum(line.length_px / line.pitch_px for line in zone):
        strips = max(strips, read([line.reversed() for line in reversed(zone)]), key=legible)
    if len(strips) >= 2:
        yield interpret(strips, today)
        if again := read([strip.line for strip in strips]):
            yield interpret(again, today)


def read_zones(engines: EngineStore, frame: Frame, region: Floats, today: date) -> list[Reading]:
    zones = locate(engines["mrz_locator"], frame, region)[:_MOST_ZONES]
    return [_best(_attempts(engines, frame, zone, today)) for zone in zones]


def _agreed(readings: list[Reading]) -> Reading:
    """Two documents, each read with confidence, leave it open which one is the traveller's."""
    texts = {each.mrz.lines for each in readings if each.mrz and each.gap is None}
    if len(texts) > 1 or any(each.gap is Gap.SEVERAL_DOCUMENTS for each in readings):
        return Reading(Gap.SEVERAL_DOCUMENTS)
    return _best(readings)


def _regions(page: Page) -> Iterator[Floats]:
    """The whole picture needs no outline. The dewarped page makes a small MRZ larger."""
    yield page.frame.corners
    if page.outline is not None and not page.outline.is_flat:
        yield page.outline.corners


def _read_page(engines: EngineStore, page: Page, today: date) -> Reading:
    readings = []
    for region in _regions(page):
        readings.append(_agreed(read_zones(engines, page.frame, region, today)))
        if readings[-1].valid or readings[-1].gap is Gap.SEVERAL_DOCUMENTS:
            return readings[-1]
    return _best(readings)


def read_mrz(engines: EngineStore, pages: list[Page], today: date) -> tuple[Reading, Page]:
    """The one MRZ of a document, and the page that bears it."""
    readings = {_read_page(engines, page, today): page for page in pages}
    reading = _agreed(list(readings))
    return reading, readings.get(reading, pages[0])
