"""Whether a daemon is running in a state folder, and with what."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from pydantic import BaseModel

from appliance.errors import BordergateError
from appliance.unit.home import Home
from engines.files import write_atomically

_LOCK, _NOTE = "serve.lock", "serving.json"
# Outlasts another command's look at the lock.
_WAIT_S = 0.5


class Serving(BaseModel, frozen=True):
    bundle: str
    profile: str


@contextmanager
def sole_daemon(home: Home, profile: str) -> Iterator[None]:
    try:
        held = FileLock(home.path / _LOCK).acquire(_WAIT_S)
    except Timeout as error:
        raise BordergateError(
            f"{home.path}: a daemon is serving here. Give each lane its own BORDERGATE_HOME."
        ) from error
    with held:
        note = Serving(bundle=home.bundle_id, profile=profile)
        write_atomically(home.path / _NOTE, note.model_dump_json().encode())
        yield


def serving(home: Home) -> Serving | None:
    with suppress(OSError, ValueError):
        note = Serving.model_validate_json((home.path / _NOTE).read_bytes())
        try:
            FileLock(home.path / _LOCK).acquire(0).lock.release()
        except Timeout:
            return note
    return None
