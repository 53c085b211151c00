"""The worker's side of a session: one document, and frames as they come."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from appliance.document.portrait import is_on_a_document
from appliance.document.scan import Scan
from appliance.errors import InputError
from appliance.face.detection import Face, detect_any_way_up
from appliance.face.embedding import as_it_is
from appliance.face.liveness import networks
from appliance.face.presentation import BEST_FRAMES, Capture, Presentation, Scored
from appliance.images.decode import decode
from appliance.images.file import ImageFile
from appliance.images.footage import Stills
from appliance.lane.drawing import annotated, head_and_shoulders, page_marks
from appliance.lane.pipeline import Pipeline, passes_in
from appliance.lane.protocol import Begin, Glance, Illustrate, Picture, Sighting
from appliance.lane.running import run_stage
from appliance.lane.stages import Step
from appliance.lane.stepping import Beside, InSlices
from engines.engine import HostEngine
from engines.errors import EngineError
from engines.frame import Floats, Frame
from rules.facts import Gap
from rules.pass_checks import BoardingPass

_DOUBTS = (Gap.NO_FACE, Gap.SEVERAL_FACES)


def _legible_passes(file: ImageFile, today: date) -> list[BoardingPass]:
    """What cannot be read is no pass, and so costs the other checks nothing."""
    try:
        return passes_in(file, today)
    except InputError:
        return []


def glance(pipeline: Pipeline, request: Glance) -> Sighting:
    if request.seeks_pass:
        is_shown = bool(_legible_passes(request.frame, request.today))
        return Sighting(None if is_shown else Gap.NO_BOARDING_PASS, is_shown)
    seen = pipeline.examine(Scan([request.frame]), Stills([]), request.today)
    try:
        reading, _ = seen.mrz
        # A wall or a shirt can look like a page that is blurred or cut off.
        if not reading.sighting and reading.gap is not Gap.DOCUMENT_DARK:
            return Sighting(Gap.NO_MRZ)
        if reading.gap or not seen.portrait:
            return Sighting(reading.gap or Gap.NO_PORTRAIT)
        return Sighting(seen.fault, is_enough=True)
    except EngineError:
        # The attempt will meet the same fault, and tell an officer of it.
        return Sighting(None, is_enough=True)


class Visit:
    def __init__(self, pipeline: Pipeline, begin: Begin) -> None:
        self._engines, self._is_held_up = pipeline.engines, begin.is_held_up
        self._examination = pipeline.examine(begin.scan, Stills([]), begin.today)
        self._examination.passes_in = _legible_passes
        self._examination.capture = self._presentation
        steps = self._examination.document_steps(reads_print=begin.reads_print)
        is_on_cpu = all(isinstance(each, HostEngine) for each in self._engines.loaded.values())
        self.reading = Beside(steps) if is_on_cpu else InSlices(steps)
        liveness = pipeline.calibrations.liveness
        self._signals = liveness.weights if liveness else {}
        self._last: tuple[Frame, list[Face]] | None = None
        self._found: Presentation | Gap = Gap.NO_FACE
        self._error: EngineError | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._capture, self._capture_ms = Capture(self._engines), 0.0
        self._embedded: dict[Face, Floats] = {}
        self._scored: Scored = {}

    def end(self) -> None:
        """This and its examination refer to each other, and pixels must not await a collection."""
        self.reading.stop()
        vars(self).clear()

    def look(self, file: ImageFile) -> Sighting:
        try:
            self._found = self._take(file)
        except EngineError as error:
            # No later frame would do better. The checks will name the fault.
            self._error = error
            return Sighting(None, is_enough=True)
        return Sighting(self._found if isinstance(self._found, Gap) else None, self._is_enough)

    @property
    def _is_enough(self) -> bool:
        return len(self._embedded) >= BEST_FRAMES

    def _take(self, file: ImageFile) -> Presentation | Gap:
        started, frame = time.perf_counter(), decode(file)
        [faces] = detect_any_way_up(self._engines["face_detector"], [frame])
        # Its holder has yet to put the passport down.
        if self._is_held_up and faces and is_on_a_document(self._engines, faces[0]):
            faces = []
        if faces or not self._last:
            self._last = frame, faces
        if gap := self._capture.add(faces):
            # Whoever is seen next may be somebody else.
            if gap in _DOUBTS:
                self._start_afresh()
            return gap
        # The traveller waits for the last frame alone.
        self._capture_ms = (time.perf_counter() - started) * 1000
        self._embedded[faces[0]] = as_it_is(self._engines["face_embedder"], faces[0])
        networks.score_ahead(self._engines, faces[0], self._signals, self._scored)
        return self._capture.presentation()

    def _presentation(self) -> Presentation | Gap:
        """Too few frames are never judged."""
        if self._error:
            raise self._error
        if isinstance(self._found, Gap):
            return self._found
        whole = replace(self._found, embedded=self._embedded, scored=self._scored)
        return whole if self._is_enough else Gap.FACE_BLURRED

    def conclude(self) -> Iterator[Step]:
        yield Step("capture", self._capture_ms, ())
        yield from self._examination.face_steps()

    def pictures(self, request: Illustrate) -> list[Picture]:
        """As many as can be drawn: a fault here must not cost the officer the case."""
        self.reading.stop()
        drawn: list[Picture] = []
        for draw in (self._faces, self._pages):
            run_stage("pictures", partial(drawn.extend, draw(request)))
        return drawn

    def _faces(self, request: Illustrate) -> Iterator[Picture]:
        seen, found = self._examination, self._found
        frame, faces = self._last or (None, [])
        best = found.best if isinstance(found, Presentation) else faces[:1]
        if best:
            yield Picture("live", head_and_shoulders(best[0]))
        if seen.has("chip_portrait") and isinstance(seen.chip_portrait, Face):
            yield Picture("chip", head_and_shoulders(seen.chip_portrait))
        if seen.has("portrait") and seen.portrait:
            yield Picture("printed", head_and_shoulders(seen.portrait.face))
        if request.with_frames and frame:
            for each in [face.frame for face in best] or [frame]:
                yield Picture("frame", annotated(each, []))

    def _pages(self, request: Illustrate) -> Iterator[Picture]:
        seen = self._examination
        for index, page in enumerate(seen.pages if seen.has("pages") else []):
            boxed = [
                (label, np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]], float))
                for label, (x0, y0, x1, y1, number) in request.boxes
                if number == index
            ]
            yield Picture("page", annotated(page.frame, [*page_marks(seen, index), *boxed]))
