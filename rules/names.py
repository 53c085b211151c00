"""Printed names in the letters of an MRZ, by Doc 9303's transliteration."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import islice, permutations, product

from anyascii import anyascii

Variants = Mapping[str, Sequence[str]]
# Where an issuer has a choice. Any other letter loses its marks.
VARIANTS: Variants = {
    "Ä": ("AE", "A"),
    "Å": ("AA", "A"),
    "Ö": ("OE", "O"),
    "Ø": ("OE", "O"),
    "Ő": ("OE", "O"),
    "Ü": ("UE", "U", "UXX"),
    "Ű": ("UE", "U"),
    "Ñ": ("N", "NXX"),
    "Đ": ("D", "DJ"),
    "Ð": ("D", "DJ"),
    "Ə": ("A", "E"),
}
_MOST_SPELLINGS = 512
_SHORTEST_CUT = 15


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text.upper()))


def _ascii(text: str) -> str:
    return re.sub("[^A-Z0-9]", "", anyascii(text).upper())


def spellings(word: str, variants: Variants = VARIANTS) -> set[str]:
    """Each way in which an MRZ may have this word, which is in capitals."""
    choices = [variants.get(letter) or [_ascii(letter)] for letter in word]
    return {"".join(each) for each in islice(product(*choices), _MOST_SPELLINGS)}


def name_key(name: str) -> str:
    """The same for every transliteration of a name, and for a few other names too."""
    letters = "".join(VARIANTS.get(c, [_ascii(c)])[0] for c in "".join(words_of(name)))
    return re.sub("(?<=[AOU])[AE]+|(?<=[NU])XX|(?<=D)J", "", letters)


def same_name(one: str, other: str) -> bool:
    """Either may leave out later words, or be cut short if it is long."""
    for part, whole in permutations(map(words_of, (one, other))):
        forms = spellings("".join(part)) - {""}
        starts = {s for count in range(len(whole)) for s in spellings("".join(whole[: count + 1]))}
        cut = tuple(form for form in forms if len(form) >= _SHORTEST_CUT)
        if forms & starts or any(start.startswith(cut) for start in starts):
            return True
    return False


def number_key(number: str) -> str:
    """Without separators, and with the letters that print like digits as digits."""
    return _ascii(number).replace("O", "0").replace("I", "1")


def same_number(one: str, other: str) -> bool:
    return number_key(one) == number_key(other)
