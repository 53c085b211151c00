"""The stored file, and look-ups in it. A certificate is parsed only when a look-up finds it."""

import hashlib
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, ValidationError

from appliance.chip.pki.certificates import Certificate, parse_certificate
from appliance.errors import BordergateError

FILE_NAME = "store.json"
# Doc 9303 has a country issue a CRL at least this often.
_CRL_LIFE = timedelta(90)
_LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC)
# Mainland China, Hong Kong and Macao each have their own.
_SEVERAL_ISSUERS = ("CN",)
_parsed = lru_cache(4096)(parse_certificate)


class Purpose(StrEnum):
    COUNTRY_SIGNER = "country_signer"
    LIST_ROOT = "list_root"
    SEAL_SIGNER = "seal_signer"


class _Stored(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64"
    )


class Entry(_Stored):
    purpose: Purpose
    master_list: str | None  # the one that brought it, if any
    country: str
    key_id: str | None
    subject: str
    issuer: str
    der: bytes

    @classmethod
    def of(cls, each: Certificate, purpose: Purpose, master_list: str | None = None) -> "Entry":
        index = {name: getattr(each, name) for name in ("country", "key_id", "subject", "issuer")}
        return cls(purpose=purpose, master_list=master_list, der=each.der, **index)

    @property
    def certificate(self) -> Certificate:
        return _parsed(self.der)


class MasterList(_Stored):
    signed_at: AwareDatetime
    sha256: str
    signer: bytes  # its certificate, for a later CRL to be held against


class Revocations(_Stored):
    """A key's latest CRL, with all that earlier ones revoked. The first name is its signer's."""

    country: str
    names: tuple[str, ...]
    key_id: str | None
    this_update: AwareDatetime
    next_update: AwareDatetime | None
    number: int
    serials: frozenset[int]
    sha256: str

    @property
    def due(self) -> date:
        return (self.next_update or min(self.this_update, _LAST_TIME) + _CRL_LIFE).date()

    def is_premature(self, today: date) -> bool:
        """It may be tomorrow already where it was issued."""
        return (self.this_update.date() - today).days > 1

    def is_in_date(self, today: date) -> bool:
        return today <= self.due and not self.is_premature(today)


class Contents(_Stored):
    format: Literal[1] = 1
    entries: tuple[Entry, ...] = ()
    master_lists: dict[str, MasterList] = {}  # by their roots' countries
    crls: dict[str, Revocations] = {}  # by a digest of the key that signed each


class TrustError(BordergateError):
    """The store cannot be read, so nothing is trusted."""


class TrustStore:
    def __init__(self, contents: Contents, sha256: str | None = None) -> None:
        self.contents, self.sha256 = contents, sha256
        self._by_country: defaultdict[str, list[Entry]] = defaultdict(list)
        self._by_mark: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for entry in contents.entries:
            self._by_country[entry.country].append(entry)
            self._by_mark[entry.key_id].append(entry)
            self._by_mark[entry.subject].append(entry)

    def of_country(self, country: str, purpose: Purpose) -> list[Entry]:
        return [each for each in self._by_country.get(country, ()) if each.purpose is purpose]

    def count(self, country: str, purpose: Purpose) -> int:
        return len({each.der for each in self.of_country(country, purpose)})

    def issuers(self, key_id: str | None, name: str, *purposes: Purpose) -> list[Certificate]:
        """CA certificates by key identifier, and by name only where either side has none."""
        by_name = [e for e in self._by_mark.get(name, ()) if not (key_id and e.key_id)]
        entries = [*(self._by_mark.get(key_id, ()) if key_id else ()), *by_name]
        found = {each.der: each.certificate for each in entries if each.purpose in purposes}
        return [each for each in found.values() if each.can_anchor]

    def revocations_undone_by(self, other: "TrustStore") -> list[str]:
        """The countries that the other trusts, without a revocation that is known here."""

        def revoked(store: TrustStore, country: str) -> set[int]:
            return {n for crl in store._crls_by_country.get(country, ()) for n in crl.serials}

        countries = {each.country for each in other.contents.entries}
        return sorted(c for c in countries if revoked(self, c) - revoked(other, c))

    def is_seal_signer(self, certificate: Certificate) -> bool:
        held = self.of_country(certificate.country, Purpose.SEAL_SIGNER)
        return any(each.der == certificate.der for each in held)

    def is_revoked(self, country: str, certificate: Certificate) -> bool:
        """Lists often lack the link to a renamed issuer, so any CRL of a country revokes a signer.

        CA certificates repeat their serial numbers, as do the separate issuers of one country.
        """
        crls = self._crls_by_country.get(country, [])
        if certificate.is_ca or country in _SEVERAL_ISSUERS:
            crls = self.crls_for(country, certificate)
        return any(certificate.serial in crl.serials for crl in crls)

    def crls_for(self, country: str, certificate: Certificate) -> list[Revocations]:
        """Those of its issuer, under any key or name that link certificates join to its own."""
        if not (crls := self._crls_by_country.get(country)):
            return []
        links = [{e.subject, e.issuer, e.key_id} - {None} for e in self._by_country[country]]
        marks, before = {certificate.issuer, certificate.issuer_key_id} - {None}, 0
        while len(marks) > before:
            before = len(marks)
            marks = marks.union(*(link for link in links if link & marks))
        return [crl for crl in crls if marks & {crl.key_id, *crl.names}]

    @cached_property
    def _crls_by_country(self) -> dict[str, list[Revocations]]:
        found = defaultdict(list)
        for crl in self.contents.crls.values():
            found[crl.country].append(crl)
        return found


@lru_cache(1)
def _read(path: Path, _stamp: tuple[int, ...]) -> TrustStore:
    data = path.read_bytes()
    return TrustStore(Contents.model_validate_json(data), hashlib.sha256(data).hexdigest())


def open_store(folder: Path) -> TrustStore:
    """As it is now. It is read again only if it has changed, so this suits every traveller."""
    path = folder / FILE_NAME
    try:
        stat = path.stat()
        return _read(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))
    except FileNotFoundError:
        return TrustStore(Contents())
    except OSError as error:
        raise TrustError(f"{path}: {error.strerror}. Give it to this user.") from error
    except ValidationError as error:
        raise TrustError(
            f"{path}: it is damaged, or from a later version. Put it back from a copy, or move it "
            "aside and import again."
        ) from error
