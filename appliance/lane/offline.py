"""A verification within this process, as the CLI and the benchmarks make it."""

from datetime import date

from appliance.answer import Answer
from appliance.audit.log import AuditLog
from appliance.document.printed import search
from appliance.document.scan import Scan
from appliance.images.footage import Footage
from appliance.lane.judge import Judge
from appliance.lane.pipeline import Examination, Pipeline
from appliance.unit.home import Home
from appliance.unit.settings import Settings


class OfflineLane:
    def __init__(self, home: Home, settings: Settings, log: AuditLog) -> None:
        home.check_bundle()
        profile = home.profile(settings.profile)
        self._judge = Judge(settings, profile, log, offline=True)
        self._reads_print = profile.reads_print
        for_text = search.ROLES if profile.reads_print else ()
        self.pipeline = Pipeline(home.engines(settings.backend), home, for_text=for_text)

    def verify(self, scan: Scan, live: Footage, today: date) -> tuple[Answer, Examination]:
        examination = self.pipeline.examine(scan, live, today)
        steps, equipment = examination.steps(reads_print=self._reads_print), self.pipeline.equipment
        return self._judge.judge(steps, equipment, today, self._judge.deadline()), examination
