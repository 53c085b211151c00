"""The commands' keys and exit statuses, which integrators script against."""

import stat
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from appliance.images.encode import jpeg
from benchmarks.pages import printed
from export.synth.specimen import Holder
from export.synth.travellers import DESK_CORNERS, impostor_photograph, on_a_desk, on_a_screen
from tests.support import EXPIRY, cli, records
from tests.test_mrz_text import SPECIMENS


@pytest.fixture
def blank(tmp_path):
    Image.new("RGB", (640, 480), "grey").save(tmp_path / "blank.png")
    return tmp_path / "blank.png"


@pytest.mark.parametrize("backend", [None, "onnxruntime"])
def test_verify_admits_with_the_fixed_keys(home, files, backend, liveness_pack):
    done = cli(home, "verify", *files, "--json", *(["--backend", backend] if backend else []))
    [row] = done.rows
    assert (done.returncode, row["decision"], row["prompt"], row["audit_id"]) == (
        0,
        "admit",
        None,
        records(home)[-1]["audit_id"],
    )
    assert row["ms"] > 0
    assert backend in (None, row["backend"])
    assert all({"name", "result", "code", "reason", "ms"} <= set(check) for check in row["checks"])


def test_verify_refers_by_default_and_shows_reasons_and_budgets(home, files):
    done = cli(home, "verify", *files[:4], *files[-2:])
    assert done.returncode == 1
    for text in (
        "REFER",
        "profile gate",
        "chip_signature",
        "Valid until 2034-03-01",
        "ms / budget",
    ):
        assert text in done.stdout


def test_the_report_has_the_images_and_keeps_the_documents_text_as_text(
    home, files, tmp_path, face_pack
):
    (tmp_path / "report.html").touch(0o644)
    cli(home, "verify", *files, "--report", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text()
    assert html.count("data:image/jpeg;base64,") == 6
    assert "PPUTOSPECIMEN&lt;&lt;ANNA&lt;MARIA" in html
    assert stat.S_IMODE((tmp_path / "report.html").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        (["--backend", "tensorrt"], "tensorrt: "),
        (["--profile", "lax"], "no such profile"),
        (["--today", "01/02/2027"], "YYYY-MM-DD"),
        (["--document", "absent[red].jpg"], "absent[red].jpg: No such file"),
        (["--report", "absent/report.html"], "--report"),
    ],
)
def test_bad_usage_exits_with_2_and_records_nothing(home, files, extra, cause):
    done = cli(home, "verify", *files, *extra)
    assert (done.returncode, done.stdout, cause in done.stderr) == (2, "", True)
    assert cli(home, "audit", "list", "--json").rows == []


def test_a_mistyped_setting_is_named(home, files):
    home.config.write_text("deadline = 100")
    done = cli(home, "verify", *files)
    assert (done.returncode, "config.toml: deadline: " in done.stderr) == (2, True)


def test_mrz_gives_one_row_for_each_input_in_order(home, files, blank):
    done = cli(home, "mrz", files[1], "absent.jpg", blank, "--json", *files[-2:])
    good, absent, empty = done.rows
    assert (done.returncode, set(absent), absent["path"]) == (2, {"path", "error"}, "absent.jpg")
    assert (good["valid"], good["format"], good["lines"]) == (True, "TD3", Holder(EXPIRY).mrz)
    assert (good["fields"]["birth_date"], good["fields"]["expiry_date"]) == (
        "1974-08-12",
        "2034-03-01",
    )
    assert (empty["valid"], empty["lines"], empty["fields"]) == (False, [], {})


def test_mrz_text_exits_by_its_check_digits(home):
    text = "|".join(Holder(EXPIRY).mrz)
    assert cli(home, "mrz", "--text", text.replace("UTO", "QQQ")).returncode == 0
    assert cli(home, "mrz", "--text", text.replace("L898", "L899")).returncode == 1
    assert cli(home, "mrz", "--text", text[:50]).returncode == 2


def test_dewarp_writes_the_page_and_overwrites_nothing(home, page, tmp_path):
    Image.fromarray(page).save(scan := tmp_path / "scan.png")
    [row] = cli(home, "dewarp", scan, "--out", tmp_path, "--json").rows
    assert row["corners"] == [[0, 0], [1250, 0], [1250, 880], [0, 880]]
    assert row["out"] == str(tmp_path / "scan-2.png")
    assert Image.open(row["out"]).tobytes() == page.tobytes()


def test_mrz_together_votes_over_its_files(home, page, tmp_path):
    paths = [tmp_path / "left.jpg", tmp_path / "right.jpg"]
    for path, x in zip(paths, (260, 520), strict=True):
        path.write_bytes(jpeg(cv2.circle(page.copy(), (x, 715), 40, (200, 150, 125), -1)))
    apart = cli(home, "mrz", *paths, "--json").rows
    assert [(row["valid"], row["prompt"]) for row in apart] == [(False, "replace_document")] * 2
    [row] = cli(home, "mrz", "--together", *paths, "--json").rows
    assert (row["valid"], row["lines"]) == (True, Holder(EXPIRY).mrz)
    assert min(map(min, row["confidences"])) == row["confidence"]


def test_every_kind_of_file_gives_the_same_read_and_the_same_corners(home, page, tmp_path):
    pillow_heif.register_heif_opener()
    photo, exif = Image.fromarray(on_a_desk(page)), Image.Exif()
    exif[0x0112] = 8
    deep = Image.fromarray(np.asarray(photo.convert("L")).astype(np.uint16) * 257)
    kinds = [
        *((photo, kind, {}) for kind in ("TIFF", "WEBP", "BMP", "JPEG2000", "HEIF")),
        (photo.convert("CMYK"), "JPEG", {"progressive": True}),
        (photo.transpose(Image.Transpose.ROTATE_270), "JPEG", {"exif": exif}),
        *((image, "PNG", {}) for image in (deep, photo.quantize(), photo.convert("RGBA"))),
        (photo, "PDF", {"resolution": 300}),
    ]
    paths = [tmp_path / f"scan {number} é.png" for number in range(len(kinds))]
    for path, (image, kind, options) in zip(paths, kinds, strict=True):
        image.save(path, kind, **options)
    reads = [(row["valid"], row["lines"]) for row in cli(home, "mrz", *paths, "--json").rows]
    assert reads == [(True, Holder(EXPIRY).mrz)] * len(kinds)
    corners = np.array([row["corners"] for row in cli(home, "dewarp", *paths, "--json").rows])
    assert np.abs(corners - DESK_CORNERS).max() < 4


def test_a_cards_two_sides_may_be_two_pages_of_a_file(home, page, tmp_path):
    front, back = Image.fromarray(page[:680]), Image.fromarray(printed(SPECIMENS["TD1"]))
    front.save(path := tmp_path / "card.pdf", save_all=True, append_images=[back], resolution=200)
    [row] = cli(home, "mrz", path, "--json").rows
    assert (row["valid"], row["lines"]) == (True, SPECIMENS["TD1"])
    [row] = cli(home, "dewarp", path, "--out", tmp_path, "--json").rows
    assert [Path(each["out"]).name for each in row["pages"]] == ["card.png", "card-2.png"]


def test_face_match_and_eval_pairs_score_no_picture_without_a_face(
    home, files, blank, tmp_path, face_pack
):
    (tmp_path / "other.jpg").write_bytes(jpeg(impostor_photograph()))
    others = ["live/0.jpg", "other.jpg", "blank.png"]
    runs = [cli(home, "face", "match", files[1], tmp_path / name, "--json") for name in others]
    assert [(run.returncode, run.rows[0]["match"]) for run in runs] == [
        (0, True),
        (1, False),
        (1, False),
    ]
    assert runs[2].rows[0]["score"] is None
    lines = [f"page.jpg,{name},{same}" for name, same in zip(others, "100", strict=True)]
    (tmp_path / "pairs.csv").write_text("\n".join(["path_a,path_b,same", *lines]))
    [row] = cli(home, "eval", "pairs", tmp_path / "pairs.csv", "--json").rows
    assert [row[key] for key in ("pairs", "accuracy", "eer", "fmr", "fnmr")] == [3, 1, 0, 0, 0]


def test_face_liveness_scores_each_presentation(
    home, files, frames, blank, tmp_path, liveness_pack
):
    (tmp_path / "replay.jpg").write_bytes(jpeg(on_a_screen(frames[0])))
    done = cli(home, "face", "liveness", files[3], tmp_path / "replay.jpg", blank, "--json")
    assert [row["result"] for row in done.rows] == ["passed", "failed", "undetermined"]
    assert done.rows[0]["score"] < done.rows[0]["threshold"] < done.rows[1]["score"]
    assert (done.returncode, done.rows[2]["score"]) == (1, None)


def test_engines_list_shows_what_is_in_use(home, engines):
    rows = cli(home, "engines", "list", "--backend", "onnxruntime", "--json").rows
    assert [(r["model"], r["backend"], r["precision"]) for r in rows] == [
        (role, "onnxruntime", "fp32") for role in engines.models
    ]


def test_bench_gives_percentiles_for_every_stage_and_leaves_no_record(home):
    rows = cli(home, "bench", "--runs", 5, "--json").rows
    stages = [
        "decode",
        "outline",
        "mrz",
        "portrait",
        "quality",
        "seal",
        "rules",
        "capture",
        "match",
        "liveness",
        "copies",
        "audit",
        "total",
    ]
    assert [row["stage"] for row in rows] == stages
    assert all(row["p50_ms"] <= row["p95_ms"] <= row["p99_ms"] and row["budget_ms"] for row in rows)
    assert not home.audit_db.exists()
