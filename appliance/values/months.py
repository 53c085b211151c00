"""Month names in every official language. `make months` writes their table from CLDR."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from anyascii import anyascii

_TABLE = Path(__file__).with_suffix(".txt")
# Doc 9303 has every document give the month in one of these.
ICAO_LANGUAGES = ("en", "fr", "es")
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_SHORTEST_CUT = 3


def _folded(name: str) -> str:
    return re.sub("[^A-Z]", "", anyascii(name).upper())


@cache
def _names(languages: tuple[str, ...]) -> dict[str, frozenset[int]]:
    """Each name, and each start of one, with the months that it can mean. () is every language."""
    meanings: dict[str, set[int]] = defaultdict(set)
    for line in _TABLE.read_text("ascii").splitlines()[1:]:
        language, *months = line.split()
        for month, names in enumerate(months if language in (languages or [language]) else (), 1):
            for name in names.split(","):
                # Within one language, a cut name could pass for another month in English.
                shortest = len(name) if len(languages) == 1 else min(_SHORTEST_CUT, len(name))
                for length in range(shortest, len(name) + 1):
                    meanings[name[:length]].add(month)
    return {name: frozenset(months) for name, months in meanings.items()} | {
        numeral: frozenset([month]) for month, numeral in enumerate(_ROMAN, 1)
    }


def month_words(text: str) -> list[str]:
    """Whole, with the vowel marks that a regular expression takes for no letter."""
    return re.findall(r"[^\s\d.,/|-]+", text)


def months_named(words: Iterable[str], language: str = "") -> frozenset[int]:
    """What all the words that are months can mean, in the nearest languages in which they agree."""
    folded = [_folded(word) for word in words]
    for languages in ((language,), ICAO_LANGUAGES, ()):
        names = _names(languages)
        known = [names["".join(folded)]] if "".join(folded) in names else []
        known = known or [names[word] for word in folded if word in names]
        if known and (agreed := frozenset.intersection(*known)):
            return agreed
    return frozenset()


def _rows() -> Iterator[str]:
    from babel import Locale, localedata
    from babel.core import get_global
    from babel.languages import get_official_languages

    territories = get_global("territory_languages")
    official = {
        name for each in territories for name in get_official_languages(each, de_facto=True)
    }
    yield "# A language, then its names for each month. From Unicode CLDR (Unicode-3.0)."
    for name in filter(localedata.exists, sorted({*official, "ar_SY", "ar_DZ", "ar_MA"})):
        months = Locale.parse(name).months
        spellings = [
            {
                _folded(each)
                for context in ("format", "stand-alone")
                for width in ("wide", "abbreviated")
                if not re.search(r"\d", each := months[context][width][month])
            }
            for month in range(1, 13)
        ]
        if all(spellings):
            yield " ".join([name.partition("_")[0], *(",".join(sorted(s)) for s in spellings)])


if __name__ == "__main__":
    _TABLE.write_text("".join(f"{row}\n" for row in _rows()), "ascii")
