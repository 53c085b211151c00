"""The acceptance run, its sensors and criteria, and comparing units."""

import json
import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import grpc
import psutil
import pynvml
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.answer import Answer
from appliance.api.client import LaneError
from appliance.errors import InputError
from appliance.unit.acceptance.compare import oddities
from appliance.unit.acceptance.report import Report, criteria, figures
from appliance.unit.acceptance.sensors import Reading, Sensors
from appliance.unit.acceptance.soak import Sample, Soak, soak
from appliance.unit.acceptance.stages import StageSummary
from appliance.unit.settings import AcceptanceLimits
from bordergate.acceptance_page import page
from bordergate.scratch import COMMAND
from engines import nvml
from tests.support import cli, eventually

READING = Reading(40, 400, 55, 30, 9)
ORIN_NANO = {
    "proc/device-tree/model": "NVIDIA Jetson Orin Nano Developer Kit\0",
    "sys/class/thermal/thermal_zone0/temp": "48312\n",
    "sys/class/thermal/thermal_zone1/temp": "-256000\n",
    "sys/class/thermal/thermal_zone2/temp": "",
    "sys/class/thermal/thermal_zone8/temp": "51500\n",
    "sys/devices/platform/bus@0/17000000.gpu/load": "437\n",
    "sys/class/hwmon/hwmon0/name": "nvme\n",
    "sys/class/hwmon/hwmon0/temp1_input": "88000\n",
    "var/lib/nvpmodel/status": "pmode:0002",
    "etc/nvpmodel.conf": "# < POWER_MODEL ID=2 NAME=old >\n< POWER_MODEL ID=0 NAME=15W >\n"
    "< POWER_MODEL ID=2 NAME=MAXN_SUPER >\n",
    **{
        f"sys/bus/i2c/drivers/ina3221/1-0040/hwmon/hwmon1/{name}": text
        for channel, label, milliamps in ((1, "VDD_IN", "1800"), (2, "VDD_SOC", "400"))
        for name, text in (
            (f"in{channel}_label", label),
            (f"in{channel}_input", "5000"),
            (f"curr{channel}_input", milliamps),
        )
    },
}


def stages(mrz_ms=9.0, total_ms=50.0):
    times = (("mrz", mrz_ms, 15), ("total", total_ms, 150))
    return [StageSummary(name, ms, ms, ms, budget, ms <= budget) for name, ms, budget in times]


def soaked(last_ms=50, answered=9000, wrong=0, **last):
    samples = [Sample(60 * n, 50, READING) for n in range(8)]
    return Soak(
        600, answered, wrong, samples + [Sample(600, last_ms, replace(READING, **last))] * 2
    )


def judged(cold_s=3, timed=None, run=None, idle=()):
    timed, run = timed or stages(), run or soaked()
    return list(criteria(figures(cold_s, timed, run), timed, run, idle, AcceptanceLimits()))


def report(unit="gate", setup=None, **changed):
    found = figures(3, stages(), soaked()).model_copy(update=changed)
    return Report(
        format=1,
        unit=unit,
        at="2030-06-15T12:00:00Z",
        passed=True,
        backend="x",
        setup={"power mode": "MAXN"} | (setup or {}),
        figures=found,
        doctor=[],
        criteria=judged(),
        stages=stages(),
        soak=soaked(),
    )


def test_a_jetsons_files_are_read_in_their_own_units(tmp_path, monkeypatch):
    monkeypatch.setattr(nvml, "_handle", lambda: None)
    sensors = Sensors(tmp_path)
    assert (sensors.temperature_c(), sensors.power_w(), sensors.power_mode()) == (
        None,
        None,
        "unknown",
    )
    for name, text in ORIN_NANO.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert (sensors.temperature_c(), sensors.power_w(), sensors.power_mode()) == (
        51.5,
        9,
        "MAXN_SUPER",
    )
    assert sensors.gpu_percent() == pytest.approx(43.7)
    assert sensors.board().startswith("NVIDIA Jetson Orin Nano Developer Kit, ")


def test_nvml_answers_what_it_supports(tmp_path, monkeypatch):
    def unsupported(_):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    monkeypatch.setattr(nvml, "_handle", lambda: 1)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetTemperature", lambda *_: 61)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUtilizationRates", lambda _: SimpleNamespace(gpu=12))
    monkeypatch.setattr(pynvml, "nvmlDeviceGetPowerUsage", unsupported)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetEnforcedPowerLimit", lambda _: 70_000)
    sensors = Sensors(tmp_path)
    assert (sensors.temperature_c(), sensors.gpu_percent(), sensors.power_w()) == (61, 12, None)
    assert sensors.power_mode() == "GPU 70 W"


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({}, {}),
        ({"cold_s": 61}, {"cold start": "failed"}),
        ({"idle": ["liveness"]}, {"workload": "failed"}),
        ({"timed": stages(mrz_ms=16)}, {"budgets": "warning"}),
        ({"timed": stages(mrz_ms=31)}, {"budgets": "failed"}),
        ({"timed": stages(total_ms=151)}, {"budgets": "failed"}),
        ({"run": soaked(answered=1199)}, {"throughput": "failed"}),
        ({"run": soaked(wrong=1)}, {"soak": "failed"}),
        ({"run": replace(soaked(), seconds=60)}, {"soak": "warning"}),
        ({"run": soaked(last_ms=61)}, {"slowdown": "failed"}),
        ({"run": soaked(temperature_c=86)}, {"temperature": "failed"}),
        ({"run": soaked(memory_mb=501)}, {"memory growth": "failed"}),
    ],
)
def test_each_criterion_fails_alone(change, outcome):
    assert {each.check: each.result for each in judged(**change) if each.result != "ok"} == outcome


def test_a_soak_counts_lost_and_changed_answers():
    first, calls = Answer("admit", None, (), (), 50, "x", "demo", 1), count()

    def verify():
        if (number := next(calls)) == 0:
            raise LaneError(grpc.StatusCode.UNAVAILABLE, "")
        return replace(first, decision="refer") if number == 1 else first

    run = soak(verify, first, lambda: READING, 0.5, 2, lambda _: None)
    assert (run.wrong, run.answered) == (2, next(calls) - 1)


def test_the_odd_unit_of_twenty_is_marked_with_its_cause():
    units = [report(p50_ms=50 + n % 5, hottest_c=55 + n % 4) for n in range(20)]
    assert not any(oddities(units))
    units[7] = report(setup={"power mode": "7W"}, p50_ms=95)
    units[11] = report(hottest_c=74, power_w=None)
    found = {index: list(each) for index, each in enumerate(oddities(units)) if each}
    assert found == {7: ["p50_ms", "power mode"], 11: ["hottest_c", "power_w"]}
    assert oddities(units)[7]["power mode"] == "power mode is 7W; usually MAXN"


def test_of_two_units_the_worse_is_marked():
    found = oddities([report(p50_ms=90, a_minute=600), report(p50_ms=50, a_minute=1100)])
    assert [list(each) for each in found] == [["p50_ms", "a_minute"], []]


@given(st.lists(st.floats(50, 55), min_size=2, max_size=12), st.floats(80, 900), st.randoms())
def test_one_slow_unit_is_found_wherever_it_stands(usual, slow, rng):
    rng.shuffle(times := [*usual, slow])
    found = oddities([report(p50_ms=ms) for ms in times])
    assert [bool(each) for each in found] == [ms == slow for ms in times]


def test_compare_goes_on_past_a_file_that_is_no_report(home, tmp_path):
    for name, ms in (("a", 50), ("b", 90), ("c", 51)):
        (tmp_path / f"{name}.json").write_text(report(name, p50_ms=ms).model_dump_json())
    (tmp_path / "c.json").write_text((tmp_path / "c.json").read_text(), "utf-16")
    done = cli(home, "bench", "compare", tmp_path, tmp_path / "a.json")
    assert (done.returncode, "b: p50 ms is 90.0; usually 51.0." in done.stdout) == (1, True)
    assert cli(home, "bench", "compare", tmp_path / "a.json", tmp_path / "c.json").returncode == 0
    (tmp_path / "aa.json").write_text("[" * 99_999)
    done = cli(home, "bench", "compare", tmp_path, "--json")
    assert done.returncode == 2
    assert [row.get("odd", "error") for row in done.rows] == [False, "error", True, False]


def test_a_units_name_stays_text_on_its_page():
    assert "&lt;script&gt;" in (html := page(report("<script>")))
    assert "<script" not in html


@pytest.mark.slow
def test_an_acceptance_run_writes_its_report_and_leaves_the_unit_as_it_was(home, tmp_path, files):
    # No limit here depends on how fast this machine is, but the one that no machine can meet.
    home.config.write_text('profile = "demo"\n[acceptance]\nfewest_a_minute = 1e9')
    options = ["--runs", 3, "--soak", "1 s", "--name", "../Gate 7", "--out", tmp_path / "out"]
    done = cli(home, "bench", *options, *files[:4], "--json")
    [row] = done.rows
    assert (done.returncode, row["passed"], row["setup"]["profile"]) == (1, False, "demo")
    assert {"check": "throughput", "result": "failed"}.items() < row["criteria"][3].items()
    assert row["figures"]["memory_mb"] > 100
    assert row["soak"]["answered"] > row["soak"]["wrong"] == 0
    stored, html = map(Path, row.pop("paths"))
    assert (stored.parent, stored.name[:7]) == (tmp_path / "out", "Gate-7-")
    assert json.loads(stored.read_text()) == row
    assert ">FAIL<" in html.read_text()
    assert not {"audit.db"} & {path.name for path in home.path.rglob("*")}


@pytest.mark.parametrize("typed", ["10", "soon", "0s", "99h", "1,000s"])
def test_a_soak_time_that_is_unclear_is_refused(home, typed):
    done = cli(home, "bench", "--soak", typed)
    assert (done.returncode, "--soak" in done.stderr) == (2, True)


def test_a_report_whose_result_was_edited_is_refused(tmp_path):
    (path := tmp_path / "a.json").write_text(report().model_dump_json())
    assert Report.read(path).passed
    path.write_text(path.read_text().replace('"ok"', '"failed"', 1))
    with pytest.raises(InputError, match="an edited one"):
        Report.read(path)


@pytest.mark.slow
def test_a_terminated_run_takes_its_daemon_and_folders_with_it(home):
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    with psutil.Popen([*COMMAND, "bench", "--soak", "1h"], env=environment) as bench:
        eventually(lambda: list(home.path.glob(".bench-*/audit.db")))
        [daemon] = bench.children()
        twin = Path(daemon.environ()["BORDERGATE_HOME"])
        bench.terminate()
    assert not (daemon.is_running() or twin.exists() or list(home.path.glob(".bench-*")))
