"""`bordergate eval pad`."""

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from appliance.errors import BordergateError, InputError
from bordergate.measuring import open_cache, reporting
from bordergate.options import Backend, Json, NoCache, page_option, rate_option

if TYPE_CHECKING:
    from engines.frame import Floats
    from export.evaluate.cache import Cache
    from export.evaluate.pad_runs import Method
    from export.evaluate.pad_sets import PadSet

PadSource = Annotated[
    Path,
    typer.Argument(
        metavar="CSV|DIR",
        readable=False,
        help="Columns label, species, and score or path; or Idiap's; or OULU-NPU's folders.",
    ),
]
_THRESHOLD_NOTES = {
    "option": "The threshold is the one that was given.",
    "dev": "The threshold is the development split's equal-error point.",
    "unit": "The threshold is this unit's own.",
    "default": "The threshold is the middle of the scores' scale. Give --threshold or --dev.",
    None: "No threshold is set on test data. Give --threshold, --dev or a `split` column.",
}


class Higher(StrEnum):
    LIVE = "live"
    ATTACK = "attack"


class Scorer(StrEnum):
    UNIT = "unit"
    LBP = "lbp"


class Protocol(StrEnum):
    SESSION = "1"
    ATTACK = "2"
    CAMERA = "3"
    EVERYTHING = "4"
    ALL = "all"


def _measured(
    cache: "Cache", samples: "PadSet", scorer: Scorer
) -> tuple["Method", "Floats | None", float | None]:
    """How to score the files, whether each matches its reference, and the unit's threshold."""
    from appliance.face.calibration import Calibrations
    from export.evaluate import pad_scores
    from export.evaluate.pad_runs import texture_baseline

    in_force = Calibrations.in_force(cache.engines)
    if scorer is Scorer.LBP:
        measured, _ = pad_scores.measure_signals(cache, samples, ["texture"])
        return texture_baseline(samples, measured), None, None
    if (liveness := in_force.liveness) is None:
        raise BordergateError(
            "No calibration is for these models. See `bordergate calibrate list`."
        )
    face = in_force.face if pad_scores.has_references(samples) else None
    measured, vectors = pad_scores.measure_signals(
        cache, samples, liveness.weights, embeds=bool(face)
    )
    scores = pad_scores.fused_scores(measured, liveness)
    matches = pad_scores.matches(cache, samples, vectors, face) if face else None
    return lambda _: scores, matches, liveness.threshold


def pad(
    source: PadSource,
    threshold: Annotated[float | None, typer.Option(metavar="T", help="Report at this.")] = None,
    higher_is: Annotated[
        Higher | None,
        typer.Option(case_sensitive=False, help="Default: attack, or live with Idiap's columns."),
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(metavar="CSV|DIR", help="Set thresholds on this set.")
    ] = None,
    apcer: Annotated[list[float] | None, rate_option("Give the BPCER at this APCER.")] = None,
    method: Annotated[
        Scorer, typer.Option(case_sensitive=False, help="For files. lbp is trained on the set.")
    ] = Scorer.UNIT,
    protocol: Annotated[
        list[Protocol] | None, typer.Option(case_sensitive=False, help="Of OULU-NPU. Repeatable.")
    ] = None,
    report: Annotated[Path | None, page_option("Also write a page with DET curves.")] = None,
    no_cache: NoCache = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Liveness: APCER, BPCER, ACER, EER and IAPMR with intervals, and OULU-NPU's protocols."""
    import numpy as np

    from appliance.unit.home import Home
    from bordergate import pad_results
    from export.evaluate import protocols
    from export.evaluate.pad_runs import development_threshold, run_fold, trials_of
    from export.evaluate.pad_sets import read_pad_set, with_development

    if threshold is not None and (not math.isfinite(threshold) or protocol):
        cause = "a --protocol sets its own" if protocol else "give a finite number"
        raise typer.BadParameter(cause, param_hint="--threshold")
    asked = [n for n in protocols.PROTOCOLS if {str(n), Protocol.ALL} & set(protocol or ())]
    with reporting(source, "Liveness", report, as_json) as results:
        samples = read_pad_set(source)
        samples = with_development(samples, read_pad_set(dev)) if dev else samples
        split = protocols.splits(samples, divides=bool(asked) or method is Scorer.LBP)
        folds = [(n, fold) for n in asked for fold in protocols.folds(samples, split, n)]
        if not (whole := protocols.whole(split)).seen.any():
            raise InputError("no row is in the test split.", source)
        sign = -1 if (higher_is is Higher.LIVE if higher_is else samples.is_higher_live) else 1
        if (given := samples.scores) is None:
            if sign < 0:
                raise InputError("--higher-is live is for scores, and these are files.", source)
            with open_cache(Home(), backend, no_cache) as cache:
                scorer, matches, fallback = _measured(cache, samples, method)
        elif method is Scorer.LBP:
            raise InputError("--method lbp is for files, and these are scores.", source)
        else:
            is_graded = sign > 0 and not ((given < 0) | (given > 1)).any()
            scorer, matches = (lambda _: sign * given), samples.matches
            fallback = 0.5 if is_graded else None
        scores, has_dev = scorer(whole.train), whole.dev.any()
        origin: str | None
        if threshold is not None:
            # A score at the threshold is on the higher side, whichever that is.
            origin, cut = "option", threshold if sign > 0 else np.nextafter(-threshold, np.inf)
        elif has_dev:
            origin, cut = "dev", development_threshold(samples, scores, whole.dev)
            threshold = sign * cut
        else:
            origin = None if fallback is None else "unit" if given is None else "default"
            cut = threshold = fallback
        test = trials_of(samples, scores, whole.seen)
        results.row |= {"threshold": threshold, "threshold_from": origin}
        results.notes.append(_THRESHOLD_NOTES[origin])
        pad_results.add_overall(
            results, test, cut, None if matches is None else matches[whole.seen]
        )
        tuning = trials_of(samples, scores, whole.dev) if has_dev else None
        subjects = samples.labels.get("subject")
        if subjects is not None and np.isin(subjects[whole.seen], subjects[whole.dev]).any():
            results.notes.append("Some subjects are in both sets, which flatters the rates.")
        pad_results.add_at_apcers(results, test, tuning, apcer or [0.1, 0.05, 0.01])
        if folds:
            pad_results.add_protocols(results, [run_fold(samples, scorer, *f) for f in folds], sign)
        results.plots = pad_results.pad_plots(test, threshold, sign) if report else None
