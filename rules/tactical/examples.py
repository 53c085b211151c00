"""Runs each rule on the examples that it carries."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from rules.checks import Result
from rules.tactical.engine import ask
from rules.tactical.pack import Example, Pack, PackError, Rule
from rules.tactical.record import SOURCES, Fields, Record, Value

_TODAY = date(2030, 6, 15)
_VARIABLES = (*SOURCES, "row", "previous", "rows", "line", "today")


def _fields(table: dict[str, Any]) -> Fields:
    return {
        name: Value(Decimal(str(value)) if type(value) in (int, float) else str(value))
        for name, value in table.items()
    }


def _record(variables: dict[str, Any]) -> Record:
    if unknown := variables.keys() - {*_VARIABLES}:
        raise ValueError(f"`{min(unknown)}` is not one of {', '.join(_VARIABLES)}")
    rows = variables.get("rows", [variables[k] for k in ("previous", "row") if k in variables])
    return Record(
        date.fromisoformat(str(variables.get("today", _TODAY))),
        {source: _fields(variables[source]) for source in SOURCES if source in variables},
        [_fields(row) for row in rows],
        lines=list(_fields(variables.get("line", {})).values()),
    )


def _fault(rule: Rule, example: Example) -> str | None:
    try:
        answers = ask(rule, _record(example.variables))
    except (AttributeError, TypeError):
        return 'is not written as { doc.surname = "SPECIMEN" }'
    except ValueError as error:
        return f"cannot be read: {error}"
    if errors := [each.message for each in answers if each.result == Result.ABORTED]:
        return f"stops it. {errors[0].rstrip('.')}"
    if not answers:
        return "is one that it does not apply to. Give it each field that the rule names"
    is_passed = all(each.result == Result.PASSED for each in answers)
    return None if is_passed == example.is_to_pass else "passes" if is_passed else "fails"


def failures(pack: Pack) -> Iterator[PackError]:
    for rule in pack.rules:
        for is_to_pass, key in ((True, "passes"), (False, "fails")):
            own = (each for each in rule.examples if each.is_to_pass == is_to_pass)
            for number, example in enumerate(own, 1):
                if fault := _fault(rule, example):
                    yield PackError(f"{rule.id}: example {number} of `{key}` {fault}", example.line)
