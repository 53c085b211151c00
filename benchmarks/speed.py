"""A whole verification against rapidocr and the floor, in one run."""

import os
import subprocess
import sys
from datetime import date
from functools import partial
from pathlib import Path
from statistics import median
from timeit import timeit

import psutil

from appliance.api.client import Client
from appliance.audit.log import AuditLog
from appliance.document.scan import Scan
from appliance.images.encode import jpeg
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.offline import OfflineLane
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from benchmarks.data import Work, data_folder, floor_ms, median_ms, picture, rows, with_portrait
from benchmarks.peers import ocr
from bordergate.output import table
from bordergate.scratch import running_daemon, scratch_home

PAGES = {
    "1488×1013 scan": "synthpass/221_norway_passport_specimen.jpg",
    "1080×1920 photo": "dlc2021/lva_passport_00.cg0001_000151.jpg",
    "2160×3840 photo": "dlc2021/aze_passport_05.cg0003_000442.jpg",
}
# On the first of those, the face that is pasted in covers the start of the surname.
CHECKIN_PAGES = {
    "600×416 scan": "passporteye/029_62_pass_pol.jpg",
    "2000×1407 scan": "midv/087_aze00.jpg",
    **{name: path for name, path in PAGES.items() if "photo" in name},
}


def verification(
    lane: OfflineLane, client: Client, home: Home, page: ImageFile, frames: list[Path], peer: Work
) -> list[str]:
    live = [ImageFile.read(path) for path in frames]
    local = partial(lane.verify, Scan([page]), Stills.of(live), date.today())
    answer, examination = local()
    assert len(examination.presentation.best) == len(frames) and answer.stages[-1].name == "audit"
    assert all(
        c.result == "passed" for c in answer.checks if c.level == "required" and c.name != "expiry"
    )
    (home.path / "page.jpg").write_bytes(page.data)
    command = [sys.executable, "-m", "bordergate", "verify", "--json", "--live", *frames]
    command += ["--document", home.path / "page.jpg", "--profile", answer.profile]
    environment = os.environ | {"BORDERGATE_HOME": str(home.path)}
    ours, floor = median_ms(local, 40), floor_ms(lane.pipeline.engines, local, [page, *live])
    remote = median_ms(lambda: client.verify([page.data], [frame.data for frame in live]), 40)
    cold = median_ms(lambda: subprocess.run(command, env=environment, capture_output=True), 3)
    theirs = median_ms(peer, 5)
    ratios = [f"{theirs / ours:.1f}×", f"{theirs / remote:.1f}×", f"{ours / floor:.2f}×"]
    return [*(f"{ms:.1f}" for ms in (ours, remote, cold, floor, theirs)), *ratios]


def memory_mb(pid: int) -> float:
    supervisor = psutil.Process(pid)
    return (
        sum(p.memory_info().rss for p in (supervisor, *supervisor.children(recursive=True))) / 1e6
    )


def measure(profile: str, pages: dict[str, str]) -> None:
    data = data_folder()
    portrait, *frames = (data / f"pad/webcam/s1/bona_fide_0{n}.jpg" for n in (0, 1, 2, 3, 4, 8))
    with (
        scratch_home(Home()) as home,
        AuditLog(home.audit_db) as log,
        running_daemon(home, "--profile", profile) as (client, daemon),
    ):
        lane = OfflineLane(home, Settings(profile=profile), log)
        engines, results = lane.pipeline.engines, []
        for name, path in pages.items():
            page = ImageFile(
                name, jpeg(with_portrait(engines, data / "documents" / path, portrait))
            )
            timed = verification(lane, client, home, page, frames, partial(ocr(), page.data))
            results.append([name, *timed, f"{memory_mb(daemon.pid):.0f}"])
        print(f"{profile}: one page and five 640×480 frames on {engines.backend}; medians in ms")
        times = ["In process", "gRPC", "CLI, cold", "Floor", "rapidocr"]
        table(["Page", *times, "Faster", "By gRPC", "Of floor", "Daemon MB"], results)


def every_passport() -> None:
    """Pages differ in how many lines must be read. The face is another's, at the same cost."""
    data = data_folder()
    listed = [
        r
        for r in rows(data / "documents/mrz.csv")
        if (r["format"], r["capture"]) == ("TD3", "scan")
    ]
    paths = [data / "documents" / row["path"] for row in listed]
    live = [ImageFile.read(data / f"pad/webcam/s1/bona_fide_0{n}.jpg") for n in (1, 2, 3, 4, 8)]
    pages = [ImageFile.read(path) for path in paths if picture(path).size[0] >= 590]
    with scratch_home(Home()) as home, AuditLog(home.audit_db) as log:
        lane = OfflineLane(home, Settings(profile="checkin"), log)
        ours = [
            median_ms(partial(lane.verify, Scan([p]), Stills.of(live), date.today()), 1)
            for p in pages
        ]
    ocr()(pages[0].data)
    theirs = [timeit(partial(ocr(), page.data), number=1) * 1000 for page in pages]
    ratios = sorted(b / a for a, b in zip(ours, theirs, strict=True))
    print(f"checkin on {len(pages)} scans: {median(ours):.0f} ms, rapidocr {median(theirs):.0f}")
    met = sum(ratio >= 5 for ratio in ratios)
    print(f"Median {median(ratios):.1f}× faster, least {ratios[0]:.1f}×; 5× or more on {met}")


if __name__ == "__main__":
    measure("demo", PAGES)
    measure("checkin", CHECKIN_PAGES)
    every_passport()
