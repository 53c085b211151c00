"""A lane at work: its start, its prompts at 15 frames a second of 1280×720, and its decision.

The client, and for the page Chromium too, share the machine's cores with the daemon.
"""

import time
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from appliance.chip.trust.keeping import import_source
from appliance.chip.trust.sources import source_of
from appliance.images.encode import jpeg
from appliance.unit.home import Home
from bordergate.output import say, table
from bordergate.scratch import scratch_home
from export.synth import barcodes, travellers
from export.synth.pki import Utopia
from export.synth.queue import demo_queue
from export.synth.specimen import passport_page
from tests.browsers import chromium, on_screen
from tests.lanes import RunningLane, repeating, until
from tests.support import letting_specimens_through

FRAME_S, TRAVELLERS, STARTS, HELD_FRAMES = 1 / 15, 60, 7, 150
TODAY = date.today()
UTOPIA = Utopia(TODAY)
(HOLDER, CHIP), *_ = demo_queue(TODAY, UTOPIA.document_signer)
FACES = travellers.camera_frames(travellers.holder_photograph())
# Notes, by the page's own clock, each frame that leaves it and each update that comes.
NOTING = """{
  const Real = WebSocket;
  window.noted = [];
  window.WebSocket = class extends Real {
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => {
        const { phase, framesSeen } = JSON.parse(data);
        noted.push([performance.now() / 1000, phase, framesSeen]);
      });
    }
    send(data) {
      if (data instanceof Blob) noted.push([performance.now() / 1000, "sent", 0]);
      super.send(data);
    }
  };
}"""


class Note(NamedTuple):
    at_s: float
    what: str  # "sent", or a phase
    frames_seen: int = 0


@contextmanager
def lane_of(unit: Home, profile: str, kind: str, **devices: str) -> Iterator[RunningLane]:
    with scratch_home(unit) as home:
        letting_specimens_through(home, profile, "site")
        import_source(home, source_of(UTOPIA.trusted()), TODAY)
        rules = {"kind": kind, "release_s": 0.3, "unwatched_s": 3600}
        with RunningLane(home, "site", lane=rules, devices=devices) as lane:
            lane.overview(is_watching=True)
            yield lane


def streamed(call: Any, frames: Sequence[bytes], count: int, last: str) -> list[Note]:
    """Sends frames on the beat, until the phase `last` or until `count` have been looked at."""
    notes: list[Note] = []
    pictures = cycle(frames)

    def send() -> None:
        notes.append(Note(time.perf_counter(), "sent"))
        call.send_frames(next(pictures))

    with repeating(send, FRAME_S):
        for update in call:
            notes.append(Note(time.perf_counter(), update.phase, update.message.frames_seen))
            assert update.phase not in ("referred", "cleared")
            if update.phase == last or update.message.frames_seen >= count:
                break
    return notes


def by_grpc(lane: RunningLane, **document: Any) -> Iterator[list[Note]]:
    frames = [jpeg(travellers.widescreen(each)) for each in FACES]
    for _ in range(TRAVELLERS):
        with lane.client.session() as call:
            call.send_document([HOLDER.document], **document)
            until(call, "face")
            yield streamed(call, frames, 1000, "passage")
        lane.wait_until_free()


def by_the_page(lane: RunningLane) -> Iterator[list[Note]]:
    with TemporaryDirectory() as folder, chromium(Path(folder)) as browser:
        browser.film((2, FACES))
        page = browser.kiosk(lane)
        page.add_init_script(NOTING)
        page.reload()
        for _ in range(TRAVELLERS):
            on_screen(page, "idle")
            with lane.client.session() as call:
                call.send_document([HOLDER.document], chip=CHIP)
                assert list(call)[-1].decision == "admit"
            yield [Note(*each) for each in page.evaluate("noted.splice(0)")]


def held_up(lane: RunningLane, picture: Any) -> Iterator[list[Note]]:
    with lane.client.session() as call:
        until(call, "document")
        yield streamed(call, [jpeg(travellers.widescreen(picture))], HELD_FRAMES, "face")
        call.send_action("leave")
        until(call, "cleared")


def percentiles(seconds: Sequence[float]) -> str:
    return (
        " / ".join(f"{1000 * s:.0f}" for s in np.percentile(seconds, [50, 95])) if seconds else ""
    )


def measured(name: str, sessions: Iterator[list[Note]]) -> list[str]:
    """A lane takes the newest frame that has come by its last answer, or else the next to come."""
    prompts, decisions, dropped = [], [], 0
    for notes in sessions:
        sent, taken, answered_s = [note.at_s for note in notes if note.what == "sent"], -1, 0.0
        for number in range(seen := max(note.frames_seen for note in notes)):
            taken = max(taken + 1, bisect(sent, answered_s) - 1)
            answered_s = next(note.at_s for note in notes if note.frames_seen > number)
            prompts.append(answered_s - sent[taken])
        dropped += taken + 1 - seen
        decisions += [note.at_s - sent[taken] for note in notes if note.what == "passage"][:1]
    return [name, str(len(prompts)), str(dropped), percentiles(prompts), percentiles(decisions)]


def ready_s(unit: Home) -> float:
    with scratch_home(unit) as home:
        started = time.perf_counter()
        with RunningLane(home, "gate"):
            return time.perf_counter() - started


def main() -> None:
    unit, rows = Home(), []
    starts = sorted(ready_s(unit) for _ in range(STARTS))
    say(f"Ready, with its pages: median {starts[STARTS // 2]:.1f} s, slowest {starts[-1]:.1f} s.")
    with lane_of(unit, "gate", "border") as lane:
        rows.append(measured("gate, gRPC", by_grpc(lane, chip=CHIP)))
    with lane_of(unit, "gate", "trial", reader="client") as lane:
        rows.append(measured("gate, Chromium", by_the_page(lane)))
    with lane_of(unit, "checkin", "checkin", reader="client") as lane:
        ticket = barcodes.boarding_pass("SPECIMEN/ANNA MARIA", TODAY).encode()
        rows.append(measured("checkin, gRPC", by_grpc(lane, boarding_pass=ticket)))
    with lane_of(unit, "demo", "trial") as lane:
        page = passport_page(travellers.valid_holder(TODAY), travellers.holder_portrait())
        rows.append(measured("no page held up", held_up(lane, FACES[0])))
        rows.append(measured("half a page held up", held_up(lane, page[:, :700])))
    table(
        ["Lane", "Frames", "Dropped", "Frame to prompt, ms p50 / p95", "Last frame to admit"], rows
    )


if __name__ == "__main__":
    main()
