"""Public specimens and real webcam frames. Only the London portraits were trained on."""

from datetime import date
from functools import partial

import numpy as np
import pytest

from appliance.document.outline.find import find_outline
from appliance.face.calibration import Calibrations, LivenessCalibration
from appliance.face.liveness.fusion import score_liveness
from appliance.face.presentation import capture
from appliance.images.encode import jpeg
from benchmarks import faces, liveness, matching, mrz, outlines
from benchmarks.data import picture, rows, with_portrait
from bordergate.scratch import running_daemon
from rules.face_checks import check_liveness
from tests.support import cli, obstacles, verify

BEFORE_EXPIRY, AFTER_EXPIRY = date(2028, 8, 15), date(2028, 8, 16)


def recording(data, subject, species="none"):
    folder = data / "pad/webcam"
    labels = rows(folder / "labels.csv")
    return [
        folder / r["path"] for r in labels if (r["subject"], r["species"]) == (subject, species)
    ]


def five(paths):
    return [picture(path).pixels for path in paths[1:6]]


@pytest.fixture(scope="module", params=["s1", "s6"])
def traveller(request, data, engines, liveness_pack):
    live = recording(data, request.param)
    page = with_portrait(engines, data / "documents/midv/087_aze00.jpg", live[0])
    return request.param, page, five(live)


def test_the_holder_is_admitted_and_one_change_stops_them(make_lane, data, traveller):
    subject, page, live = traveller
    lane = make_lane()

    def outcome(frames, today=BEFORE_EXPIRY):
        answer = verify(lane, [page], frames, today)
        return answer.decision, {name: code for name, (_, code) in obstacles(answer).items()}

    other = five(recording(data, {"s1": "s6", "s6": "s1"}[subject]))
    attack = five(recording(data, subject, {"s1": "screen_phone", "s6": "print_photo"}[subject]))
    pairs = map(np.hstack, zip(live, other, strict=True))
    both = ("face_match", "liveness")
    assert outcome(live) == ("admit", {})
    assert outcome(other) == ("refer", {"face_match": "no_match"})
    assert outcome(attack) == ("refer", {"liveness": "attack_suspected"})
    assert outcome([live[0][:60]]) == ("retry", dict.fromkeys(both, "no_face"))
    assert outcome(pairs) == ("retry", dict.fromkeys(both, "several_faces"))
    assert outcome(live, AFTER_EXPIRY) == ("refer", {"expiry": "expired"})


@pytest.mark.slow
def test_the_cli_and_the_daemon_agree(home, traveller, tmp_path):
    _, page, live = traveller
    paths = [tmp_path / f"{number}.jpg" for number in range(6)]
    for path, pixels in zip(paths, [page, *live], strict=True):
        path.write_bytes(jpeg(pixels))
    options = ["--document", paths[0], "--live", *paths[1:], "--profile", "demo", "--json"]
    [row] = cli(home, "verify", *options).rows
    with running_daemon(home, "--profile", "demo") as (client, _):
        answer = client.verify([paths[0].read_bytes()], [path.read_bytes() for path in paths[1:]])
    assert answer.decision == row["decision"]
    assert [(c.code, c.score) for c in answer.checks] == [
        (c["code"], c["score"]) for c in row["checks"]
    ]
    assert set(obstacles(answer)) <= {"expiry"}


def test_liveness_agrees_with_its_makers_verdicts(data, engines, liveness_pack):
    alone = LivenessCalibration(threshold=0.5, weights={"minifasnet": 1})
    for row in rows(data / "pad/minivision/labels.csv"):
        seen = capture(engines, [picture(data / "pad/minivision" / row["path"])])
        for calibration in (alone, Calibrations.in_force(engines).liveness):
            result = check_liveness(score_liveness(engines, calibration, seen)).result
            assert result == {"real": "passed", "fake": "failed"}[row["published_verdict"]]


def test_the_default_makes_at_most_half_of_minifasnets_errors(data, engines, liveness_pack):
    samples = liveness.windows(data / "pad/webcam")
    scores = liveness.scores_by_method(engines, samples)
    stock, (passed, alarms, retries) = (
        liveness.counts(samples, scores[n]) for n in ("minifasnet", "the default")
    )
    assert passed == 0
    assert alarms <= sum(stock[:2]) / 2
    assert retries <= 0.15 * len(samples.species)


@pytest.mark.slow
def test_no_real_ghost_image_is_taken_for_another_person(data, engines, face_pack):
    outcomes = faces.ghost_outcomes(engines, data)
    assert outcomes["as it is"]["ghost_differs"] == 0
    assert outcomes["swapped"]["ghost_differs"] >= 10


def test_real_mrzs_are_read_and_none_wrongly(data, engines):
    counts = mrz.tally(partial(mrz.ours, engines), data / "documents").counts
    assert counts["exact"] >= 115
    # A read or two are close enough to the line for a processor's rounding to decline them.
    assert counts["accepted"] >= 112
    assert counts["wrong"] == 0


def test_a_real_readers_three_pictures_pass(make_lane, data, frames):
    names = ("082_white.jpg", "081_ir.jpg", "uv.jpg")
    white, infrared, ultraviolet = (picture(data / "documents/regula" / n).pixels for n in names)

    def results(**lights):
        checks = verify(make_lane(), [white], frames, **lights).checks
        return [check.result for check in checks if check.name in lights]

    assert results(infrared=infrared, ultraviolet=ultraviolet) == ["passed", "passed"]
    assert results(infrared=ultraviolet * 0, ultraviolet=white) == ["undetermined", "failed"]


def test_outlines_beat_the_contour_method_by_far(data, engines):
    overlap, in_order, _ = outlines.scores(partial(find_outline, engines), data / "documents").mean(
        0
    )
    assert overlap > 0.955
    assert in_order > 0.98


@pytest.mark.slow
def test_the_default_threshold_meets_its_targets(data, home, face_pack):
    wild, listed, studio = (
        cli(home, "eval", "pairs", data / f"faces/{name}.csv", "--json").rows[0]
        for name in ("lfw/labels", "lfw/pairs", "london/labels")
    )
    assert (listed["pairs"], listed["accuracy"] >= 0.99, listed["fnmr"] <= 0.025) == (
        3000,
        True,
        True,
    )
    assert wild["fmr"] <= 0.0001
    assert studio["fmr"] <= 0.001


@pytest.mark.slow
def test_printed_portraits_are_matched_where_the_stock_pipeline_fails(data, engines, face_pack):
    pairs, prints, is_unseen = matching.printed_london(data, matching.PRINTS_EACH)
    stock, ours = (
        matching.Scored(
            pairs,
            matching.vectors_of(
                engines,
                method,
                matching.faces_in(engines, prints, looks_once=method is matching.stock),
            ),
            is_unseen,
        ).among("unseen")
        for method in (matching.stock, matching.ours)
    )
    assert ours.at_fmr(0.001).fnmr.rate < 0.02 < 0.05 <= stock.at_fmr(0.001).fnmr.rate
