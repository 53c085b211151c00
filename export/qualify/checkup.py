"""Everything that `doctor` looks at. One fault hides no other."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from appliance.errors import BordergateError
from appliance.unit.doctor import inference, machine, setup
from appliance.unit.doctor.camera import check_camera
from appliance.unit.finding import Finding
from appliance.unit.home import Home
from engines.errors import EngineError
from export.qualify.known_answers import known_answers


def _models(home: Home, backend: str | None) -> Iterator[Finding]:
    try:
        with closing(home.engines(backend)) as store:
            yield from inference.check_calibrations(store)
            yield from inference.check_engines(home, store)
            yield from known_answers(store)
    except (BordergateError, EngineError, OSError) as error:
        mend = "Mend the back end or the pack, and run `bordergate engines build`."
        yield Finding.failed("models", str(error), mend)


def checkup(home: Home, backend: str | None, camera: Path | None) -> Iterator[Finding]:
    try:
        settings = home.settings(backend=backend)
        profile = home.profile(settings.profile)
        yield setup.check_settings(home, profile)
    except (BordergateError, OSError) as error:
        yield Finding.failed("settings", str(error), "Mend the file: the daemon will not start.")
        settings, profile = None, None
    yield setup.check_bundle(home)
    yield setup.check_daemon(home, profile)
    yield from inference.check_backends()
    yield from _models(home, settings.backend if settings else backend or "onnxruntime")
    yield check_camera(camera)
    yield machine.check_clock(home, datetime.now(UTC))
    yield machine.check_disk(home)
    yield setup.check_rules(home, profile)
    yield setup.check_trust(home, profile)
    yield setup.check_audit(home)
