"""A verification within this process, as the CLI and the benchmarks make it."""

from datetime import date

from appliance.answer import Answer
from appliance.audit.inventory import Inventory
from appliance.audit.log import AuditLog
from appliance.document.printed import search
from appliance.document.scan import Scan
from appliance.images.footage import Footage
from appliance.lane.judge import Judge
from appliance.lane.pipeline import Examination, Pipeline
from appliance.lane.recorder import Recorder
from appliance.unit.home import Home
from appliance.unit.settings import Settings


class OfflineLane:
    def __init__(self, home: Home, settings: Settings, log: AuditLog) -> None:
        home.check_bundle()
        profile = home.profile(settings.profile)
        recorder = Recorder(home, profile, log, Inventory(home, log))
        self._judge = Judge(settings, profile, recorder, offline=True)
        self._reads_print = profile.reads_print
        for_text = search.ROLES if profile.reads_print else ()
        self.pipeline = Pipeline(home.engines(settings.backend), home, for_text=for_text)

    def verify(self, scan: Scan, live: Footage, today: date | None) -> tuple[Answer, Examination]:
        """With no `today`, by the unit's clock, which must not have gone back."""
        judge, day = self._judge, today or self._judge.today()
        examination = self.pipeline.examine(scan, live, day)
        steps, equipment = examination.steps(reads_print=self._reads_print), self.pipeline.equipment
        answer = judge.judge(steps, equipment, day, judge.deadline(), is_day_given=bool(today))
        return answer, examination
