"""Holds a record against the packs and the lists."""

from dataclasses import replace
from pathlib import Path

from appliance.rulebook import lists
from appliance.rulebook.packs import Packs
from rules.checks import Check
from rules.facts import Gap
from rules.gaps import undetermined
from rules.profile import LISTS as LISTS_CHECK
from rules.tactical.engine import check_pack
from rules.tactical.record import LISTS, Record


class Rulebook:
    def __init__(self, folder: Path | None = None) -> None:
        """With no folder, the shipped packs alone. A bad pack or a damaged list stops the start."""
        self.folder, self._packs = folder, Packs(folder)
        if folder:
            lists.sizes(folder)

    @property
    def has_lists(self) -> bool:
        return any(self.folder and lists.list_path(self.folder, kind).exists() for kind in LISTS)

    def judge(self, record: Record, gap: Gap | None) -> tuple[list[Check], str]:
        """A check for each pack that applies, and the packs in JSON. `gap` is the MRZ's."""
        hits = lists.look_up(self.folder, record.doc) if self.folder else {}
        record = replace(record, sources={**record.sources, "lists": hits})
        packs = self._packs.in_force()
        checks = [check for pack in packs if (check := check_pack(pack, record))]
        if gap and not hits and self.has_lists:
            checks.append(undetermined(LISTS_CHECK, gap))
        return checks, f"[{', '.join(pack.description for pack in packs)}]"
