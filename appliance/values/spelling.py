"""One spelling for digits and signs, and the conventions of a locale."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

_SIGNS = str.maketrans("\u066b\u066c\u060c\u2212\u2010\u2013\u2014\u2019\u060d", ".',----'/")


class AmbiguousError(ValueError):
    """The text has two meanings, and nothing says which is meant."""


def plain(text: str) -> str:
    """With ASCII digits in place of any script's, and no marks of direction."""
    if not text.isascii():
        text = "".join(
            str(unicodedata.decimal(c, c))
            for c in unicodedata.normalize("NFKC", text).translate(_SIGNS)
            if unicodedata.category(c) != "Cf"
        )
    return " ".join(text.split())


@dataclass(frozen=True)
class Convention:
    """What is left empty is not known, and so is never guessed."""

    language: str = ""
    script: str = "Latn"
    order: str = ""  # of a date's parts: dmy, mdy or ymd
    decimal_sign: str = ""


@cache
def convention(locale: str) -> Convention:
    """From CLDR. Raises ValueError for a locale that it does not know."""
    if not locale:
        return Convention()
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global, parse_locale

    try:
        known = Locale.parse(locale.strip().replace("-", "_"))
    except (UnknownLocaleError, ValueError) as error:
        raise ValueError(f"`{locale}` is not a locale. Write one such as de_DE or ar_SA") from error
    likely = get_global("likely_subtags").get(known.language, "und_Latn")
    order = "".join(dict.fromkeys(re.findall("[dmy]", known.date_formats["short"].pattern.lower())))
    # Whether the day or the month comes first in English depends on the country.
    is_open = known.language == "en" and not known.territory
    return Convention(
        known.language,
        known.script or parse_locale(likely)[2] or "Latn",
        "" if is_open else order,
        known.number_symbols["latn"]["decimal"],
    )
