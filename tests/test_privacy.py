"""Names and numbers are planted wherever a unit takes them in, and sought in all that it tells."""

import json
import zipfile
from datetime import date, timedelta
from pathlib import Path

import pytest

from appliance.api.client import LaneError
from appliance.images.encode import jpeg
from export.synth.specimen import Holder, passport_page
from export.synth.travellers import holder_portrait
from tests.lanes import TECHNICIAN, RunningLane, logged_in
from tests.support import cli, saved

PERSON = Holder(
    date.today() - timedelta(9), "ZWYXQUARD", "JUVENTHIL", "XK7Q4Z9WM", date(1961, 11, 23)
)
PLANTED = [PERSON.surname, PERSON.given_names, PERSON.number, str(PERSON.birth), "611123<", "JFIF"]


@pytest.mark.slow
def test_logs_errors_metrics_and_the_support_bundle_name_nobody(
    home, holder, face_pack, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "faults/injected"))
    (tmp_path / "watch.csv").write_text(f"surname,number\n{PERSON.surname},{PERSON.number}")
    assert cli(home, "lists", "import", "watch", tmp_path / "watch.csv").returncode == 0
    page, errors = jpeg(passport_page(PERSON, holder_portrait())), []
    chip = {f"{PERSON.surname}.bin": PERSON.mrz[0].encode()}
    with RunningLane(home, lane={"operator": PERSON.given_names}) as lane:
        assert lane.client.verify([page], holder.frames).decision == "refer"
        (home.path / "raise-face_detector").write_text(PERSON.surname)
        errors += [
            c.reason for c in lane.client.verify([page], holder.frames).checks if c.code == "error"
        ]
        # Outside any stage, it ends the worker.
        with lane.client.session() as call:
            call.send_frames(page)
            errors.append(
                next(update.message.error for update in call if update.phase == "referred")
            )
        (home.path / "raise-face_detector").unlink()
        lane.client.wait_until_ready()
        for options in ({"chip": chip}, {"infrared": PERSON.mrz[0].encode()}):
            with pytest.raises(LaneError) as caught:
                lane.client.verify([page], [PERSON.number.encode()], **options)
            errors.append(str(caught.value))
        logged_in(lane.url, PERSON.surname, PERSON.number)
        saved(home.rules, {"broken.toml": f"[[rule]]\n{PERSON.number} = 1".encode()})
        assert cli(home, "support-bundle", tmp_path / "support.zip").returncode == 0
        metrics, log = lane.console.metrics(TECHNICIAN), lane.log
        (home.path / "daemon.log").write_text("")
    assert "Traceback of ValueError" in log
    with zipfile.ZipFile(tmp_path / "support.zip") as archive:
        parts = {name: json.loads(archive.read(name)) for name in archive.namelist()}
    assert parts["audit.json"]["not_passed"]["expiry: expired"] == 2
    assert (parts["settings.json"]["lane"]["operator"], parts["daemon.json"]["closed"]) == (
        "set",
        "",
    )
    assert str(home.path) not in str(parts)
    stored = b"".join(path.read_bytes() for path in home.path.glob("audit.*")).decode("latin-1")
    told = {"errors": errors, "metrics": metrics, "log": log, "bundle": parts, "audit": stored}
    assert [(k, text) for k in told for text in PLANTED if text in str(told[k]).upper()] == []


def test_a_support_bundle_is_made_of_a_broken_unit_too(tmp_path, home):
    home.config.write_text("[devices]\ncamera = rtsp://admin:hunter2@camera")
    home.audit_db.write_text("not a database" * 99)
    assert cli(home, "support-bundle", tmp_path / "support.zip").returncode == 0
    with zipfile.ZipFile(tmp_path / "support.zip") as archive:
        text = "".join(archive.read(name).decode() for name in archive.namelist())
    assert ("hunter2" in text, "cannot be opened" in text) == (False, True)
