"""`eval pad`: ISO/IEC 30107-3's rates, and OULU-NPU's protocols."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from appliance.errors import InputError
from appliance.face.liveness.evidence import Evidence
from appliance.images.encode import jpeg
from benchmarks.data import rows
from export.evaluate import protocols
from export.evaluate.pad_rates import PadTrials
from export.evaluate.pad_runs import run_fold, texture_baseline
from export.evaluate.pad_sets import PadSet, read_pad_set
from export.synth.travellers import camera_frames, impostor_photograph, on_a_screen
from tests.support import cli

SCORES = """label,species,score,match
bona_fide,none,0.1,1
bona_fide,none,0.2,1
bona_fide,none,0.3,1
bona_fide,none,0.6,1
bona_fide,none,,
attack,print,0.4,1
attack,print,0.6,1
attack,replay,0.7,1
attack,replay,0.8,0
"""


def evaluated(home, folder, text, *options):
    (folder / "scores.csv").write_text(text)
    [row] = cli(home, "eval", "pad", folder / "scores.csv", *options, "--json").rows
    return row


def test_rates_match_a_count_by_hand(home, tmp_path):
    row = evaluated(home, tmp_path, SCORES, "--threshold", 0.6, "--report", tmp_path / "pad.html")
    assert row["apcer_by_species"] == {"print": 0.5, "replay": 0}
    assert [row[k] for k in ("apcer", "bpcer", "acer", "eer")] == [0.5, 0.25, 0.375, 0.25]
    assert [row[k] for k in ("apnrr", "bpnrr", "iapmr", "iapar")] == [0, 0.2, 0.75, 0.25]
    assert [each["bpcer"] for each in row["at_apcer"]] == [None] * 3
    assert "data:image/svg+xml" in (tmp_path / "pad.html").read_text()


def test_a_spreadsheets_spelling_changes_nothing(home, tmp_path):
    saved = SCORES.replace(",", ";").replace(".", ",").replace("bona_fide", "Bona fide").upper()
    rows = [evaluated(home, tmp_path, text) for text in (SCORES, f"Lane 3;;;\n\n{saved};;;\n")]
    assert rows[0] | {"ms": 0} == rows[1] | {"ms": 0}


def test_with_idiaps_columns_a_score_at_the_threshold_is_live(home, tmp_path):
    text = (
        "claimed_id,is_bonafide,attack_type,score\nx,True,,2\nx,True,,1\nx,False,a,2\nx,False,a,-5"
    )
    row = evaluated(home, tmp_path, text, "--threshold", 2)
    assert (row["apcer"], row["bpcer"]) == (0.5, 0.5)
    row = evaluated(home, tmp_path, text)
    assert (row["threshold"], row["apcer"], row["eer"]) == (None, None, 0.5)


def test_the_threshold_comes_from_the_development_split_alone(home, tmp_path):
    text = "label,score,split\nlive,1,dev\nattack,3,dev\nlive,4,test\nattack,6,test\nlive,9,train"
    row = evaluated(home, tmp_path, text)
    assert [row[k] for k in ("threshold", "threshold_from", "bpcer", "eer")] == [2, "dev", 1, 0]


def test_bpcer_at_a_fixed_apcer_goes_by_the_worst_species():
    scores = np.concatenate([np.arange(100) / 100, np.arange(50, 150) / 100, np.ones(100)])
    trials = PadTrials(scores, np.repeat(["", "hard", "easy"], 100), None)
    point = trials.at(trials.threshold_at_apcer(0.1))
    assert (point.apcer.rate, point.bpcer.rate) == (0.1, 0.4)
    assert trials.threshold_at_apcer(0.01) is None


def test_errors_that_gather_on_one_subject_widen_the_interval():
    scores, species = (np.arange(1000) < 100) * 1.0, np.full(1000, "")
    gathered, scattered = (
        PadTrials(scores, species, subjects).at(0.5).bpcer
        for subjects in (np.arange(1000) // 100, np.arange(1000) % 10)
    )
    assert (gathered.rate, gathered.low, scattered.rate) == (0.1, 0, 0.1)
    assert gathered.high >= 0.3 > 0.15 > scattered.high


def test_folders_are_scored_by_the_unit_and_attacks_are_matched(home, face_pack, frames, tmp_path):
    stranger = camera_frames(impostor_photograph())[0]
    for name, frame in {
        "bona_fide/1": frames[0],
        "bona_fide/2": frames[0] * 0,
        "attack/phone/1": on_a_screen(frames[1]),
        "attack/phone/2": stranger,
    }.items():
        (path := tmp_path / f"set/anna/{name}.jpg").parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg(frame))
    [row] = cli(home, "eval", "pad", tmp_path / "set", "--json").rows
    assert list(row["apcer_by_species"]) == ["phone"]
    expected = {"threshold_from": "unit", "bpcer": 0, "bpnrr": 0.5, "iapmr": 0.5, "iapar": 0}
    assert expected.items() <= row.items()


@pytest.fixture(scope="module")
def oulu_names(tmp_path_factory):
    """Every name in OULU-NPU."""
    folder = tmp_path_factory.mktemp("names")
    for name in product(range(1, 7), range(1, 4), range(1, 56), range(1, 6)):
        (folder / "{}_{}_{:02}_{}.avi".format(*name)).touch()
    return read_pad_set(folder)


# Bona fide and attack videos for training, development and the test, by the protocols' definitions.
@pytest.mark.parametrize(
    ("protocol", "folds", "sizes"),
    [
        (1, 1, [(240, 960), (180, 720), (120, 480)]),
        (2, 1, [(360, 720), (270, 540), (360, 720)]),
        (3, 6, [(300, 1200), (225, 900), (60, 240)]),
        (4, 6, [(200, 400), (150, 300), (20, 40)]),
    ],
)
def test_the_protocols_have_oulus_sizes_and_leak_nothing(oulu_names, protocol, folds, sizes):
    found = list(protocols.folds(oulu_names, protocols.splits(oulu_names, divides=True), protocol))
    names = np.array([files[0].stem.split("_") for files in oulu_names.footage], int)
    phones, sessions, users, files = names.T
    assert len(found) == folds
    for fold in found:
        parts = (fold.train, fold.dev, fold.unseen)
        assert [((files[p] == 1).sum(), (files[p] > 1).sum()) for p in parts] == sizes
        fitted = fold.train | fold.dev
        assert not {*users[fitted]} & {*users[fold.unseen | fold.seen]}
        assert not {*users[fold.train]} & {*users[fold.dev]}
        assert protocol not in (1, 4) or not {*sessions[fitted]} & {*sessions[fold.unseen]}
        assert protocol not in (2, 4) or {*files[fitted]} & {*files[fold.unseen]} == {1}
        assert protocol not in (3, 4) or not {*phones[fitted]} & {*phones[fold.unseen]}


def test_nothing_that_is_held_out_changes_the_classifier_or_its_threshold(oulu_names):
    rng, count = np.random.default_rng(0), len(oulu_names.species)
    [fold, *_] = protocols.folds(oulu_names, oulu_names.labels["split"], 4)
    histograms = rng.random((count, 354)) + 0.05 * oulu_names.is_attack[:, None]

    def result(changed):
        noisy = np.where(changed[:, None], rng.random(histograms.shape) * 9, histograms)
        method = texture_baseline(oulu_names, [Evidence(1, {}, each, False) for each in noisy])
        return run_fold(oulu_names, method, 4, fold).threshold

    clean = result(np.zeros(count, bool))
    assert result(~(fold.train | fold.dev)) == clean
    assert result(fold.train) != clean


def test_any_labelled_set_is_split_by_subject_and_holds_out_each_species():
    labels = np.array([*product("abcdefgh", ("9", "10"), "xy", ("", "print", "replay"))]).T
    samples = PadSet(
        Path(), labels[3], dict(zip(("subject", "session", "camera"), labels, strict=False))
    )
    split = protocols.splits(samples, divides=True)
    assert sorted(len({*labels[0][split == s]}) for s in ("train", "dev", "test")) == [2, 3, 3]
    names = [[fold.held_out for fold in protocols.folds(samples, split, n)] for n in (1, 2, 3)]
    assert names == [["session 10"], ["print", "replay"], ["camera x", "camera y"]]
    with pytest.raises(InputError, match="the subject a is in two splits"):
        mixed = {**samples.labels, "split": np.resize(["train", "test"], len(split))}
        protocols.splits(replace(samples, labels=mixed), divides=True)


def test_all_four_protocols_run_with_the_texture_baseline(home, oulu):
    [row] = cli(home, "eval", "pad", oulu, "--method", "lbp", "--protocol", "all", "--json").rows
    assert [fold["protocol"] for fold in row["protocols"]] == [1, 2, 3, 3, 4, 4]
    assert all(
        fold[side]["acer"] is not None for fold in row["protocols"] for side in ("seen", "unseen")
    )
    assert row["threshold_from"] == "dev"
    assert row["acer"] < 0.25


def test_idiaps_figures_are_reproduced_exactly(home, data):
    scores = data / "pad/scores/bob_per_pai_scores.csv"
    for wanted in rows(data / "pad/scores/bob_per_pai_expected.csv"):
        [row] = cli(home, "eval", "pad", scores, "--threshold", wanted["threshold"], "--json").rows
        got = {f"apcer_{name}": rate for name, rate in row["apcer_by_species"].items()}
        got |= {"apcer_max": row["apcer"], "bpcer": row["bpcer"], "threshold": row["threshold"]}
        assert got == {key: float(value) for key, value in wanted.items() if key != "criterion"}


@pytest.mark.parametrize(("split", "published"), [("devel", 0.269), ("test", 0.246)])
def test_grad_gpads_eer_is_reproduced_within_a_hundredth_of_itself(home, data, split, published):
    scores = data / f"pad/scores/gradgpad_quality_linear_{split}.csv"
    [row] = cli(home, "eval", "pad", scores, "--json").rows
    assert row["eer"] == pytest.approx(published, rel=0.01)


def test_a_rare_species_or_few_subjects_leave_the_interval_wide():
    rare = PadTrials(np.ones(1003), np.repeat(["print", "mask"], [1000, 3]), None)
    assert rare.at(0.5).apcer.high > 0.7
    assert (
        PadTrials(np.ones(900), np.full(900, "print"), np.arange(900) % 3).at(0.5).apcer.high > 0.04
    )


def test_a_name_like_oulus_does_not_overrule_a_folders_label(tmp_path):
    (tmp_path / "attack/mask").mkdir(parents=True)
    (tmp_path / "attack/mask/1_2_24_1.mp4").touch()
    assert read_pad_set(tmp_path).species.tolist() == ["mask"]


def test_a_row_that_contradicts_itself_is_refused(tmp_path):
    (tmp_path / "scores.csv").write_text(SCORES + "bona_fide,print,0.5,")
    with pytest.raises(InputError, match="line 11 is bona fide, and has the species print"):
        read_pad_set(tmp_path / "scores.csv")
