"""`make smoke`: the demo, through the real daemon, on the test suite's copy of the models."""

from appliance.unit.home import Home
from tests.support import cli


def results(row):
    return {check["name"]: check["result"] for check in row["checks"]}


def test_the_demo_admits_only_the_holder(home, weights, face_pack):
    shown = cli(home, "demo", "--models", weights)
    print(f"\n{shown.stdout}")
    assert shown.returncode == 0
    assert "synthetic" in shown.stdout
    assert "The audit chain is intact: 9 records." in shown.stdout

    rows = {row["traveller"]: row for row in cli(home, "demo", "--models", weights, "--json").rows}
    assert list(rows) == ["holder", "impostor", "replay", "expired", "tampered"]
    assert [rows[name]["decision"] for name in list(rows)[1:]] == ["refer"] * 4
    assert results(rows["holder"])["face_match"] == "passed"
    assert results(rows["impostor"])["face_match"] == "failed"
    assert results(rows["expired"])["expiry"] == "failed"
    assert rows["holder"]["decision"] == "admit"
    assert results(rows["replay"])["liveness"] == "failed"
    assert ("second opinion" in shown.stdout) != (home.models / "liveness").exists()
    of_chip = [result for name, result in results(rows["holder"]).items() if "chip" in name]
    assert of_chip == ["passed"] * 7
    forged = results(rows["tampered"])
    assert (forged["chip_hashes"], forged["face_match"]) == ("failed", "passed")
    assert not home.audit_db.exists()
    assert not home.trust.exists()


def test_with_no_face_models_the_demo_still_reads_documents_and_names_the_ways_on(tmp_path):
    done = cli(Home(tmp_path / "home"), "demo", "--models", tmp_path, "--json")
    assert done.returncode == 0
    assert [row["decision"] for row in done.rows] == ["refer"] * 5
    assert [results(row)["expiry"] for row in done.rows] == [*["passed"] * 3, "failed", "passed"]
    assert {results(row)["face_match"] for row in done.rows} == {"not_supported"}
    assert "make demo MODELS=DIR" in done.stderr
    assert "make smoke" in done.stderr
