"""Rule discovery on synthetic registers, against a miner that only remembers what it saw."""

import csv
import time
from datetime import date
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from appliance.rulebook.records import read_columns
from appliance.values.spelling import Convention
from bordergate.output import table
from export.synth.records import Record, Register
from rules.discovery.mining import as_pack, discover
from rules.tactical.engine import check_pack
from rules.tactical.pack import Pack, parse_pack
from rules.tactical.record import Record as Asked
from rules.tactical.record import Value

# Seeds below 100 are for development.
TEST_SEEDS = range(100, 120)
_TYPOS = 0.02


def write_records(path: Path, records: list[Record]) -> Path:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path


def mined(records: list[Record]) -> tuple[Pack, float]:
    """From a CSV, with the seconds that it took."""
    with TemporaryDirectory() as folder:
        path, started = write_records(Path(folder, "records.csv"), records), time.perf_counter()
        columns, lines = read_columns(path, Convention(), date.today())
        text = as_pack(discover(columns), lines, None)
        return parse_pack("found", text), time.perf_counter() - started


def fires(pack: Pack, record: Record) -> bool:
    check = check_pack(pack, Asked(date.today(), {"doc": {k: Value(v) for k, v in record.items()}}))
    return bool(check and check.findings)


def score(seed: int) -> dict[str, tuple[list[str], float]]:
    """The planted rules that were missed, and the share of fresh records that were fired on.

    A rule is recovered if nine in ten of the records that break it alone are caught.
    """
    register = Register(seed)
    seen, fresh = register.records(1, 500, _TYPOS), register.records(2, 1000)
    pack, values = mined(seen)[0], {name: {r[name] for r in seen} for name in seen[0]}
    small = {name: each for name, each in values.items() if len(each) <= 100}
    judges = {
        "ours": lambda record: fires(pack, record),
        "baseline": lambda record: any(record[name] not in each for name, each in small.items()),
    }
    return {
        name: (
            [k for k, f in register.planted() if fmean(judge(r | f(r)) for r in fresh[:60]) < 0.9],
            fmean(map(judge, fresh)),
        )
        for name, judge in judges.items()
    }


def main(seeds: range = TEST_SEEDS) -> None:
    scores, planted = [score(seed) for seed in seeds], len([*Register(0).planted()]) * len(seeds)
    rows = []
    for name in scores[0]:
        missed, shares = zip(*(each[name] for each in scores), strict=True)
        recovered = f"{planted - sum(map(len, missed))} of {planted}"
        rows.append([name, recovered, f"{fmean(shares):.2%}", f"{max(shares):.2%}"])
    table(["Miner", "Recovered", "Fires on fresh records", "In the worst register"], rows)
    print("Missed:", [rule for each in scores for rule in each["ours"][0]])
    small, large = (mined(Register(seeds[0]).records(1, n, _TYPOS))[1] for n in (500, 50_000))
    print(f"500 records: {small:.2f} s. 50,000: {large:.1f} s, {large / small:.0f} times as long.")


if __name__ == "__main__":
    main()
