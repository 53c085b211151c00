"""Whether printed lines hold what an MRZ says. The reader is never told what to expect."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from appliance.document.printed.dates import dates_in
from rules.facts import Mrz
from rules.names import VARIANTS, Variants, number_key, spellings, words_of

NUMBER, NAMES, DATES = "document_number", ("surname", "given_names"), ("birth_date", "expiry_date")
_MOST_PIECES = 4
# The reader takes one accent for another.
_ACCENTED: Variants = {
    **VARIANTS,
    **dict.fromkeys("ÄÅÃÂĀ", ("A", "AA", "AE")),
    **dict.fromkeys("ÖØŐÕÔŌΦ", ("O", "OE")),
    **dict.fromkeys("ÜŰŪÛ", ("U", "UE", "UXX")),
    "0": ("O", "OE"),
    "1": ("I",),
}
# It also loses accents, and takes Æ, Þ and ß for E, P and B.
UNACCENTED: Variants = {
    **_ACCENTED,
    "A": ("A", "AA", "AE"),
    "O": ("O", "OE"),
    "U": ("U", "UE", "UXX"),
    "N": ("N", "NXX"),
    "E": ("E", "AE"),
    "P": ("P", "TH"),
    "B": ("B", "SS"),
}
# These spell such letters out, so a lost accent would otherwise stop many of their travellers.
_SPELLING_OUT = ("D", "AUT", "CHE", "LIE", "DNK", "FIN", "ISL", "NOR", "SWE")


def runs(words: Sequence[str], longest: int = _MOST_PIECES) -> Iterator[tuple[range, str]]:
    """Each run of neighbours, joined: spaces, hyphens and apostrophes come and go."""
    for start, stop in combinations(range(len(words) + 1), 2):
        if stop - start <= longest:
            yield range(start, stop), "".join(words[start:stop])


class Claims:
    """What an MRZ says, and which lines have borne it out so far."""

    def __init__(self, mrz: Mrz) -> None:
        fields = (NUMBER, *NAMES, *DATES)
        self.values = {n: v for n in fields if n in mrz.fields and (v := mrz.fields[n].value)}
        self._parts = [(n, word) for n in NAMES for word in self.values.get(n, "").split()]
        self._open = set(range(len(self._parts)))
        # Any of its words, and not only the last.
        self._is_cut = mrz.is_name_cut
        spells_out = mrz.fields["issuing_state"].value in _SPELLING_OUT
        self._variants = UNACCENTED if spells_out else _ACCENTED
        self._names = list(runs([word for _, word in self._parts], len(self._parts)))
        self.missing = list(self.values)

    def missing_words(self, field: str) -> list[str]:
        return [word for at, (n, word) in enumerate(self._parts) if n == field and at in self._open]

    def name_parts(self, text: str, variants: Variants | None = None) -> set[int]:
        """The places, among the MRZ's names, of those that this text holds."""
        printed = {
            spelling
            for _, run in runs(words_of(text))
            for spelling in spellings(run, variants or self._variants)
        }
        return {
            at
            for places, name in self._names
            if name in printed or (self._is_cut and any(each.startswith(name) for each in printed))
            for at in places
        }

    def _holds(self, field: str, text: str) -> bool:
        value = self.values[field]
        if field == NUMBER:
            pieces = runs(words_of(text), len(value))
            return number_key(value) in (number_key(run) for _, run in pieces)
        if len(parts := value.split("-")) == 3:
            return any(each.is_day(*map(int, parts)) for each in dates_in(text))
        # The unknown parts of a birth date are printed as X or 0, or are left out.
        year = rf"(?<!\d)(\d\d{value[2:4]}|(?<=[X0]{{2}}\W){value[2:4]})(?!\d)"
        return not dates_in(text) and bool(re.search(year, text.upper()))

    def hear(self, text: str, *, may_be_a_name: bool) -> list[str]:
        """Returns the fields that this line newly bears out, in whole or in part."""
        helped = [f for f in self.missing if f not in NAMES and self._holds(f, text)]
        named = self._open & self.name_parts(text) if may_be_a_name and self._open else set()
        self._open -= named
        self.missing = [
            f for f in self.missing if (self.missing_words(f) if f in NAMES else f not in helped)
        ]
        return [*helped, *{self._parts[at][0] for at in named}]
