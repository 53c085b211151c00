"""Liveness error rates, as JSON, tables and plots."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean, pstdev

import numpy as np

from bordergate.measuring import Plots, Results, Section, rates_row
from bordergate.output import Row
from engines.frame import Floats
from export.evaluate.pad_rates import PadPoint, PadTrials
from export.evaluate.pad_runs import FoldResult
from export.evaluate.rates import Tradeoff, percent, trials_to_show

_MOST_SPECIES_DRAWN = 5


def add_overall(
    results: Results, test: PadTrials, threshold: float | None, matches: Floats | None
) -> None:
    point, eer = test.at(threshold), test.equal_error()
    has_no_score = ~test.is_scored
    rates = {
        "apcer": point.apcer,
        "bpcer": point.bpcer,
        "acer": point.acer,
        "eer": eer,
        "apnrr": test.rate(has_no_score, test.is_attack),
        "bpnrr": test.rate(has_no_score, ~test.is_attack),
        "iapmr": None,
        "iapar": None,
    }
    if matches is not None:
        aimed = test.is_attack & np.isfinite(matches)
        rates["iapmr"] = test.rate(matches == 1, aimed)
        if threshold is not None:
            rates["iapar"] = test.rate((matches == 1) & (test.scores < threshold), aimed)
    counts = {"bona_fide": int((~test.is_attack).sum()), "attacks": int(test.is_attack.sum())}
    results.row |= {"presentations": len(test.scores), **counts, "subjects": test.subjects}
    results.row |= rates_row(apcer_by_species=point.apcer_by_species, **rates)
    rows: list[tuple[str, object]] = [
        ("Bona fide presentations", counts["bona_fide"]),
        ("Attacks", counts["attacks"]),
        ("Subjects", test.subjects),
        ("Threshold", results.row["threshold"]),
        ("APCER: attacks passed, of the worst species", point.apcer),
        ("BPCER: false alarms", point.bpcer),
        ("ACER: their mean", point.acer),
        ("EER, of all species together", eer),
        ("APNRR: attacks with no score", rates["apnrr"]),
        ("BPNRR: bona fide with no score, who would retry", rates["bpnrr"]),
        ("IAPMR: attacks that match the portrait", rates["iapmr"]),
        ("IAPAR: attacks that match it and pass", rates["iapar"]),
    ]
    if eer and eer.low > 0.5:
        results.notes.append("This is worse than chance. Check the labels, and --higher-is.")
    by_species = [[n, int(m.sum()), point.apcer_by_species.get(n)] for n, m in test.species.items()]
    results.sections += [
        Section("Liveness", ["Measure", "Value"], rows),
        Section("By species", ["Species", "Scored", "APCER"], by_species),
    ]


def point_row(point: PadPoint) -> Row:
    return rates_row(**vars(point))


def add_at_apcers(
    results: Results, test: PadTrials, dev: PadTrials | None, apcers: Sequence[float]
) -> None:
    """With no development split, they are points on the test's own curve."""
    results.row["at_apcer"], rows = [], []
    counts = [(int(among.sum()), name) for name, among in (dev or test).species.items()]
    fewest, rarest = min(counts, default=(0, "this set"))
    for target in apcers:
        point = test.at((dev or test).threshold_at_apcer(target))
        results.row["at_apcer"].append({"target": target, **point_row(point)})
        too_few = f"it takes {trials_to_show(target):,} of each species, and {rarest} has {fewest}"
        rows.append([percent(target), point.apcer or too_few, point.bpcer])
    title = f"At a fixed APCER, on {'the development split' if dev else 'these scores'}"
    results.sections.append(Section(title, ["Target", "APCER", "BPCER"], rows))


def _spread(points: Sequence[PadPoint], name: str) -> str | None:
    rates = [rate.rate for point in points if (rate := getattr(point, name))]
    return f"{percent(fmean(rates))} ± {percent(pstdev(rates))}" if rates else None


def add_protocols(results: Results, folds: Sequence[FoldResult], sign: int) -> None:
    results.row["protocols"] = [
        vars(fold)
        | {"threshold": sign * fold.threshold}
        | {side: point_row(getattr(fold, side)) for side in ("seen", "unseen")}
        for fold in folds
    ]
    cells = [(side, name) for name in ("apcer", "bpcer", "acer") for side in ("seen", "unseen")]
    headings = ["Held out", *(f"{name.upper()}, {side}" for side, name in cells)]
    for protocol, grouped in groupby(folds, lambda fold: fold.protocol):
        own = list(grouped)
        rows = [[f.held_out, *(getattr(getattr(f, s), name) for s, name in cells)] for f in own]
        if len(own) > 1:
            rows.append(["Mean", *(_spread([getattr(f, s) for f in own], n) for s, n in cells)])
        results.sections.append(Section(f"Protocol {protocol}", headings, rows))


def pad_plots(test: PadTrials, threshold: float | None, sign: int) -> Plots:
    bona_fide = test.scores[test.bona_fide]
    attacks = {name: test.scores[among] for name, among in test.species.items()}
    drawn = attacks
    if len(attacks) > 1:
        hardest = sorted(attacks, key=lambda name: attacks[name].mean())[:_MOST_SPECIES_DRAWN]
        drawn = {"all species": test.scores[test.attacks]} | {n: attacks[n] for n in hardest}
    curves = {n: Tradeoff(bona_fide, s).curve[::-1] for n, s in drawn.items() if len(bona_fide)}
    scores = {name: sign * each for name, each in ({"bona fide": bona_fide} | drawn).items()}
    return Plots(("APCER", "BPCER"), curves, scores, threshold)
