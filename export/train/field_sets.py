"""Splits a site's fonts and backgrounds into those to learn from, and those to measure on."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib.font_manager import findSystemFonts

from appliance.errors import BordergateError, InputError
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from appliance.images.footage import pictures_among, spread
from engines.frame import Pixels
from export.synth.fields import Values, family, glyph, has_glyphs

_HELD_OUT = 5  # one in so many
_MOST_BACKGROUNDS, _LONGEST_SIDE_PX = 100, 2400
Families = dict[str, list[Path]]


def _shapes(font: Path, values: Values) -> bytes:
    return hashlib.sha256(b"".join(glyph(font, c).tobytes() for c in values.digits)).digest()


def font_families(
    folders: Sequence[Path], values: Values, held: Sequence[str]
) -> tuple[Families, Families]:
    """`held` has the starts of family names. No font that shares their digits is learnt from."""
    needed, found = "".join(filter(str.isalnum, values.alphabet)), defaultdict(list)
    for path in sorted(map(Path, findSystemFonts([*map(str, folders)] or None))):
        if has_glyphs(path, needed):
            found[family(path)].append(path)
    kin = sorted(
        {name.split()[0].lower() for name in found},
        key=lambda n: hashlib.sha256(n.encode()).digest(),
    )
    starts = tuple(each.lower() for each in held or kin[::_HELD_OUT])
    unseen = {name: fonts for name, fonts in found.items() if name.lower().startswith(starts)}
    taken = {_shapes(font, values) for fonts in unseen.values() for font in fonts}
    seen: Families = defaultdict(list)
    for name, font in ((n, f) for n in found if n not in unseen for f in found[n]):
        if (shapes := _shapes(font, values)) not in taken:
            seen[name].append(font)
            taken.add(shapes)
    if not (seen and unseen):
        raise BordergateError(
            f"Families of fonts with these characters: {', '.join(found) or 'none'}. "
            "One is needed to learn from, and another to measure on. "
            "Give more with --fonts, or change --test-font."
        )
    return seen, unseen


def backgrounds(folder: Path) -> tuple[list[Pixels], list[Pixels]]:
    paths = spread(pictures_among(folder.rglob("*")), _MOST_BACKGROUNDS)
    if len(paths) < 2:
        raise InputError("give a folder with two pictures of blank paper or more.", folder)
    frames = (decode(ImageFile.read(path)) for path in paths)
    pictures = [each.halved((max(each.size) // _LONGEST_SIDE_PX).bit_length()) for each in frames]
    return [p for at, p in enumerate(pictures) if at % _HELD_OUT], pictures[::_HELD_OUT]
