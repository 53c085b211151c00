"""Each certificate is of a generation, and revoking one moves its holder on to the next."""

from pathlib import Path
from typing import Literal

from cryptography import x509
from cryptography.x509.oid import NameOID
from filelock import FileLock
from pydantic import BaseModel, NonNegativeInt, ValidationError

from appliance.errors import BordergateError
from engines.files import write_atomically


class Generations(BaseModel, extra="forbid"):
    """On a lane, `console` is the latest that it has seen."""

    format: Literal[1] = 1
    console: NonNegativeInt = 0
    lanes: dict[str, NonNegativeInt] = {}


def console_generation(certificate: x509.Certificate) -> int:
    """A console's own; or the console's when a lane's was issued."""
    given = certificate.subject.get_attributes_for_oid(NameOID.GENERATION_QUALIFIER)
    return int(given[0].value) if given else 0


class Revocations:
    def __init__(self, site_folder: Path) -> None:
        self.path = site_folder / "generations.json"

    def read(self) -> Generations:
        try:
            return Generations.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return Generations()
        except ValidationError:
            cause = "damaged, or written by a later version. Put it back"
            raise BordergateError(f"{self.path}: {cause}.") from None

    def advance(self, generation: int, lane: str | None = None) -> None:
        """Of that lane, or of the console. It never goes back."""
        with FileLock(self.path.with_suffix(".lock")):
            held = self.read()
            if lane is None:
                held.console = max(held.console, generation)
            else:
                held.lanes[lane] = max(held.lanes.get(lane, 0), generation)
            write_atomically(self.path, held.model_dump_json(indent=1).encode(), 0o600)
