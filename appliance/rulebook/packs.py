"""The packs in force: the shipped ones, and a site's own."""

import logging
from functools import cache
from pathlib import Path

from appliance.errors import InputError
from appliance.text import decoded
from engines.files import write_atomically
from rules.tactical.examples import failures
from rules.tactical.pack import LARGEST_BYTES, NAME, SHIPPED, Pack, PackError, parse_pack
from rules.typed import as_word

_log = logging.getLogger(__name__)
_RESERVED = "lists"


def located(error: PackError, path: Path) -> InputError:
    """As compilers write it, so that an editor can go to the line."""
    return InputError(f"{error.cause}.", f"{path}:{error.line}")


def pack_text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"not a file of at most {LARGEST_BYTES // 10**6} MB.", path)
    return decoded(path.read_bytes())


def _parsed(path: Path, text: str) -> Pack:
    if not NAME.fullmatch(name := as_word(path.stem)):
        raise InputError("name the file with letters, digits and underscores alone.", path)
    try:
        return parse_pack(name, text)
    except PackError as error:
        raise located(error, path) from error


def read_pack(path: Path) -> Pack:
    return _parsed(path, pack_text(path))


def _proven(path: Path, text: str) -> Pack:
    """A site's pack, whose examples hold."""
    if (pack := _parsed(path, text)).name == _RESERVED:
        raise InputError(f"no site's pack can replace `{_RESERVED}`. Rename the file.", path)
    if failure := next(failures(pack), None):
        raise located(failure, path)
    return pack


def site_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[Tt][Oo][Mm][Ll]"))


def files_in_force(folder: Path) -> dict[str, Path]:
    """A site's pack takes the place of a shipped one of its name."""
    return {as_word(path.stem): path for path in (*site_files(SHIPPED), *site_files(folder))}


def install(path: Path, folder: Path) -> Pack:
    pack = _proven(path, text := pack_text(path))
    namesakes = [each for each in site_files(folder) if as_word(each.stem) == pack.name]
    write_atomically(namesakes[-1] if namesakes else folder / f"{pack.name}.toml", text.encode())
    return pack


@cache
def shipped() -> dict[str, Pack]:
    return {path.stem: read_pack(path) for path in site_files(SHIPPED)}


class Packs:
    """Raises InputError for a bad pack at the start. Later, a bad one leaves the working ones."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._seen = self._state()
        self._packs = self._load()

    def _state(self) -> dict[Path, tuple[int, int, int]]:
        stats = {path: path.stat() for path in (site_files(self._folder) if self._folder else ())}
        return {path: (each.st_ino, each.st_mtime_ns, each.st_size) for path, each in stats.items()}

    def _load(self) -> list[Pack]:
        own = (_proven(path, pack_text(path)) for path in self._seen)
        return list((shipped() | {pack.name: pack for pack in own}).values())

    def in_force(self) -> list[Pack]:
        try:
            if (state := self._state()) != self._seen:
                self._seen = state
                self._packs = self._load()
        except (InputError, OSError) as error:
            _log.error("The rules stay as they were. %s", error)
        return self._packs
