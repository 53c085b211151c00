"""`eval pairs`: its tables, its rates and their intervals, its cache and its page."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.errors import InputError
from appliance.images.encode import jpeg
from export.evaluate.cache import Cache
from export.evaluate.match_rates import Comparisons, Trials
from export.evaluate.pair_scores import NO_FACE
from export.evaluate.pair_sets import every_pair, read_pair_set
from export.evaluate.rates import binomial
from export.synth.travellers import camera_frames, holder_photograph, impostor_photograph
from tests.support import cli


def strangers(scores):
    """Trials that share no person."""
    people = np.arange(len(scores))
    return Trials(np.array(scores, np.float32), 2 * people, 2 * people + 1)


def test_rates_match_a_count_by_hand():
    found = Comparisons(strangers([0.9, 0.8, 0.35, NO_FACE]), strangers([0.5, 0.2, 0.1, 0.0]))
    point = found.at(0.42)
    assert (len(found), found.best()[0], found.equal_error().rate) == (8, 0.75, 0.25)
    assert (point.fmr.rate, point.fnmr.rate, found.failures_to_acquire) == (0.25, 0.5, 1)


def test_pairs_with_no_face_count_against_travellers_and_never_for_the_matcher():
    point = Comparisons(strangers([0.9, *[NO_FACE] * 99]), strangers([0.5, 0, NO_FACE])).at(0.4)
    assert (point.fmr.rate, point.fnmr.rate, point.fnmr.low > 0.9) == (0.5, 0.99, True)
    assert Comparisons(strangers([]), strangers([NO_FACE])).best()[0] == 1


def test_a_rate_with_no_pairs_to_show_it_is_not_reported():
    found = Comparisons(strangers([0.9]), strangers([]))
    assert (found.at(0.42).fmr, found.equal_error(), found.at(0.42).fnmr.rate) == (None, None, 0)


def test_intervals_are_clopper_and_pearsons():
    # Published tables give 0.0357 to 0.4141 for 3 of 18. With no errors, it is 1 - 0.025^(1/n).
    assert (binomial(3 / 18, 18).low, binomial(3 / 18, 18).high) == pytest.approx(
        (0.0358, 0.4142), abs=2e-4
    )
    assert strangers([0] * 50).rate(np.zeros(50, bool)).high == pytest.approx(1 - 0.025 ** (1 / 50))


def test_errors_that_gather_on_one_person_widen_the_interval():
    first, second = np.triu_indices(100, 1)
    trials, scattered = Trials(np.zeros(len(first)), first, second), second - first == 50
    gathered = (first == 0) & (second <= 50)
    assert scattered.sum() == gathered.sum()
    assert trials.rate(gathered).high > 2 * trials.rate(scattered).high


@pytest.mark.parametrize(("pairs", "is_set"), [(2999, False), (3000, True)])
def test_no_threshold_is_set_for_a_rate_that_the_sample_cannot_show(pairs, is_set):
    point = Comparisons(strangers([0.9]), strangers(np.linspace(0, 0.5, pairs))).at_fmr(0.001)
    assert (point.threshold is not None) == is_set
    assert not is_set or point.fmr.rate == 3 / 3000


def test_one_in_a_million_takes_three_million_pairs():
    impostors = strangers(np.random.default_rng(0).normal(0, 0.08, 3_000_000))
    point = Comparisons(strangers([0.9, 0.1]), impostors).at_fmr(1e-6)
    assert (point.fmr.rate, point.fnmr.rate) == (1e-6, 0.5)


def test_many_pictures_of_few_people_are_not_a_large_sample():
    pairs = every_pair(Path(), [Path()] * 300, ["a", "b", "c"] * 100, {})
    found = Comparisons.of(pairs, np.zeros(len(pairs.a), np.float32))
    assert len(found.impostor.scores) == 30_000
    assert found.at_fmr(0.01).threshold is None


@given(st.lists(st.floats(-1, 1, width=32), min_size=30, max_size=90), st.floats(0.1, 0.5))
def test_a_threshold_never_allows_more_than_its_fmr(scores, fmr):
    assert Comparisons(strangers([1]), strangers(scores)).at_fmr(fmr).fmr.rate <= fmr


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path_a,path_b,same\nin/a.jpg,b.jpg,1\n", "utf-8"),
        ("Site pairs;;\r\n\r\nSame;Path A;Path B\r\nTRUE; in\\a.jpg ;b.jpg\r\n;;\r\n", "utf-8-sig"),
        ('fold\tpath_a\tpath_b\tsame\n1\t"in/a.jpg"\tb.jpg\tyes', "utf-16"),
        ("Path,Identity\nin/a.jpg,Anna Maria\nb.jpg,ANNA MARIA", "utf-8"),
        ("path,identity,kind\nb.jpg,1,Live\nin/a.jpg,1,Portrait", "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "in").mkdir()
    a, b = tmp_path / "in/a.jpg", tmp_path / "b.jpg"
    a.touch(), b.touch()
    (tmp_path / "pairs.csv").write_bytes(text.encode(encoding))
    read = read_pair_set(tmp_path / "pairs.csv")
    pairs = zip(read.a, read.b, read.same, strict=True)
    assert [(read.paths[i], read.paths[j], same) for i, j, same in pairs] == [(a, b, True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "no CSV header"),
        ("path_a,path_b,same\n", "no rows"),
        ("path_a,path_b,same\n\nx,y,maybe", "line 3: `same` is 'maybe'"),
        ("path_a,path_b,same\nx,y,1", "line 2: `path_b` is 'y'. There is no such file"),
        ("path,identity\nx,a\nx,b", "line 3 names the picture of line 2"),
        ("path,identity\nx,", "line 2: `identity` is ''"),
        ("path,identity\nx,Doe, Jane", "line 2 has more cells"),
        ("path,identity,Identity\nx,a,b", "two columns are named identity"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, cause):
    (tmp_path / "x").touch()
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pair_set(tmp_path / "pairs.csv")


def test_the_cache_follows_a_files_content_and_shows_nothing_without_it(engines, tmp_path):
    picture, calls = tmp_path / "a.jpg", []

    def measured():
        with Cache(engines, tmp_path / "cache.db") as cache:
            return cache.each("x", [], [[picture]], lambda _: calls.append(1) or [0.123456789])

    picture.write_bytes(b"one")
    assert (measured(), measured(), len(calls)) == ([[0.123456789]], [[0.123456789]], 1)
    assert b"0.123456789" not in (tmp_path / "cache.db").read_bytes()
    picture.write_bytes(b"two")
    assert (measured(), len(calls)) == ([[0.123456789]], 2)
    (tmp_path / "cache.db").write_bytes(b"damaged" * 200)
    assert (measured(), len(calls)) == ([[0.123456789]], 3)


def test_a_folder_and_a_table_give_the_same_rates_and_labels_stay_text(home, face_pack, tmp_path):
    rows = ["path,identity,lane"]
    for name, photograph in (("a", holder_photograph()), ("b", impostor_photograph())):
        (tmp_path / "people" / name).mkdir(parents=True)
        for number, frame in enumerate([*camera_frames(photograph)[:2], photograph * 0]):
            (tmp_path / f"people/{name}/{number}.jpg").write_bytes(jpeg(frame))
            rows.append(
                f"people/{name}/{number}.jpg,{name},{'<script>$_$' if number < 2 else 'dark'}"
            )
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    options = ["--by", "Lane", "--fmr", "0.1%", "--report", tmp_path / "rates.html", "--json"]
    [row] = cli(home, "eval", "pairs", tmp_path / "labels.csv", *options).rows
    assert (row["pairs"], row["failures_to_acquire"], row["fmr"], row["fnmr"]) == (15, 9, 0, 4 / 6)
    assert row["intervals"]["fmr"][1] > 0.5
    assert (row["at_fmr"][0]["threshold"], row["at_fmr"][0]["pairs_needed"]) == (None, 3000)
    assert {k: v["fnmr"] for k, v in row["by"]["Lane"].items()} == {"<script>$_$": 0, "dark": None}
    page = (tmp_path / "rates.html").read_text()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "data:image/svg+xml" in page
    shutil.move(tmp_path / "people", tmp_path / "moved")
    [again] = cli(home, "eval", "pairs", tmp_path / "moved", "--json").rows
    assert all(again[key] == row[key] for key in ("pairs", "accuracy", "eer", "fmr", "fnmr"))
