"""IATA's bar-coded boarding pass (Resolution 792). Its own signature, if any, is not verified."""

import re
from datetime import date, timedelta
from itertools import count
from string import ascii_lowercase, ascii_uppercase

from appliance.chip.errors import parsing
from rules.pass_checks import BoardingPass, Leg

START = re.compile(r"M[1-4][^\n\r]{20}", re.I)
# Booking, from, to, carrier, flight, day, cabin, seat, sequence, status; and the size of the rest.
_LEG = re.compile(
    r"(.{7})([A-Z ]{3})([A-Z ]{3})(.{3})(.{5})([\d ]{3})(.)(.{4})(.{5})(.)([\dA-F ]{2})", re.A
)
_LEG_LENGTH, _FIRST_LEG = 37, 23
# Only ASCII changes case: ß would become two letters, and so shift every field after it.
_CAPITALS = str.maketrans(ascii_lowercase + "\xa0", ascii_uppercase + " ")
_ISSUED = re.compile(r">.([\dA-F]{2})...(\d)(\d{3})", re.A)


def _day_in(year: int, day: int) -> date | None:
    found = date(year, 1, 1) + timedelta(day - 1)
    return found if found.year == year else None


def _issued(conditional: str, today: date) -> date | None:
    """Only the year's last digit is given. It may be tomorrow already where the pass was issued."""
    if not (found := _ISSUED.match(conditional)) or int(found[1], 16) < 7:
        return None
    latest = (today + timedelta(1)).year
    return _day_in(latest - (latest - int(found[2])) % 10, int(found[3]))


def _flight_date(text: str, issued: date | None, today: date) -> date | None:
    """A flight has no year: it is the first such day from the pass's issue, or the nearest."""
    if not text.strip():
        return None
    if not 1 <= (day := int(text)) <= 366:
        raise ValueError(f"a flight is on day {day} of the year")
    days = (_day_in(year, day) for year in count((issued or today).year - 1))
    if issued:
        # Across the date line, a pass is issued on the day after its flight.
        return next(each for each in days if each and each >= issued - timedelta(1))
    near = [each for _, each in zip(range(9), days, strict=False) if each]
    return min(near, key=lambda each: abs(each - today))


def parse_boarding_pass(text: str, today: date) -> BoardingPass:
    """Editors and scanners drop trailing spaces, so text that ends within a leg's rest is whole."""
    with parsing("The boarding pass"):
        text, at, legs, issued = text.translate(_CAPITALS), _FIRST_LEG, [], None
        if not START.match(text):
            raise ValueError("it does not start with M, the number of legs and a name")
        for number in range(1, int(text[1]) + 1):
            if not (found := _LEG.fullmatch(text[at : at + _LEG_LENGTH])):
                raise ValueError(f"leg {number} is cut short or out of place. Keep every space")
            *fields, size = (each.strip() for each in found.groups())
            start = at + _LEG_LENGTH
            at = start + int(size or "0", 16)
            issued = _issued(text[start:at], today) if number == 1 else issued
            booking, origin, destination, carrier, flight, day, cabin, seat, sequence, _ = fields
            when = _flight_date(day, issued, today)
            legs.append(
                Leg(booking, origin, destination, carrier, flight, when, cabin, seat, sequence)
            )
        return BoardingPass(text[2:22].rstrip(), issued, tuple(legs))
