"""A site's calibrations: how they are fitted, stored and put in force."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from appliance.errors import InputError
from appliance.face.calibration import (
    FaceCalibration,
    LivenessCalibration,
    face_history,
    liveness_history,
)
from appliance.face.liveness.evidence import Evidence
from appliance.face.liveness.fusion import fuse
from benchmarks.data import rows
from export.calibrate.adapter import try_adapter
from export.calibrate.face import bounded_threshold
from export.calibrate.liveness import try_calibration
from export.evaluate.match_rates import Comparisons
from export.evaluate.pad_sets import PadSet
from export.evaluate.pair_scores import score_pairs
from export.evaluate.pair_sets import every_pair
from tests.support import cli

STORED = Path(__file__).parent / "stored/calibrations"
STOCK = FaceCalibration(threshold=0.4, least_coherence=0.3)
SCENE = LivenessCalibration(threshold=0.5, weights={"scene": 1})


def population(seed, people, nuisance):
    """A portrait and a live vector each. Printing moves a portrait along eight fixed directions."""
    rng, directions = np.random.default_rng(seed), np.random.default_rng(0).normal(size=(8, 64))
    vectors = np.repeat(rng.normal(size=(people, 64)), 2, 0) + rng.normal(0, 0.8, (2 * people, 64))
    vectors[::2] += nuisance * rng.normal(0.5, 1, (people, 8)) @ directions
    identities = np.repeat(np.arange(people), 2).tolist()
    return vectors, every_pair(
        Path(), [Path()] * len(vectors), identities, {}, [True, False] * people
    )


def compared(calibration, vectors, pairs):
    return Comparisons.of(pairs, score_pairs(calibration, vectors, pairs))


@pytest.mark.parametrize("seed", range(4))
def test_a_threshold_keeps_its_fmr_on_other_people(seed):
    threshold = bounded_threshold(compared(None, *population(seed, 120, 0)), 0.001, "")
    assert 0.0001 < compared(None, *population(99, 900, 0)).at(threshold).fmr.rate <= 0.001


def test_too_few_people_set_no_threshold():
    with pytest.raises(InputError, match=r"2,450 independent pairs .* takes 3,000"):
        bounded_threshold(compared(None, *population(0, 50, 0)), 0.001, "")


def test_an_adapter_that_is_kept_helps_people_whom_it_never_saw():
    trial, others = try_adapter(STOCK, *population(1, 200, 0.4), 0.001), population(2, 600, 0.4)
    after = compared(trial.calibration, *others).at(trial.calibration.threshold)
    assert trial.helps
    assert after.fmr.rate <= 0.001
    assert after.fnmr.rate < compared(None, *others).at_fmr(0.001).fnmr.rate / 1.5


def test_an_adapter_is_as_strict_as_the_threshold_that_it_replaces():
    strict, others = STOCK.model_copy(update={"threshold": 0.5}), population(2, 900, 0.4)
    new = try_adapter(strict, *population(1, 200, 0.4), None).calibration
    was, now = (compared(each, *others).at(each.threshold).fmr for each in (strict, new))
    assert now.rate <= was.high < 0.0001


@pytest.mark.parametrize("seed", range(4))
def test_an_adapter_with_nothing_to_learn_is_dropped(seed):
    assert not try_adapter(STOCK, *population(seed, 200, 0), 0.001).helps


def captures(separations, subjects=10):
    """Each signal tells attacks apart by so many deviations. Texture only knows who is who."""
    rng, count = np.random.default_rng(0), 600
    people, is_attack = np.arange(count) % subjects, np.arange(count) >= count // 2
    looks = rng.random((subjects, 2, 354))
    measured = [
        Evidence(
            5,
            {name: rng.normal((attack - 0.5) * gap) for name, gap in separations.items()},
            looks[person, int(attack)].tolist(),
            False,
        )
        for person, attack in zip(people, is_attack, strict=True)
    ]
    return PadSet(Path(), np.where(is_attack, "print", ""), {"subject": people}), measured


def test_only_signals_that_help_on_other_subjects_are_taken_in():
    signals = ["minifasnet", "scene", "texture", "motion"]
    before = LivenessCalibration(threshold=0.5, weights={"minifasnet": 1})
    trial = try_calibration(
        *captures({"minifasnet": 2, "scene": 3, "motion": 0}), signals, before, None
    )
    assert (list(trial.calibration.weights), trial.fault) == (["minifasnet", "scene"], "")
    assert trial.after.acer.rate < trial.before.acer.rate / 2


def test_a_weak_network_is_not_trusted_alone():
    assert "would pass" in try_calibration(*captures({"scene": 2}), ["scene"], SCENE).fault


def test_swapped_labels_are_refused():
    with pytest.raises(InputError, match="labels swapped"):
        try_calibration(*captures({"scene": -3}), ["scene"], SCENE)


def test_a_network_keeps_its_voice_against_attacks_that_the_site_did_not_show():
    signals = ["minifasnet", "scene"]
    fitted = try_calibration(*captures({"minifasnet": 8, "scene": 0}), signals, SCENE).calibration
    assert fuse(Evidence(5, {"minifasnet": -3, "scene": 6}, None, False), fitted).score > 0.5


def test_letting_more_attacks_pass_takes_a_word_from_the_site():
    before = LivenessCalibration(threshold=0.5, weights={"minifasnet": 1})
    given = *captures({"minifasnet": 3, "scene": 0}), ["minifasnet", "scene"], before, 0.01
    assert "More attacks would pass" in try_calibration(*given).fault
    assert try_calibration(*given, allows_worse=True).fault == ""


def test_a_bpcer_is_kept_to_or_refused():
    given = captures({"scene": 4}), ["scene"], SCENE
    assert try_calibration(*given[0], *given[1:], 0.02).after.bpcer.rate == 0.02
    with pytest.raises(InputError, match=r"cannot show a BPCER of 0.001"):
        try_calibration(*given[0], *given[1:], 0.001)
    with pytest.raises(InputError, match="of 2 subjects"):
        try_calibration(*captures({"scene": 4}, subjects=2), *given[1:], None)


def verdicts(home, files):
    [row] = cli(home, "verify", *files, "--backend", "onnxruntime", "--json").rows
    return row["decision"], {
        c["name"]: c["code"] for c in row["checks"] if c["level"] == "required"
    }


@pytest.mark.slow
def test_a_version_takes_effect_is_logged_and_can_be_reverted(own_home, face_pack, files):
    assert verdicts(own_home, files)[0] == "admit"
    assert cli(own_home, "calibrate", "tighten", "face", 0.2).returncode == 2
    assert cli(own_home, "calibrate", "tighten", "face", 0.999).returncode == 0
    assert verdicts(own_home, files)[1]["face_match"] == "no_match"
    assert cli(own_home, "calibrate", "revert", "face", 0).returncode == 0
    assert verdicts(own_home, files)[0] == "admit"
    records = cli(own_home, "audit", "list", "--kind", "verification", "--json").rows
    assert [record["versions"]["calibrations"]["face"] for record in records] == [0, 1, 2]
    listed = cli(own_home, "calibrate", "list", "--json").rows
    assert [(r["kind"], r["version"]) for r in listed if r["in_force"]] == [
        ("face", 2),
        ("liveness", 0),
    ]


@pytest.mark.parametrize(
    ("kind", "check", "threshold"), [("face", "face_match", 0.5), ("liveness", "liveness", 0.49)]
)
def test_a_calibration_for_other_models_or_a_damaged_one_admits_nobody(
    own_home, face_pack, files, kind, check, threshold
):
    cli(own_home, "calibrate", "tighten", kind, threshold)
    assert verdicts(own_home, files)[0] == "admit"
    path = own_home.models / f"calibrations/{kind}-1.json"
    stored = json.loads(path.read_text())
    path.write_text(json.dumps(stored | {"models": dict.fromkeys(stored["models"], "0" * 64)}))
    decision, codes = verdicts(own_home, files)
    assert (decision, codes[check]) == ("refer", "not_calibrated")
    path.write_text(path.read_text()[:40])
    done = cli(own_home, "verify", *files)
    assert (done.returncode, "not a calibration" in done.stderr) == (2, True)


def test_calibrations_of_format_1_still_open(own_home):
    shutil.copytree(STORED, own_home.models / "calibrations")
    engines = own_home.engines()
    face, liveness = (each(engines).read(1).values for each in (face_history, liveness_history))
    assert (face.threshold, liveness.weights["texture"]) == (0.41, 0.5)
    assert face.adapter.portrait.apply(np.array([2, 1])).tolist() == [0.5, 1]


def test_a_version_that_never_heard_an_installed_network_is_not_in_force(own_home, liveness_pack):
    history = liveness_history(own_home.engines())
    history.add(SCENE, "")
    assert history.in_force() == (None, 1)


@pytest.mark.slow
def test_a_site_may_admit_on_the_own_network_once_it_is_calibrated(own_home, oulu, files):
    shutil.rmtree(own_home.models / "liveness", ignore_errors=True)
    [row] = cli(own_home, "calibrate", "liveness", oulu, "--json").rows
    assert (row["version"], row["after"]["acer"] <= row["before"]["acer"]) == (1, True)
    assert "texture" in row["weights"]
    bona_fide, attack = (next(oulu.rglob(f"1_1_36_{file}.avi")) for file in (1, 4))
    scored = cli(own_home, "face", "liveness", bona_fide, attack, "--json").rows
    assert [row["code"] for row in scored] == ["ok", "attack_suspected"]


@pytest.mark.slow
def test_calibrate_face_shows_before_and_after_on_real_portraits(own_home, face_pack, data):
    labels = data / "faces/london/labels.csv"
    refused = cli(own_home, "calibrate", "face", labels, "--fmr", "1e-4")
    assert (refused.returncode, "That takes 30,000" in refused.stderr) == (2, True)
    [row] = cli(own_home, "calibrate", "face", labels, "--fmr", "0.1%", "--json").rows
    assert row["after"]["intervals"]["fmr"][1] <= 0.001
    [later] = cli(own_home, "eval", "pairs", labels, "--json").rows
    assert later["threshold"] == row["threshold"] != row["before"]["threshold"]


@pytest.mark.slow
def test_mistyped_identities_are_named_and_set_no_threshold(own_home, face_pack, data, tmp_path):
    listed = rows(data / "faces/london/labels.csv")
    lines = [
        f"{data}/faces/london/{r['path']},{r['identity']}{'x' * (n < 15)}"
        for n, r in enumerate(listed)
    ]
    (tmp_path / "typed.csv").write_text("\n".join(["path,identity", *lines]))
    done = cli(own_home, "calibrate", "face", tmp_path / "typed.csv", "--fmr", "0.1%", "--json")
    assert (done.returncode, done.rows[0]["version"], len(done.rows[0]["suspects"])) == (
        1,
        None,
        10,
    )
