"""A private JSON file that the running pages read while a command changes it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from kiosk_ui.errors import SetupError


class Stored[Content: BaseModel]:
    def __init__(self, path: Path, model: type[Content]) -> None:
        self._path, self._model = path, model

    def read(self) -> Content:
        try:
            return self._model.model_validate_json(self._path.read_bytes())
        except FileNotFoundError:
            return self._model()
        except ValidationError:
            cause = "damaged, or written by a later version. Put it back, or remove it"
            raise SetupError(f"{self._path}: {cause}.") from None

    @contextmanager
    def changing(self) -> Iterator[Content]:
        folder = self._path.parent
        folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._path.with_suffix(".lock")):
            yield (content := self.read())
            with NamedTemporaryFile("wb", buffering=0, dir=folder, delete=False) as staged:
                staged.write(content.model_dump_json(indent=1).encode())
                os.fsync(staged.fileno())
            Path(staged.name).replace(self._path)
