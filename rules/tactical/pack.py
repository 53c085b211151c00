"""A pack of rules, from TOML. Every mistake is given with its line."""

import hashlib
import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rules.tactical.language import OF_A_LINE, OF_A_ROW, Expression, ExpressionError, compiled
from rules.typed import as_word, folded_keys, toml_advice

SHIPPED = Path(__file__).parent / "packs"
LARGEST_BYTES, MOST_RULES = 2_000_000, 1000
NAME = re.compile(r"[a-z0-9][a-z0-9_]{0,63}")
_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*rules?[ \t]*\]\]", re.I | re.M)
_LEVELS = {"advisory": False, "log_only": True}
_PACK_KEYS = {"format": int, "when": str, "rule": list}
_RULE_KEYS = {
    **dict.fromkeys(("id", "says", "when", "check", "level", "support"), str),
    **dict.fromkeys(("passes", "fails", "exceptions"), list),
}
_KINDS = {str: "text in quotes", list: "a list in square brackets", int: "a number"}


class PackError(ValueError):
    def __init__(self, cause: str, line: int) -> None:
        super().__init__(f"line {line}: {cause}")
        self.cause, self.line = cause, line


@dataclass(frozen=True)
class Example:
    variables: dict[str, Any]
    is_to_pass: bool
    line: int


@dataclass(frozen=True)
class Rule:
    id: str  # the pack's name, a full stop, and its own
    says: str  # what is wrong when the check is false
    conditions: tuple[Expression, ...]
    check: Expression
    is_log_only: bool
    examples: tuple[Example, ...]
    line: int
    level_line: int

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        """Each that it names, by its source."""
        return list(dict.fromkeys(k for e in (*self.conditions, self.check) for k in e.fields))


@dataclass(frozen=True)
class Pack:
    name: str
    sha256: str
    rules: tuple[Rule, ...]

    @cached_property
    def description(self) -> str:
        """In JSON, for the audit log. It leaves out the examples, which may be of real people."""
        rules = [
            {
                "rule": rule.id,
                "when": [each.text for each in rule.conditions],
                "check": rule.check.text,
                "says": rule.says,
                "log_only": rule.is_log_only,
            }
            for rule in self.rules
        ]
        return json.dumps({"pack": self.name, "sha256": self.sha256, "rules": rules})


class _Section:
    """A table, with the text that it was parsed from. tomllib keeps no places."""

    def __init__(self, table: object, keys: Mapping[str, type], text: str, span: slice) -> None:
        self._text, self._span = text, span
        if not isinstance(table, dict):
            raise self.error("", "start each rule with [[rule]]")
        self.table: dict[str, Any] = table
        for key, value in table.items():
            if key not in keys:
                raise self.error(key, f"`{key}` is not one of {', '.join(keys)}")
            if not isinstance(value, keys[key]):
                raise self.error(key, f"`{key}` must be {_KINDS[keys[key]]}")

    def line(self, key: str = "") -> int:
        """Where the key's value starts, or else the section."""
        pattern = rf"^[ \t]*{re.escape(key)}[ \t]*=[ \t]*('''\n|\"\"\"\n)?"
        found = re.search(pattern, self._text[self._span], re.I | re.M)
        return self._text.count("\n", 0, self._span.start + (found.end() if found else 0)) + 1

    def error(self, key: str, cause: str, further: int = 0) -> PackError:
        return PackError(cause, self.line(key) + further)

    def expressions(self, key: str) -> tuple[Expression, ...]:
        try:
            return (compiled(self.table[key]),) if key in self.table else ()
        except ExpressionError as error:
            raise self.error(key, f"`{key}`: {error}", error.line) from error


def _rule(pack: str, section: _Section, conditions: tuple[Expression, ...]) -> Rule:
    table = section.table
    if lacking := [key for key in ("id", "says", "check") if key not in table]:
        raise section.error("", f"this rule has no `{lacking[0]}`")
    if not NAME.fullmatch(own := as_word(table["id"])):
        raise section.error("id", "an id has up to 64 letters, digits and underscores")
    if (level := as_word(table.get("level", "advisory"))) not in _LEVELS:
        raise section.error("level", f"`level` is {' or '.join(_LEVELS)}")
    examples = []
    for key in ("passes", "fails"):
        if not all(isinstance(each, dict) for each in table.get(key, ())):
            raise section.error(key, 'write each example as { doc.surname = "SPECIMEN" }')
        examples += [Example(e, key == "passes", section.line(key)) for e in table.get(key, ())]
    conditions, [check] = conditions + section.expressions("when"), section.expressions("check")
    sources = {source for each in (*conditions, check) for source, _ in each.fields}
    if OF_A_LINE in sources and sources & {*OF_A_ROW}:
        raise section.error("check", "a rule is about rows or about lines, and not both")
    places = section.line(), section.line("level")
    return Rule(
        f"{pack}.{own}", table["says"], conditions, check, _LEVELS[level], tuple(examples), *places
    )


def parse_pack(name: str, text: str) -> Pack:
    """Raises PackError."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        table = folded_keys(tomllib.loads(_HEADER.sub("[[rule]]", text)))
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = int(place[1]) if place else text.rstrip().count("\n") + 1
        raise PackError(toml_advice(error, text), line) from error
    starts = [found.start() for found in _HEADER.finditer(text)]
    top = _Section(table, _PACK_KEYS, text, slice(0, starts[0] if starts else None))
    if table.get("format", 1) != 1:
        raise top.error("format", "this version reads format 1")
    if not 0 < len(table.get("rule", ())) == len(starts) <= MOST_RULES:
        raise top.error("rule", f"a pack has 1 to {MOST_RULES} rules, each under a line [[rule]]")
    conditions, rules = top.expressions("when"), {}
    for each, start, stop in zip(table["rule"], starts, [*starts[1:], None], strict=True):
        section = _Section(each, _RULE_KEYS, text, slice(start, stop))
        if (rule := _rule(name, section, conditions)).id in rules:
            raise section.error("id", "an earlier rule has this id")
        rules[rule.id] = rule
    return Pack(name, hashlib.sha256(text.encode()).hexdigest(), tuple(rules.values()))
