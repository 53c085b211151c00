"""A site's calibrations on disk. Each is a new, numbered file, and the highest is in force."""

import re
from abc import abstractmethod
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import BaseModel, Field, ValidationError

from appliance.errors import BordergateError
from engines.files import short_digest, write_atomically
from engines.pack import Entry
from engines.store import EngineStore

# Among the packs, so that whatever carries the models carries these.
FOLDER = "calibrations"


class Stored(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    pass


class Calibration(Stored, frozen=True):
    threshold: Annotated[float, Field(gt=0, lt=1)]

    @property
    @abstractmethod
    def roles(self) -> tuple[str, ...]:
        """The models for which alone it holds."""


class Version[Values: Calibration](Stored, frozen=True):
    format: Literal[1]
    made: datetime
    basis: str  # how it was arrived at. It names no file and no person.
    models: dict[str, str]  # a digest of each role's weights, and of how they are used
    values: Values | None  # None returns to the packs' own


def _digest(entry: Entry) -> str:
    return short_digest(f"{entry.sha256} {entry.input.shape} {entry.common_directions}")


class History[Values: Calibration]:
    def __init__(
        self, engines: EngineStore, kind: str, values: type[Values], default: Values | None
    ) -> None:
        self.kind, self.default, self._folder = kind, default, engines.models_dir / FOLDER
        self._schema: type[Version[Values]] = Version[values]  # type: ignore[valid-type]
        self._installed = {role: _digest(model.entry) for role, model in engines.models.items()}

    def _path(self, number: int) -> Path:
        return self._folder / f"{self.kind}-{number}.json"

    def numbers(self) -> list[int]:
        names = (path.name for path in self._folder.iterdir()) if self._folder.exists() else ()
        found = (re.fullmatch(rf"{self.kind}-([1-9][0-9]*)\.json", name) for name in names)
        return sorted(int(each[1]) for each in found if each)

    def read(self, number: int) -> Version[Values]:
        path = self._path(number)
        try:
            return self._schema.model_validate_json(path.read_bytes())
        except ValidationError as error:
            fault = error.errors()[0]
            cause = " ".join([*map(str, fault["loc"]), fault["msg"]])
            mend = f"Restore it, or run `bordergate calibrate revert {self.kind} VERSION`"
            raise BordergateError(f"{path}: not a calibration ({cause}). {mend}.") from error

    def usable(self, version: Version[Values]) -> Values | None:
        """One that was made for other models gives way to nothing: the default might be laxer."""
        if version.values is None:
            return self.default
        # A network that has been installed since would otherwise never be heard.
        is_whole = version.models.keys() >= set(self.default.roles if self.default else ())
        return (
            version.values
            if is_whole and version.models.items() <= self._installed.items()
            else None
        )

    def in_force(self) -> tuple[Values | None, int]:
        if not (numbers := self.numbers()):
            return self.default, 0
        return self.usable(self.read(numbers[-1])), numbers[-1]

    def add(self, values: Values | None, basis: str) -> int:
        roles = values.roles if values else ()
        if absent := set(roles) - self._installed.keys():
            raise BordergateError(f"{min(absent)} is not installed. Run `bordergate models fetch`.")
        models = {role: self._installed[role] for role in roles}
        made = datetime.now(UTC).replace(microsecond=0)
        version = self._schema(format=1, made=made, basis=basis, models=models, values=values)
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            number = max(self.numbers(), default=0) + 1
            write_atomically(self._path(number), version.model_dump_json(indent=1).encode())
        return number
