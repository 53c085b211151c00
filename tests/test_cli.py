"""The commands' keys and exit statuses, which integrators script against."""

import stat

import pytest
from PIL import Image

from appliance.images.encode import jpeg
from export.synth.specimen import Holder
from export.synth.travellers import impostor_photograph, on_a_screen
from tests.support import EXPIRY, cli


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
        1,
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
        "capture",
        "match",
        "liveness",
        "audit",
        "total",
    ]
    assert [row["stage"] for row in rows] == stages
    assert all(row["p50_ms"] <= row["p95_ms"] <= row["p99_ms"] and row["budget_ms"] for row in rows)
    assert not home.audit_db.exists()
