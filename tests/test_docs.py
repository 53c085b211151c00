"""The docs against the code."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import typer

from appliance.lane.stages import BUDGETS_MS
from appliance.record_kinds import KINDS
from appliance.session.cases import REASONS
from appliance.unit.settings import Settings
from bordergate.cli import app
from bordergate.scratch import running_daemon
from rules.checks import Prompt
from rules.facts import Gap, Status
from rules.flaws import Flaw
from tests.support import cli, records

ROOT = Path(__file__).parent.parent


def doc(name):
    return (ROOT / f"docs/{name}.md").read_text()


def example(name, language):
    return re.search(f"```{language}\n(.*?)```", doc(name), re.S)[1]


def commands(command, path):
    children = getattr(command, "commands", {})
    return [c for name in children for c in commands(children[name], f"{path} {name}")] or [path]


def test_every_command_code_and_prompt_is_documented():
    names = commands(typer.main.get_command(app), "bordergate")
    assert "bordergate audit verify" in names
    assert [name for name in names if f"`{name}" not in doc("commands")] == []
    assert [code for code in (*Gap, *Prompt, *Status) if f"`{code}`" not in doc("checks")] == []
    assert [kind for kind in KINDS[1:] if f"`{kind}`" not in doc("audit")] == []
    assert [code for code in Flaw if f"`{code}`" not in doc("chip") + doc("barcodes")] == []


def test_the_documented_settings_are_the_defaults():
    documented = Settings.model_validate(tomllib.loads(example("configuration", "toml")))
    assert documented == Settings(budgets_ms=BUDGETS_MS)


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("engines/packs/*/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page, target)


def test_the_client_example_runs(home, files, tmp_path):
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    with running_daemon(home):
        program = [sys.executable, "-c", example("daemon", "python")]
        printed = subprocess.check_output(program, cwd=tmp_path, env=environment, text=True)
    assert printed.splitlines()[:2] == ["refer  3", "mrz passed ok"]


@pytest.mark.parametrize("suffix", ["_pb2.py", "_pb2.pyi", "_pb2_grpc.py"])
@pytest.mark.parametrize("name", ["bordergate", "console"])
def test_the_generated_modules_follow_the_proto(tmp_path, name, suffix):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    stem = f"appliance/api/v1/{name}"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, f"{stem}.proto"]
    subprocess.run(protoc, cwd=ROOT, check=True)
    made, kept = (
        re.sub(r"\d+\.\d+\.\d+", "", (top / f"{stem}{suffix}").read_text())
        for top in (tmp_path, ROOT)
    )
    assert made == kept


def test_the_test_pkis_example_gives_a_traveller_who_is_admitted(home, face_pack, tmp_path):
    subprocess.run([sys.executable, "-c", example("chip", "python")], cwd=tmp_path, check=True)
    assert cli(home, "trust", "import", tmp_path / "utopia.pem").returncode == 0
    options = {"--document": "page.jpg", "--chip": "chip", "--live": "live"}
    given = [part for name, path in options.items() for part in (name, tmp_path / path)]
    assert cli(home, "verify", *given, "--profile", "demo").returncode == 0


@pytest.mark.parametrize("language", ["python", "sh"])
def test_the_integrators_examples_take_a_traveller_through(home, face_pack, tmp_path, language):
    if language == "sh" and not shutil.which("grpcurl"):
        pytest.skip("grpcurl is not installed")
    subprocess.run([sys.executable, "-c", example("chip", "python")], cwd=tmp_path, check=True)
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    program = [
        sys.executable if language == "python" else "sh",
        "-c",
        example("integrating", language),
    ]
    with running_daemon(home, "--profile", "demo"):
        printed = subprocess.check_output(program, cwd=tmp_path, env=environment, text=True)
    assert {"python": "admit 3\n", "sh": '\n  "decision": "DECISION_ADMIT"'}[language] in printed
    assert [row["kind"] for row in records(home)[2:]] == [
        "verification",
        "door",
    ]


def test_the_lanes_settings_and_reasons_are_as_documented():
    for name in ("lane", "console", "integrating"):
        assert Settings.model_validate(tomllib.loads(example(name, "toml"))) != Settings()
    assert [
        code for each in REASONS.values() for code in each if f"`{code}`" not in doc("console")
    ] == []
