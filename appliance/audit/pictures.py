"""The pictures of referrals, for a site that asks to keep them: encrypted, and soon erased."""

import base64
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from appliance.audit.log import AuditLog
from appliance.errors import BordergateError
from engines.files import write_atomically

# Pictures give way before the log does.
_SPARE_BYTES = 500_000_000


class KeptPictures:
    def __init__(self, folder: Path, log: AuditLog, days: int) -> None:
        self._folder, self._log, self._life_s = folder, log, timedelta(days).total_seconds()

    @property
    def _cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self._log.key.secret("pictures")))

    @property
    def _now_s(self) -> int:
        return int(self._log.time().now.timestamp())

    def keep(self, audit_id: int, pictures: Iterable[tuple[str, bytes]]) -> None:
        """Each is a kind and a JPEG. Raises OSError."""
        kept = [(kind, base64.b64encode(jpeg).decode()) for kind, jpeg in pictures]
        if not (self._life_s and kept):
            return
        self._folder.mkdir(mode=0o700, exist_ok=True)
        disk = os.statvfs(self._folder)
        if disk.f_bavail * disk.f_frsize < _SPARE_BYTES:
            raise OSError("the disk is nearly full")
        now_s, content = self._now_s, {"format": 1, "audit_id": audit_id, "pictures": kept}
        token = self._cipher.encrypt_at_time(json.dumps(content).encode(), now_s)
        write_atomically(self._folder / f"{audit_id}-{now_s}", token, 0o600)

    def _has_expired(self, made_s: int) -> bool:
        """Or is from the future, and so would outstay its time."""
        return not -60 <= self._now_s - made_s < self._life_s or not self._life_s

    def read(self, audit_id: int) -> list[tuple[str, bytes]]:
        for path in self._folder.glob(f"{audit_id}-*"):
            with suppress(InvalidToken):
                token = path.read_bytes()
                content = json.loads(self._cipher.decrypt(token))
                if self._has_expired(self._cipher.extract_timestamp(token)):
                    break
                if content["audit_id"] == audit_id:
                    return [(kind, base64.b64decode(jpeg)) for kind, jpeg in content["pictures"]]
            raise BordergateError(f"{path}: it is damaged, or is not this record's.")
        raise BordergateError(
            f"No pictures are kept for record {audit_id}. They are for a lane's referrals alone, "
            "and last for audit.picture_days."
        )

    def expire(self) -> int:
        """With whatever a power cut left half written. Gives how many went."""
        count = 0
        for path in filter(Path.is_file, self._folder.glob("*")):
            with suppress(FileNotFoundError):
                made, file = path.name.partition("-")[2], path.stat()
                if self._has_expired(int(made if made.isdecimal() else file.st_mtime)):
                    with path.open("r+b", buffering=0) as opened:
                        opened.write(bytes(file.st_size))
                        os.fsync(opened.fileno())
                    path.unlink()
                    count += 1
        if count:
            self._log.append("pictures_erased", {"referrals": count})
        return count
