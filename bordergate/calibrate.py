"""`bordergate calibrate …`, and `bordergate train face-adapter`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bordergate import calibrations
from bordergate.eval_pad import PadSource
from bordergate.eval_pairs import PairSource, add_suspects, point_row
from bordergate.measuring import Results, Section, open_cache, reporting
from bordergate.options import Backend, Json, NoCache, rate_option
from bordergate.output import NOT_GOOD
from bordergate.recording import changes_the_unit

if TYPE_CHECKING:
    from appliance.face.versions import History
    from export.evaluate.cache import Cache
    from export.evaluate.match_rates import OperatingPoint

app = typer.Typer(no_args_is_help=True, help="Set thresholds on a site's own captures.")
app.command("list")(calibrations.list_versions)
app.command()(calibrations.revert)
app.command()(calibrations.tighten)

Fmr = Annotated[float, rate_option("The false match rate to stay within.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show before and after; change nothing.")]


@contextmanager
def _calibrating(
    source: Path, dry_run: bool, no_cache: bool, backend: str | None, as_json: bool
) -> Iterator[tuple["Cache", Results]]:
    from appliance.unit.home import Home

    home = Home()
    if not dry_run:
        home.require_no_bundle()
    with (
        open_cache(home, backend, no_cache) as cache,
        reporting(source, "", None, as_json) as results,
    ):
        yield cache, results
    if not results.row["accepted"]:
        raise typer.Exit(NOT_GOOD)


def _keep(
    results: Results,
    history: "History[Any]",
    values: Any,
    basis: str,
    dry_run: bool,
    fault: str = "",
) -> None:
    version = None if dry_run or fault else history.add(values, basis)
    results.row |= {"accepted": not fault, "version": version, "threshold": values.threshold}
    if version:
        results.notes.append(calibrations.in_force_now(history.kind, version))
    else:
        results.notes.append(f"{fault or 'This was a dry run.'} Nothing has changed.")


def _before_and_after(
    results: Results, title: str, before: "OperatingPoint", after: "OperatingPoint"
) -> None:
    results.row |= {"before": point_row(before), "after": point_row(after)}
    rows = [
        [name, p.threshold, p.fmr, p.fnmr] for name, p in (("Before", before), ("After", after))
    ]
    results.sections.append(Section(title, ["", "Threshold", "FMR", "FNMR"], rows))


def _check_fmr(fmr: float | None) -> None:
    from export.calibrate.face import HIGHEST_FMR

    if fmr and fmr > HIGHEST_FMR:
        raise typer.BadParameter(f"a gate allows at most {HIGHEST_FMR:.1%}", param_hint="--fmr")


@app.command()
@changes_the_unit
def face(
    source: PairSource,
    fmr: Fmr = 0.0001,
    dry_run: DryRun = False,
    no_cache: NoCache = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Set the match threshold for an FMR."""
    from appliance.face.calibration import Calibrations, face_history
    from export.calibrate.face import bounded_threshold, with_threshold
    from export.evaluate.match_rates import Comparisons
    from export.evaluate.pair_scores import embed_pictures, score_pairs
    from export.evaluate.pair_sets import read_pair_set

    _check_fmr(fmr)
    with _calibrating(source, dry_run, no_cache, backend, as_json) as (cache, results):
        pairs, before = read_pair_set(source), Calibrations.in_force(cache.engines).face
        scores = score_pairs(before, embed_pictures(cache, pairs.paths), pairs)
        every = Comparisons.of(pairs, scores)
        after = with_threshold(before, bounded_threshold(every, fmr, source), every)
        was = every.at(before.threshold if before else None)
        _before_and_after(results, f"On {len(every):,} pairs", was, every.at(after.threshold))
        if before and after.threshold < before.threshold:
            results.notes.append("It is laxer than before, and holds only for captures like these.")
        basis = f"FMR {fmr:g} on {len(every):,} pairs"
        add_suspects(results, pairs, scores, every)
        fault = "Those pairs would decide the threshold. Mend their labels." * (
            after.threshold > every.suspect_level
        )
        _keep(results, face_history(cache.engines), after, basis, dry_run, fault)


@changes_the_unit
def face_adapter(
    source: PairSource,
    fmr: Annotated[
        float | None, rate_option("Default: as strict as the threshold in force.")
    ] = None,
    dry_run: DryRun = False,
    no_cache: NoCache = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Fit projections for portraits and live faces, and keep them if they help on others."""
    from appliance.face.calibration import Calibrations, face_history
    from export.calibrate.adapter import crossed, try_adapter
    from export.evaluate.pair_scores import embed_pictures
    from export.evaluate.pair_sets import read_pair_set

    _check_fmr(fmr)
    with _calibrating(source, dry_run, no_cache, backend, as_json) as (cache, results):
        pairs, before = crossed(read_pair_set(source)), Calibrations.in_force(cache.engines).face
        trial = try_adapter(before, embed_pictures(cache, pairs.paths), pairs, fmr)
        title = f"At one FMR, on held-out halves of {trial.people:,} people"
        _before_and_after(results, title, trial.before, trial.after)
        results.row |= {
            "mended": trial.mended,
            "spoiled": trial.spoiled,
            "new": point_row(trial.new),
        }
        rows = [[trial.new.threshold, trial.new.fmr, trial.new.fnmr]]
        results.sections.append(Section("At the new threshold", ["Threshold", "FMR", "FNMR"], rows))
        results.notes.append(f"It did better for {trial.mended} people, worse for {trial.spoiled}.")
        results.notes.append("An adapter changes the scale, so thresholds cannot be compared.")
        basis = f"Adapter on {trial.people:,} people"
        fault = "" if trial.helps else "That is no clear gain."
        _keep(results, face_history(cache.engines), trial.calibration, basis, dry_run, fault)


@app.command()
@changes_the_unit
def liveness(
    source: PadSource,
    bpcer: Annotated[float | None, rate_option("Set the threshold for these false alarms.")] = None,
    allow_worse: Annotated[
        bool, typer.Option("--allow-worse", help="Keep it even if the APCER or ACER would rise.")
    ] = False,
    dry_run: DryRun = False,
    no_cache: NoCache = False,
    backend: Backend = None,
    as_json: Json = False,
) -> None:
    """Choose and weigh the liveness signals, judging on subjects that are left out."""
    from appliance.face.calibration import liveness_history
    from bordergate.pad_results import point_row as pad_row
    from export.calibrate.liveness import available_signals, try_calibration
    from export.evaluate.pad_scores import measure_signals
    from export.evaluate.pad_sets import read_pad_set

    with _calibrating(source, dry_run, no_cache, backend, as_json) as (cache, results):
        samples, signals = read_pad_set(source), available_signals(cache.engines)
        history = liveness_history(cache.engines)
        before = history.in_force()[0] or history.default
        assert before is not None
        samples.require_files()
        samples.label("subject", "A calibration")
        trial = try_calibration(
            samples,
            measure_signals(cache, samples, signals)[0],
            signals,
            before,
            bpcer,
            allows_worse=allow_worse,
        )
        after = trial.calibration
        results.row |= {"before": pad_row(trial.before), "after": pad_row(trial.after)}
        results.row |= {"weights": after.weights, "presentations": trial.presentations}
        rows = [
            [name, values.threshold, point.apcer, point.bpcer, point.acer]
            for name, values, point in (
                ("Before", before, trial.before),
                ("After", after, trial.after),
            )
        ]
        weights = [[s, before.weights.get(s), after.weights.get(s)] for s in signals]
        title = f"On {trial.presentations:,} usable presentations, each subject left out of its fit"
        results.sections += [
            Section(title, ["", "Threshold", "APCER", "BPCER", "ACER"], rows),
            Section("Weights", ["Signal", "Before", "After"], weights),
        ]
        basis = f"{', '.join(after.weights)} on {trial.presentations:,} presentations"
        _keep(results, history, after, basis, dry_run, trial.fault)
