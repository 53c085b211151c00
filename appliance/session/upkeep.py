"""What a technician is shown of a lane."""

from collections.abc import Iterator

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from appliance import VERSION
from appliance.lane.supervisor import Supervisor
from appliance.session.lane import Lane
from appliance.session.statistics import Statistics
from appliance.session.to_do import to_do
from appliance.session.tools import Tools
from appliance.session.wiring import Wiring
from appliance.unit.acceptance.sensors import Sensors
from appliance.unit.home import Home
from appliance.unit.housekeeping import Housekeeping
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
        housekeeping: Housekeeping,
    ) -> None:
        self._site = home, settings, profile, lane.fittings
        self._lane, self._wiring, self._supervisor = lane, wiring, supervisor
        self._housekeeping = housekeeping
        self.statistics, self.sensors = Statistics(housekeeping.log), Sensors()
        self.statistics.registry.register(self)
        self.tools = Tools(home, settings.backend, lane, wiring)

    def close(self) -> None:
        self.tools.close()

    def to_do(self) -> list[str]:
        lacking = to_do(*self._site, self._supervisor.equipment) if self._lane.is_warm else ()
        return [*filter(None, [*self._lane.faults.values(), self._housekeeping.arrears]), *lacking]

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
        faults = GaugeMetricFamily("bordergate_fault", "It admits nobody.", labels=["cause"])
        for cause in ("audit", "clock", "models"):
            faults.add_metric([cause], cause in lane.faults)
        yield from (frames, heat, faults)

    def metrics(self) -> str:
        self.statistics.catch_up()
        return prometheus.generate_latest(self.statistics.registry).decode()
