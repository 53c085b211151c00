import numpy as np
import pytest

from appliance.errors import InputError
from export.evaluate.pairs import Pair, error_rates, read_pairs


def test_rates_match_a_count_by_hand():
    scores = np.array([0.9, 0.8, 0.35, np.nan, 0.5, 0.2, 0.1, 0.0])
    rates = error_rates(scores, np.arange(8) < 4, 0.42)
    assert (rates.pairs, rates.accuracy, rates.eer) == (8, 0.75, 0.25)
    assert (rates.fmr, rates.fnmr, rates.failures_to_acquire) == (0.25, 0.5, 1)


def test_a_rate_with_no_pairs_to_show_it_is_not_reported():
    rates = error_rates(np.array([0.9]), np.array([True]), 0.42)
    assert (rates.fmr, rates.eer, rates.fnmr) == (None, None, 0)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path_a,path_b,same\nin/a.jpg,b.jpg,1\n", "utf-8"),
        ("Site pairs;;\r\n\r\nSame;Path A;Path B\r\nTRUE; in\\a.jpg ;b.jpg\r\n;;\r\n", "utf-8-sig"),
        ('fold\tpath_a\tpath_b\tsame\n1\t"in/a.jpg"\tb.jpg\tyes', "utf-16"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "in").mkdir()
    a, b = tmp_path / "in/a.jpg", tmp_path / "b.jpg"
    a.touch(), b.touch()
    (tmp_path / "pairs.csv").write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / "pairs.csv") == [Pair(a, b, True)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "no CSV header"),
        ("path_a,path_b,same\n", "no pairs"),
        ("path_a,path_b,same\n\nx,y,maybe", "line 3: `same` is 'maybe'"),
        ("path_a,path_b,same\nx,y,1", "line 2: there is no file"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, cause):
    (tmp_path / "pairs.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / "pairs.csv")
