"""A template's file. Its boxes are x0, y0, x1, y1 on the example, once that is level."""

import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self

import tomli_w
from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, ValidationError, model_validator

from appliance.errors import InputError
from appliance.text import decoded
from appliance.values.spelling import convention
from engines.files import write_atomically
from rules.typed import as_word, folded_keys, toml_advice

FEWEST_KEYWORDS, _MOST = 2, 200
_LARGEST_BYTES = 1_000_000
type Kind = Literal["text", "date", "amount", "signature"]
type Place = Literal["page", "header", "footer"]


def _has_area(box: tuple[float, ...]) -> tuple[float, ...]:
    if not (box[0] < box[2] and box[1] < box[3]):
        raise ValueError("a box is x0, y0, x1, y1, from its top left to its bottom right")
    return box


def _locale(name: str) -> str:
    convention(name)
    return name


type Rect = Annotated[
    tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat], AfterValidator(_has_area)
]
type Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,63}$")]


class Keyword(BaseModel, frozen=True, extra="forbid"):
    text: Annotated[str, Field(min_length=2, max_length=200)]
    box: Rect
    # A header stands over a column. A footer lies under the table, and moves as that grows.
    place: Place = "page"


class Mask(BaseModel, frozen=True, extra="forbid"):
    name: Name
    type: Kind = "text"
    box: Rect
    keyword: str = ""  # the text of the footer that it moves with
    reader: str = ""  # by default, the one for the locale's script


class Template(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    locale: Annotated[str, AfterValidator(_locale)] = ""
    newest_first: bool = False
    keywords: Annotated[list[Keyword], Field(max_length=_MOST)]
    fields: Annotated[list[Mask], Field(max_length=_MOST)] = []
    columns: Annotated[list[Mask], Field(max_length=_MOST)] = []

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if sum(each.place != "footer" for each in self.keywords) < FEWEST_KEYWORDS:
            raise ValueError(f"it needs {FEWEST_KEYWORDS} keywords or more, above any table")
        for masks in (self.fields, self.columns):
            if len({mask.name for mask in masks}) < len(masks):
                raise ValueError("two masks have one name")
        footers = {"", *(each.text for each in self.keywords if each.place == "footer")}
        if strays := {mask.keyword for mask in self.fields} - footers:
            raise ValueError(f"no footer has the text `{min(strays)}`")
        return self


def faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}".lstrip(
            ": "
        )
        for each in error.errors()
    )


def read_template(path: Path) -> Template:
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"larger than {_LARGEST_BYTES // 10**6} MB.", path)
    text = decoded(path.read_bytes())
    try:
        return Template.model_validate(folded_keys(tomllib.loads(text)))
    except ValidationError as error:
        raise InputError(f"{faults(error)}.", path) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{toml_advice(error, text)}.", path) from error


def template_path(folder: Path, name: str) -> Path:
    return folder / "templates" / f"{name}.toml"


def read_templates(folder: Path | None, only: str | None = None) -> dict[str, Template]:
    """From a site's `rules` folder."""
    found = sorted(folder.glob("templates/[!.]*.toml")) if folder else []
    paths = {as_word(path.stem): path for path in found}
    if only and as_word(only) not in paths:
        raise InputError(f"no such template. The unit has {', '.join(paths) or 'none'}.", only)
    return {n: read_template(p) for n, p in paths.items() if not only or n == as_word(only)}


def write_template(path: Path, template: Template) -> None:
    table = {"format": template.format} | template.model_dump(exclude_defaults=True)
    write_atomically(path, tomli_w.dumps(table).encode())
