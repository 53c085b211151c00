"""Which recogniser reads what."""

from appliance.document.text.lines import DETECTOR
from appliance.document.text.reading import READER
from engines.store import EngineStore

# Then a script's name, for one from `models export`; or a field's, for one from `train field`.
SCRIPT_PREFIX, FIELD_PREFIX = f"{READER}_", "field_reader_"
DEFAULT = "default"


def is_for_text(role: str) -> bool:
    return role in (DETECTOR, READER) or role.startswith((SCRIPT_PREFIX, FIELD_PREFIX))


def general_readers(engines: EngineStore) -> list[str]:
    return [READER, *(role for role in engines.models if role.startswith(SCRIPT_PREFIX))]


def for_script(engines: EngineStore, script: str) -> str | None:
    roles = (role for role in general_readers(engines) if role in engines.models)
    return next((role for role in roles if script in engines.models[role].entry.scripts), None)


def by_name(engines: EngineStore, name: str) -> str | None:
    roles = [READER] if name == DEFAULT else [FIELD_PREFIX + name, SCRIPT_PREFIX + name]
    return next((role for role in roles if role in engines.models), None)
