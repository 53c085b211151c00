"""The traveller's languages. Each gettext catalogue is compiled as it is loaded."""

import io
from functools import cache
from gettext import GNUTranslations
from pathlib import Path

from babel.messages import mofile, pofile

NAMES = {
    "en": "English",
    "fr": "Français",
    "es": "Español",
    "de": "Deutsch",
    "nl": "Nederlands",
    "ar": "العربية",
}
RIGHT_TO_LEFT = ("ar",)
LOCALES = Path(__file__).parent / "locales"


@cache
def catalogue(language: str) -> dict[str, str]:
    """Each English text's translation. English itself needs none."""
    if language == "en":
        return {}
    with (LOCALES / f"{language}.po").open("rb") as file:
        source = pofile.read_po(file)
    mofile.write_mo(compiled := io.BytesIO(), source)
    translations = GNUTranslations(io.BytesIO(compiled.getvalue()))
    return {str(each.id): translations.gettext(str(each.id)) for each in source if each.id}
