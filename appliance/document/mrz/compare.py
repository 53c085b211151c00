"""Holds a printed MRZ against a signed one, by the rules of BSI TR-03135."""

from appliance.document.mrz.layouts import FILLER, LAYOUTS
from rules.facts import Mrz


def _agree_where_known(ours: str, theirs: str) -> bool:
    return all(FILLER in pair or pair[0] == pair[1] for pair in zip(ours, theirs, strict=True))


def differences(printed: Mrz, signed: Mrz) -> list[str]:
    """The fields that differ in any character, but for fillers in the date of birth."""
    if printed.format != signed.format:
        return ["format"]
    layout, ours, theirs = LAYOUTS[printed.format], "".join(printed.lines), "".join(signed.lines)
    found = []
    for name, span in layout.spans.items():
        with_digit = slice(span.start, span.stop + (name in layout.checked))
        if ours[with_digit] != theirs[with_digit]:
            found.append(name)
    if not found and ours != theirs:
        return ["check_digit"]
    if "birth_date" in found:
        births = [text[layout.covered("birth_date")] for text in (ours, theirs)]
        if births[0] != births[1] and _agree_where_known(*births):
            found.remove("birth_date")
    # A long number runs on into the optional data.
    numbers = {each.fields["document_number"].value for each in (printed, signed)}
    return list(dict.fromkeys([*found, *["document_number"] * (len(numbers) > 1)]))


def holder_differences(one: Mrz, other: Mrz) -> list[str]:
    """Between two documents of one person, either of which may have cut the surname short."""
    ours, theirs = ({name: f.value or "" for name, f in mrz.fields.items()} for mrz in (one, other))
    found = [name for name in ("birth_date", "nationality") if ours.get(name) != theirs.get(name)]
    shorter, longer = sorted((each["surname"].replace(" ", "") for each in (ours, theirs)), key=len)
    is_cut = any(not each.get("given_names") for each in (ours, theirs))
    return found + ["surname"] * (not (longer.startswith(shorter) if is_cut else longer == shorter))
