"""TOML and names, as people type them."""

import re
from typing import Any


def as_word(text: str) -> str:
    """One spelling for a key, a column's name or a label."""
    return re.sub(r"[\s-]+", "_", text.strip().casefold())


def folded_keys(value: Any) -> Any:
    """Raises ValueError where two keys of a table differ only in their spelling."""
    if isinstance(value, list):
        return [folded_keys(each) for each in value]
    if not isinstance(value, dict):
        return value
    folded = {as_word(key): folded_keys(each) for key, each in value.items()}
    if len(folded) < len(value):
        words = [as_word(key) for key in value]
        raise ValueError(f"`{max(words, key=words.count)}` is given twice")
    return folded


def toml_advice(error: Exception, text: str) -> str:
    """tomllib's own words seldom name what a word processor or a spreadsheet did."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if re.search("[\u2018\u2019\u201c\u201d\u201e]", line):
        advice = "Use straight quotes, and not curly ones"
    elif ";" in line:
        advice = "Separate a list's items with commas, and end no line with a semicolon"
    elif line.strip() and not re.search(r"[=\[\]{]", line):
        advice = "Start a title or a remark with #"
    else:
        advice = "Write TOML, with text in quotes and dates as 2030-06-15"
    return f"{'it is nested too deeply' if isinstance(error, RecursionError) else error}. {advice}"
