"""What a technician is shown of a lane."""

from collections.abc import Iterator

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from appliance import VERSION
from appliance.audit.log import AuditLog
from appliance.lane.supervisor import Supervisor
from appliance.session.lane import Lane
from appliance.session.statistics import Statistics
from appliance.session.to_do import to_do
from appliance.session.tools import Tools
from appliance.session.wiring import Wiring
from appliance.unit.acceptance.sensors import Sensors
from appliance.unit.home import Home
from appliance.unit.settings import Settings
from rules.profile import Profile


class Upkeep(Collector):
    def __init__(
        self,
        home: Home,
        settings: Settings,
        profile: Profile,
        lane: Lane,
        wiring: Wiring,
        supervisor: Supervisor,
    ) -> None:
        self._site = home, settings, profile, lane.fittings
        self._lane, self._wiring, self._supervisor = lane, wiring, supervisor
        # A connection of its own, so that no traveller's record waits for a reader.
        self._log = AuditLog(home.audit_db)
        self.statistics, self.sensors = Statistics(self._log), Sensors()
        self.statistics.registry.register(self)
        self.tools = Tools(home, settings.backend, lane, wiring)

    def close(self) -> None:
        self.tools.close()
        self._log.__exit__()

    def to_do(self) -> list[str]:
        return list(to_do(*self._site, self._supervisor.equipment)) if self._lane.is_warm else []

    def facts(self) -> dict[str, str]:
        home, settings, profile, _ = self._site
        equipment = self._supervisor.equipment
        precisions = sorted({model["precision"] for model in equipment.models.values()})
        return {
            "Back end": f"{equipment.backend} ({', '.join(precisions)})" if precisions else "none",
            "Profile": profile.name,
            **{device.capitalize(): name for device, name in self._wiring.names.items()},
            "Border system": "asked" if settings.lookup.url else "none",
            "Bundle": home.bundle_id,
            "Version": VERSION,
        }

    def collect(self) -> Iterator[Metric]:
        lane = self._lane
        yield GaugeMetricFamily("bordergate_ready", "The models are warm.", lane.is_warm)
        yield GaugeMetricFamily("bordergate_open", "It takes travellers.", not lane.closed)
        frames = CounterMetricFamily("bordergate_frames", "Frames of sessions.", labels=["fate"])
        for fate in ("examined", "dropped"):
            frames.add_metric([fate], lane.frames[fate])
        heat = GaugeMetricFamily("bordergate_temperature_celsius", "Heat.", labels=["sensor"])
        for sensor, celsius in self.sensors.temperatures_c().items():
            heat.add_metric([sensor], celsius)
        yield from (frames, heat)

    def metrics(self) -> str:
        self.statistics.catch_up()
        return prometheus.generate_latest(self.statistics.registry).decode()
