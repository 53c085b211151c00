"""The bundles that a unit has unpacked. One file says which is active, and what came before."""

import shutil
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

from appliance.errors import BordergateError
from engines.files import write_atomically

# The active bundle, and two to roll back to.
_KEPT = 3
# Stands in the history for the unit's own folders.
NO_BUNDLE = "none"


class _State(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1]
    history: list[Annotated[str, StringConstraints(pattern=f"^([0-9a-f]{{16}}|{NO_BUNDLE})$")]]


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.folder, self._state = folder, folder / "state.json"

    def history(self) -> list[str]:
        """Ids, oldest first. The last is active."""
        try:
            return _State.model_validate_json(self._state.read_bytes()).history or [NO_BUNDLE]
        except FileNotFoundError:
            return [NO_BUNDLE]
        except ValueError as error:
            raise BordergateError(
                f"{self._state}: it is damaged, or from a later version. "
                "Delete it, and install the bundle again."
            ) from error

    def place(self, bundle_id: str) -> Path | None:
        return None if bundle_id == NO_BUNDLE else self.folder / bundle_id

    def active(self) -> Path | None:
        return self.place(self.history()[-1])

    def switch_to(self, history: list[str]) -> None:
        """The one step that changes what is in force."""
        kept = _State(format=1, history=history[-_KEPT:])
        write_atomically(self._state, kept.model_dump_json().encode())

    def tidy(self, in_use: str | None) -> None:
        """Deletes the bundles that have left the history, and what an interruption left behind."""
        kept = [*self.history(), in_use]
        for path in self.folder.iterdir():
            if path.is_dir() and path.name not in kept:
                shutil.rmtree(path)
