"""Records of a fictional state's documents, with rules planted in them."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta

import numpy as np
from numpy.random import Generator
from stdnum import damm, luhn, verhoeff

from rules.tactical.functions import add_days, add_years, years_between

Record = dict[str, str]
_LETTERS = [*"ABCDEFGHJKLMNPRSTUVWXYZ"]


class Register:
    """One type of document. Its seed chooses its formats, tables, intervals and check digits."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._prefix = "".join(rng.choice(_LETTERS, rng.integers(1, 3)))
        self._offices = {
            f"OFFICE {c}": f"REGION {rng.integers(4)}" for c in _LETTERS[: rng.integers(6, 14)]
        }
        self._classes = [f"CLASS {c}" for c in _LETTERS[: rng.integers(2, 6)]]
        self._validity = [(10, 10), (5, 5), (5, 10)][rng.integers(3)]
        self._grace_days, self._review_days = -int(rng.integers(2)), int(rng.integers(20, 200))
        self._daily, self._lag_days = int(rng.integers(20, 400)), rng.uniform(1, 30)
        self._scheme = [luhn, verhoeff, damm][rng.integers(3)]
        self._weights, self._modulus = rng.integers(1, 10, 9), int(rng.integers(10, 12))
        self._birth_form = str(rng.choice(["%y%m%d", "%d%m%y"]))

    def _sealed(self, nine: str) -> str:
        return nine + "0123456789X"[int(self._weights @ [*map(int, nine)]) % self._modulus]

    def _number(self, serial: int) -> str:
        return f"{self._prefix}{serial}{self._scheme.calc_check_digit(str(serial))}"

    def record(self, rng: Generator) -> Record:
        issue = date(2018, 1, 1) + timedelta(days := int(rng.integers(2500)))
        birth, office = (
            issue - timedelta(int(rng.integers(300, 28_000))),
            str(rng.choice([*self._offices])),
        )
        serial = int(1_000_000 + self._daily * (days + rng.normal(0, self._lag_days)))
        years = self._validity[years_between(str(birth), str(issue)) >= 18]
        return {
            "document_number": self._number(serial),
            "surname": "".join(rng.choice(_LETTERS, rng.integers(3, 12))),
            "birth_date": str(birth),
            "issue_date": str(issue),
            "expiry_date": add_days(add_years(str(issue), years), self._grace_days),
            "review_date": add_days(str(issue), self._review_days),
            "personal_number": self._sealed(f"{birth:{self._birth_form}}{rng.integers(1000):03}"),
            "file_number": f"{rng.choice(_LETTERS)}{rng.choice(_LETTERS)}-{rng.integers(10**5):05}",
            "office": office,
            "region": self._offices[office],
            "category": str(rng.choice(self._classes)),
            # These follow no rule but their form, and tempt a miner to find one.
            "height": str(int(rng.normal(170, 12))),
            "birthplace": f"TOWN {''.join(_LETTERS[int(d)] for d in str(rng.zipf(1.4)))}",
        }

    def records(self, seed: int, count: int, typos: float = 0) -> list[Record]:
        """`typos` is the share of records in which one field is wrong."""
        rng, breaches = np.random.default_rng(seed), [*dict(self.planted()).values()]
        made = [self.record(rng) for _ in range(count)]
        return [r | rng.choice(np.array(breaches))(r) if rng.random() < typos else r for r in made]

    def planted(self) -> Iterator[tuple[str, Callable[[Record], Record]]]:
        """Each rule, with a change that breaks it and no other."""

        def bumped(text: str) -> str:
            return text[:-1] + ("1" if text[-1] == "0" else "0")

        def later(record: Record) -> Record:
            serial = int(record["document_number"][len(self._prefix) : -1])
            return {"document_number": self._number(serial + 1500 * self._daily)}

        regions = set(self._offices.values())
        yield "format of the number", lambda r: {"document_number": "Q" + r["document_number"][1:]}
        yield "format of the file", lambda r: {"file_number": r["file_number"].replace("-", "")}
        yield "values", lambda r: {"category": f"CLASS {r['surname']}"}
        yield "validity", lambda r: {"expiry_date": add_days(r["expiry_date"], 40)}
        yield "interval in days", lambda r: {"review_date": add_days(r["review_date"], 3)}
        yield "office sets region", lambda r: {"region": min(regions - {r["region"]})}
        yield "serial grows", later
        yield "named check digit", lambda r: {"document_number": bumped(r["document_number"])}
        yield "weighted check digit", lambda r: {"personal_number": bumped(r["personal_number"])}
        yield "number holds birth", lambda r: {"birth_date": add_days(r["birth_date"], -2)}
