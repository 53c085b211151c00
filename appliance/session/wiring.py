"""Connects a lane to the devices that its settings name."""

from pathlib import Path
from typing import TYPE_CHECKING

from appliance.devices.door import Door, HttpDoor, SimulatedDoor
from appliance.images.file import ImageFile
from appliance.session.fittings import CAMERA, CLIENT
from appliance.session.lane import Lane
from appliance.unit.settings import Settings

if TYPE_CHECKING:
    from appliance.devices.camera import Feed
    from appliance.devices.reader import Reader


class Wiring:
    def __init__(self, lane: Lane, settings: Settings) -> None:
        """OpenCV is imported only for a lane that has a device of its own."""
        self._lane, fittings = lane, lane.fittings
        self.door: Door = (
            HttpDoor(settings.door, settings.network.name) if settings.door.url else SimulatedDoor()
        )
        self.reader: Reader | None = None
        self.feed: Feed | None = None
        self.names = {"camera": fittings.camera, "reader": fittings.reader, "door": self.door.name}
        if fittings.reader not in (CAMERA, CLIENT):
            from appliance.devices.reader import SimulatedReader

            self.reader = SimulatedReader(Path(fittings.reader).expanduser())
            self.names["reader"] = "simulated"
        if fittings.has_own_camera:
            from appliance.devices import camera

            source = camera.camera_at(fittings.camera)
            self.feed = feed = camera.Feed(source, lambda: lane.wants_frames, self._take)
            lane.has_pictures = lambda: feed.is_working
            self.names["camera"] = source.name

    def _take(self, frame: bytes) -> None:
        self._lane.show(self._lane.state.session, [ImageFile("camera", frame)], is_own=True)

    def close(self) -> None:
        if self.feed:
            self.feed.close()
