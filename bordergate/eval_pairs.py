"""`bordergate eval pairs`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bordergate.measuring import Plots, Results, Section, open_cache, rates_row, reporting
from bordergate.options import Backend, Json, NoCache, page_option, rate_option
from bordergate.output import Row

if TYPE_CHECKING:
    from engines.frame import Floats
    from export.evaluate.match_rates import Comparisons, OperatingPoint
    from export.evaluate.pair_sets import PairSet

PairSource = Annotated[
    Path,
    typer.Argument(
        metavar="CSV|DIR",
        readable=False,
        help="Columns path_a, path_b and same; or path and identity; or a folder for each person.",
    ),
]
_USUAL_FMRS = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6]
_MOST_SUSPECTS = 10


def point_row(point: "OperatingPoint") -> Row:
    return {"threshold": point.threshold, **rates_row(fmr=point.fmr, fnmr=point.fnmr)}


def add_suspects(
    results: Results, pairs: "PairSet", scores: "Floats", every: "Comparisons"
) -> None:
    [found] = ((scores > every.suspect_level) & ~pairs.same).nonzero()
    worst = found[(-scores[found]).argsort()[:_MOST_SUSPECTS]]
    rows = [
        [str(pairs.paths[pairs.a[n]]), str(pairs.paths[pairs.b[n]]), float(scores[n])]
        for n in worst
    ]
    results.row["suspects"] = [dict(zip(("a", "b", "score"), row, strict=True)) for row in rows]
    if rows:
        title = f"Labelled as different people, but as alike as one: {len(found):,} pairs"
        results.sections.append(Section(title, ["Picture", "Other picture", "Score"], rows))


def _counts(comparisons: "Comparisons") -> dict[str, int]:
    return {
        "pairs": len(comparisons),
        "genuine_pairs": len(comparisons.genuine.scores),
        "impostor_pairs": len(comparisons.impostor.scores),
        "failures_to_acquire": comparisons.failures_to_acquire,
    }


def _overall(results: Results, comparisons: "Comparisons", threshold: float | None) -> None:
    point, eer, (accuracy, best) = (
        comparisons.at(threshold),
        comparisons.equal_error(),
        comparisons.best(),
    )
    counts = _counts(comparisons)
    results.row |= counts | {"accuracy": accuracy, "best_threshold": best, "threshold": threshold}
    results.row |= rates_row(eer=eer, fmr=point.fmr, fnmr=point.fnmr)
    rows: list[tuple[str, object]] = [
        ("Pairs of one person", counts["genuine_pairs"]),
        ("Pairs of different people", counts["impostor_pairs"]),
        ("Pairs that lack a face, and so cannot match", counts["failures_to_acquire"]),
        ("The unit's threshold", "none: it is not calibrated" if threshold is None else threshold),
        ("FMR at it", point.fmr),
        ("FNMR at it", point.fnmr),
        ("EER", eer),
        ("Best accuracy", f"{accuracy:.2%}, at {best:.4f}"),
    ]
    results.sections.append(Section("Face matching", ["Measure", "Value"], rows))


def _at_fmrs(results: Results, comparisons: "Comparisons", fmrs: list[float]) -> None:
    from export.evaluate.rates import percent, trials_to_show

    points, has = (
        {fmr: comparisons.at_fmr(fmr) for fmr in fmrs},
        comparisons.impostor.compared.independent,
    )
    results.row["independent_impostor_pairs"] = has
    results.row["at_fmr"] = [
        {"target": fmr, "pairs_needed": trials_to_show(fmr), **point_row(point)}
        for fmr, point in points.items()
    ]
    rows = [
        [
            percent(fmr),
            p.threshold,
            p.fmr or f"too few pairs: it takes {trials_to_show(fmr):,}",
            p.fnmr,
        ]
        for fmr, p in points.items()
    ]
    title = f"At a chosen FMR, from {has:,} independent pairs of different people"
    results.sections.append(Section(title, ["Target", "Threshold", "FMR", "FNMR"], rows))


def _breakdown(
    results: Results, column: str, groups: dict[str, "Comparisons"], threshold: float | None
) -> None:
    points = {value: group.at(threshold) for value, group in groups.items()}
    results.row["by"][column] = {v: _counts(groups[v]) | point_row(p) for v, p in points.items()}
    headings = [column, "Of one person", "Of different people", "No face", "FMR", "FNMR"]
    rows = [[v, *list(_counts(groups[v]).values())[1:], p.fmr, p.fnmr] for v, p in points.items()]
    results.sections.append(Section(f"By {column}, at the unit's threshold", headings, rows))


def pairs(
    source: PairSource,
    fmr: Annotated[
        list[float] | None, rate_option("Give the FNMR at this FMR. Repeatable.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Break down by this. Repeatable.")
    ] = None,
    report: Annotated[Path | None, page_option("Also write a page with DET curves.")] = None,
    no_cache: NoCache = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Face matching: FMR, FNMR and EER with their intervals, overall and by any label."""
    from appliance.face.calibration import Calibrations
    from appliance.unit.home import Home
    from export.evaluate.match_rates import Comparisons
    from export.evaluate.pair_scores import embed_pictures, score_pairs
    from export.evaluate.pair_sets import read_pair_set

    with (
        open_cache(Home(), backend, no_cache) as cache,
        reporting(source, "Face matching", report, as_json) as results,
    ):
        listed, calibration = read_pair_set(source), Calibrations.in_force(cache.engines).face
        # A wrong column's name is refused before the long work.
        for column in by or ():
            next(listed.groups(column))
        scores = score_pairs(calibration, embed_pictures(cache, listed.paths), listed)
        every, threshold = (
            Comparisons.of(listed, scores),
            calibration.threshold if calibration else None,
        )
        _overall(results, every, threshold)
        _at_fmrs(results, every, fmr or _USUAL_FMRS)
        add_suspects(results, listed, scores, every)
        results.row["by"], drawn = {}, {"all": every}
        for column in by or ():
            groups = {
                value: Comparisons.of(listed, scores, m) for value, m in listed.groups(column)
            }
            _breakdown(results, column, groups, threshold)
            drawn |= {f"{column}: {value}": group for value, group in groups.items()}
        if report:
            has_both = {
                n: c
                for n, c in drawn.items()
                if len(c.genuine.scores) and len(c.impostor.compared.scores)
            }
            kinds = {"one person": every.genuine, "different people": every.impostor}
            results.plots = Plots(
                ("FMR", "FNMR"),
                {name: each.tradeoff.curve for name, each in has_both.items()},
                {name: trials.compared.scores for name, trials in kinds.items()},
                threshold,
            )
