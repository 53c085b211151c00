"""Asks a pack's rules about a record."""

from collections.abc import Iterator, Mapping, Sequence

from rules.checks import Check, Result
from rules.findings import Evidence, Finding
from rules.profile import PACK_PREFIX
from rules.tactical.language import OF_A_LINE, OF_A_ROW, Expression, ExpressionError
from rules.tactical.pack import Pack, Rule
from rules.tactical.record import Fields, Record, Value

_MOST_CELLS_SHOWN, _MOST_FINDINGS_NAMED = 24, 3
_CODES = {Result.ABORTED: "rule_error", Result.FAILED: "rule_broken", Result.UNDETERMINED: "unread"}


class _Question:
    """One rule, about the document or about one of its rows or lines."""

    def __init__(
        self, rule: Rule, record: Record, own: Mapping[str, Fields], row: int | None
    ) -> None:
        self._rule, self._record, self._row = rule, record, row
        self._sources = {**record.sources, "doc": record.doc, **own}
        self._used: dict[str, Value] = {}

    def _has_fields(self, expression: Expression) -> bool:
        needed = (key for key, is_needed in expression.fields.items() if is_needed)
        has_rows = expression.columns is None or bool(self._record.rows)
        return has_rows and all(name in self._sources.get(source, ()) for source, name in needed)

    def _variables(self, expression: Expression) -> dict[str, object]:
        maps: dict[str, dict[str, object]] = {source: {} for source, _ in expression.fields}
        for source, name in expression.fields:
            if value := self._sources.get(source, {}).get(name):
                self._used[f"{source}.{name}"], maps[source][name] = value, value.for_rules
        rows = []
        for number, row in self._record.in_time if expression.columns is not None else ():
            cells = {name: row[name] for name in row if name in (expression.columns or ())}
            self._used |= {
                f"rows[{number}].{name}": cell
                for name, cell in cells.items()
                if cell.box or cell.value is None
            }
            rows.append({name: cell.for_rules for name, cell in cells.items()})
        return {"today": str(self._record.today), "rows": rows, **maps}

    def _finding(self, result: Result, message: str) -> Finding:
        used = list(self._used.items())[:_MOST_CELLS_SHOWN] if result is not Result.PASSED else ()
        evidence = tuple(Evidence(name, str(value), value.box) for name, value in used)
        return Finding(self._rule.id, result, message, evidence, self._rule.is_log_only, self._row)

    def answer(self) -> Finding | None:
        """None where the rule does not apply: the document lacks a field, or `when` is false."""
        rule = self._rule
        if not all(map(self._has_fields, (*rule.conditions, rule.check))):
            return None
        for expression in (*rule.conditions, rule.check):
            variables = self._variables(expression)
            if unread := [name for name, value in self._used.items() if value.value is None]:
                return self._finding(Result.UNDETERMINED, f"{unread[0]} could not be read.")
            try:
                holds = expression.holds(variables)
            except ExpressionError as error:
                return self._finding(Result.ABORTED, f"The rule cannot be worked out: {error}.")
            if not holds:
                return self._finding(Result.FAILED, rule.says) if expression is rule.check else None
        return self._finding(Result.PASSED, "")


def _questions(rule: Rule, record: Record) -> Iterator[_Question]:
    sources = {source for source, _ in rule.fields}
    if OF_A_LINE in sources:
        yield from (_Question(rule, record, {OF_A_LINE: {"text": e}}, None) for e in record.lines)
    elif sources & {*OF_A_ROW}:
        previous: Fields = {}
        for number, row in record.in_time:
            yield _Question(rule, record, {"row": row, "previous": previous}, number)
            previous = row
    else:
        yield _Question(rule, record, {}, None)


def ask(rule: Rule, record: Record) -> list[Finding]:
    """An answer for each time that the rule applies, passes included."""
    return [answer for question in _questions(rule, record) if (answer := question.answer())]


def _reason(findings: Sequence[Finding]) -> str:
    named = [
        f"{each.rule}{f', row {each.row}' * bool(each.row)}{' (log-only)' * each.is_log_only}: "
        f"{each.message}"
        for each in findings[:_MOST_FINDINGS_NAMED]
    ]
    more = len(findings) - len(named)
    return " ".join(named) + f" And {more} more." * bool(more)


def check_pack(pack: Pack, record: Record) -> Check | None:
    """None if no rule of it applies. A log-only rule has findings, and changes no result."""
    if not (answers := [answer for rule in pack.rules for answer in ask(rule, record)]):
        return None
    found = [each for each in answers if each.result != Result.PASSED]
    found.sort(key=lambda each: (each.is_log_only, list(_CODES).index(each.result)))
    result = found[0].result if found and not found[0].is_log_only else Result.PASSED
    reason = _reason(found) or f"Rules that hold: {len({each.rule for each in answers})}."
    return Check(
        PACK_PREFIX + pack.name, result, _CODES.get(result, "ok"), reason, findings=tuple(found)
    )
