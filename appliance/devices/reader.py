"""The document reader. A real one's driver is a client of `Session`."""

from pathlib import Path
from typing import Protocol

from appliance.chip.files import ChipFiles
from appliance.document.scan import Scan
from appliance.errors import BordergateError
from appliance.images.footage import pictures_among

_NOT_PAGES = ("infrared", "ultraviolet", "boarding_pass")


class Reader(Protocol):
    def take(self) -> Scan | None:
        """A document that was laid on it since the last call. Raises InputError."""


class SimulatedReader:
    """A folder that is moved into its own counts as a document being laid. It changes no file."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise BordergateError(
                "devices.reader: give camera, client, or a folder that exists, to simulate one."
            )
        self._folder = folder
        self._seen = self._documents()

    def _documents(self) -> set[Path]:
        return {path for path in self._folder.glob("[!.]*") if path.is_dir()}

    def take(self) -> Scan | None:
        before, self._seen = self._seen, self._documents()
        if not (laid := max(self._seen - before, default=None)):
            return None
        named = {path.stem.lower(): path for path in laid.iterdir()}
        pages = [p for p in pictures_among(laid.iterdir()) if p.stem.lower() not in _NOT_PAGES]
        infrared, ultraviolet, boarding_pass = map(named.get, _NOT_PAGES)
        chip = ChipFiles.read(named["chip"]) if "chip" in named else None
        return Scan.read(pages, infrared, ultraviolet, chip, boarding_pass)
