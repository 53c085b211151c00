"""CEL, by its makers' library: an expression ends, and reaches nothing but its variables."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, get_type_hints

from cel_expr_python import cel
from cel_expr_python.ext import ext_math, ext_optional, ext_strings

from rules.names import same_name, same_number
from rules.tactical import functions as f
from rules.tactical.record import LISTS, MRZ_FIELDS, SOURCES

FUNCTIONS: tuple[Callable[..., object], ...] = (
    *(f.add_days, f.add_months, f.add_years, f.days_between, f.years_between),
    *(f.same_amount, f.total, f.part, f.compact, f.digits, f.weighted_sum, f.valid_number),
    *(same_name, same_number),
)
# A rule that names one of these is asked once for each row, or for each line of print.
OF_A_ROW, OF_A_LINE = ("row", "previous"), "line"
_MAPS = (*SOURCES, *OF_A_ROW, OF_A_LINE)
_CLOSED = {"mrz": MRZ_FIELDS, "chip": MRZ_FIELDS, "lists": LISTS, "line": ("text",)}
_LITERAL = r"""[rR]"[^"\n]*"|[rR]'[^'\n]*'|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_REFERENCE = re.compile(rf"(has\s*\(\s*)?(?<![\w.])({'|'.join(_MAPS)})\b(?:\s*\.\s*(\??)(\w+))?")
# These fail only when they are run, so each is run once on its literal argument.
_TRIALS = {"matches": '"".matches({})', "valid_number": 'valid_number({}, "")'}


class ExpressionError(ValueError):
    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(cause)
        self.line = line  # within the expression, from 0


def _declared(function: Callable[..., object]) -> Any:
    types = {str: "STRING", int: "INT", float: "DOUBLE", bool: "BOOL"}
    *given, gives = (
        getattr(cel.Type, types.get(hint, "LIST")) for hint in get_type_hints(function).values()
    )
    overload = cel.Overload(function.__name__, return_type=gives, parameters=given, impl=function)
    return cel.FunctionDecl(function.__name__, [overload])


@cache
def _environment() -> Any:
    fields = cel.Type.Map(cel.Type.STRING, cel.Type.DYN)
    return cel.NewEnv(
        variables={"today": cel.Type.STRING, "rows": cel.Type.List(fields)}
        | dict.fromkeys(_MAPS, fields),
        extensions=[ext_strings.ExtStrings(), ext_math.ExtMath(), ext_optional.ExtOptional()],
        functions=[_declared(function) for function in FUNCTIONS],
    )


def _cause(message: str) -> str:
    first = message.partition("\n")[0]
    return re.sub(r"^[A-Z_]+: (ERROR: <input>:\S+ )?| \(in container ''\)| \[[A-Z_]+\]$", "", first)


@dataclass(frozen=True)
class Expression:
    program: Any
    fields: Mapping[tuple[str, str], bool]  # each that it names, and whether it must be there
    columns: frozenset[str] | None  # those that it names of `rows`, if it uses that
    text: str = ""

    def holds(self, variables: Mapping[str, object]) -> bool:
        """Raises ExpressionError for any answer but true or false."""
        try:
            answer = self.program.eval(data=variables)
        except RuntimeError as error:
            raise ExpressionError(_cause(str(error))) from error
        if answer.type() == cel.Type.BOOL:
            return bool(answer.value())
        is_an_error = answer.type() == cel.Type.ERROR
        raise ExpressionError(_cause(answer.value()) if is_an_error else "it is not true or false")


def _fields(bare: str) -> dict[tuple[str, str], bool]:
    fields: dict[tuple[str, str], bool] = {}
    for found in _REFERENCE.finditer(bare):
        is_tested, source, is_optional, name = found.groups()
        line = bare.count("\n", 0, found.start())
        if not name:
            raise ExpressionError(f"name a field of `{source}`, as in {source}.surname", line)
        if name not in _CLOSED.get(source, [name.lower()]):
            choices = _CLOSED.get(source, [name.lower()])
            nearest = ", ".join(get_close_matches(name.lower(), choices, 1) or choices)
            raise ExpressionError(f"`{source}` has no field `{name}`. It has {nearest}", line)
        fields[source, name] = fields.get((source, name), True) and not (is_tested or is_optional)
    return fields


def compiled(text: str) -> Expression:
    try:
        program = _environment().compile(text)
    except RuntimeError as error:
        place = re.search(r"<input>:(\d+):", str(error))
        raise ExpressionError(_cause(str(error)), int(place[1]) - 1 if place else 0) from error
    if program.return_type() not in (cel.Type.BOOL, cel.Type.DYN):
        raise ExpressionError("it must be true or false")
    for found in re.finditer(rf"\b({'|'.join(_TRIALS)})\(\s*({_LITERAL})\s*[,)]", text):
        try:
            Expression(_environment().compile(_TRIALS[found[1]].format(found[2])), {}, None).holds(
                {}
            )
        except ExpressionError as error:
            raise ExpressionError(str(error), text.count("\n", 0, found.start())) from error
    compared = re.search(r"""[!=]=\s*(["'])[^"'\\\n]*[a-z][^"'\\\n]*\1""", text)
    if compared and "lowerAscii" not in text:
        line = text.count("\n", 0, compared.start())
        raise ExpressionError("text reaches a rule in capitals, so write it in capitals", line)
    bare = re.sub(f"{_LITERAL}|//.*", lambda found: "\n" * found[0].count("\n"), text)
    columns = frozenset(re.findall(r"\.\??(\w+)\b(?!\()", _REFERENCE.sub("", bare)))
    columns |= {literal[1:-1] for literal in re.findall(_LITERAL, text)}
    uses_rows = re.search(r"\brows\b", bare)
    return Expression(program, _fields(bare), columns if uses_rows else None, text)
