"""What a lane still lacks, in the order in which to set it up."""

from collections.abc import Iterator

from appliance.lane.stages import Equipment
from appliance.session.fittings import Fittings
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from rules.profile import Profile

_NEEDED = {"face_embedder": "face", "liveness_near": "liveness"}


def to_do(
    home: Home, settings: Settings, profile: Profile, fittings: Fittings, equipment: Equipment
) -> Iterator[str]:
    needed = _NEEDED | ({"text_detector": "text"} if profile.reads_print else {})
    if lacking := [pack for role, pack in needed.items() if role not in equipment.models]:
        yield f"Models are missing ({', '.join(lacking)}): run `bordergate models fetch`."
    if profile.name == "demo":
        yield "The demo profile authenticates no document: name another before travellers come."
    if "chip_chain" in profile.required and not any(home.trust.glob("*.json")):
        yield "No country is trusted, so everyone is referred: run `bordergate trust import`."
    if fittings.kind != "border":
        return
    if not settings.devices.camera:
        yield (
            "There is no camera: set devices.camera in config.toml, or send frames to Session. "
            "To try a laptop's webcam, run `bordergate serve --profile demo`."
        )
    if not settings.devices.reader:
        yield "Documents come from your reader's driver, through Session: see docs/integrating.md."
    if not settings.door.url:
        yield "The door is simulated: set door.url in config.toml."
    if not settings.lane.operator:
        yield "The privacy notice names nobody: set lane.operator in config.toml."
