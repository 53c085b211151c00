"""What kind of lane the settings make, and where its pictures come from."""

from dataclasses import dataclass
from typing import Self

from appliance.errors import BordergateError
from appliance.unit.settings import Settings
from rules.profile import Profile

BROWSER, CLIENT, CAMERA = "browser", "client", "camera"
_KINDS = {"checkin": "checkin", "demo": "trial"}


def _source(text: str) -> str:
    word = text.strip().lower()
    return word if word in (BROWSER, CLIENT, CAMERA) else text.strip()


@dataclass(frozen=True)
class Fittings:
    kind: str
    camera: str  # BROWSER, CLIENT, or the lane's own
    reader: str  # CAMERA, CLIENT, or a simulator's folder

    @classmethod
    def of(cls, settings: Settings, profile: Profile) -> Self:
        """A site's own profile makes a border lane, unless the settings say otherwise."""
        kind = settings.lane.kind or _KINDS.get(profile.name, "border")
        camera = _source(settings.devices.camera or (CLIENT if kind == "border" else BROWSER))
        reader = _source(settings.devices.reader or (CLIENT if kind == "border" else CAMERA))
        faults = {
            "lane.kind: the gate profile makes a border lane. Remove the line.": (
                profile.name == "gate" and kind != "border"
            ),
            "devices.camera: a border lane takes no frames from a browser. Name its camera.": (
                kind == "border" and camera == BROWSER
            ),
            "door.url: the demo profile drives only a simulated door. Remove one of the two.": (
                settings.door.url and profile.name == "demo"
            ),
            "door.url: a trial lane takes uploaded pictures, so its door is simulated.": (
                settings.door.url and kind == "trial"
            ),
        }
        if fault := next((fault for fault, is_so in faults.items() if is_so), None):
            raise BordergateError(fault)
        return cls(kind, camera, reader)

    @property
    def has_own_camera(self) -> bool:
        return self.camera not in (BROWSER, CLIENT)
