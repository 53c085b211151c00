"""The unit's `config.toml`."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PositiveFloat,
    field_validator,
    model_validator,
)

from appliance.lane.stages import BUDGETS_MS
from appliance.unit.location import is_loopback

# A bundle goes to many units, and must never point them all at one door.
OF_ONE_UNIT = ("door", "devices", "network")
_Seconds = Annotated[float, Field(gt=0, le=86_400)]
_Lower = BeforeValidator(lambda text: text.strip().lower() if isinstance(text, str) else text)


class _Table(BaseModel, frozen=True, extra="forbid", strict=True, allow_inf_nan=False):
    pass


class AcceptanceLimits(_Table, frozen=True):
    longest_cold_start_s: PositiveFloat = 60
    fewest_a_minute: PositiveFloat = 120
    largest_slowdown_percent: PositiveFloat = 20
    largest_memory_growth_mb: PositiveFloat = 100
    hottest_c: PositiveFloat = 85


class LaneSettings(_Table, frozen=True):
    kind: Annotated[Literal["border", "checkin", "trial"] | None, _Lower] = None
    language: Annotated[Literal["en", "fr", "es", "de", "nl", "ar"], _Lower] = "en"
    operator: Annotated[str, Field(max_length=300)] = ""
    attempts: Annotated[int, Field(ge=1, le=10)] = 3
    capture_s: _Seconds = 10
    walk_away_s: _Seconds = 40
    referral_s: _Seconds = 120
    release_s: Annotated[float, Field(gt=0, le=60)] = 8
    unwatched_s: _Seconds = 15
    case_s: _Seconds = 1800


class AuditSettings(_Table, frozen=True):
    retention_days: Annotated[int, Field(ge=1, le=36_600)] = 184
    picture_days: Annotated[int, Field(ge=0, le=366)] = 0

    @model_validator(mode="after")
    def _keeps_no_picture_without_its_record(self) -> Self:
        if self.picture_days > self.retention_days:
            raise ValueError("picture_days cannot be more than retention_days")
        return self


class Devices(_Table, frozen=True):
    camera: str | None = None
    reader: str | None = None


class Endpoint(_Table, frozen=True):
    url: str | None = None
    timeout_ms: Annotated[float, Field(gt=0, le=60_000)] = 2000
    token_file: str | None = None
    ca_file: str | None = None

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: str | None) -> str | None:
        parts = urlsplit(url or "")
        # Asking for the port raises if it is out of range.
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        if url is not None and not is_whole:
            raise ValueError("give a whole address, such as https://192.0.2.7/release")
        return url


class Network(_Table, frozen=True):
    name: Annotated[str, Field(min_length=1, max_length=40)] = "Lane 1"
    listen: str | None = None
    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] | None = None
    certificate: str | None = None
    key: str | None = None


class Settings(_Table, frozen=True):
    profile: str = "gate"
    backend: str | None = None
    deadline_ms: Annotated[float, Field(gt=0, le=600_000)] = 5000
    examine_deadline_ms: Annotated[float, Field(gt=0, le=600_000)] = 60_000
    queue_length: Annotated[int, Field(ge=0, le=64)] = 8
    calls_per_s: Annotated[int, Field(ge=1)] = 500
    budgets_ms: dict[str, PositiveFloat] = {}
    audit: AuditSettings = AuditSettings()
    acceptance: AcceptanceLimits = AcceptanceLimits()
    lane: LaneSettings = LaneSettings()
    lookup: Endpoint = Endpoint()
    door: Endpoint = Endpoint()
    devices: Devices = Devices()
    network: Network = Network()

    @field_validator("lookup")
    @classmethod
    def _is_private(cls, lookup: Endpoint) -> Endpoint:
        parts = urlsplit(lookup.url or "")
        if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
            raise ValueError("a look-up carries personal data, so its url must be https")
        return lookup

    @field_validator("budgets_ms")
    @classmethod
    def _names_stages(cls, budgets: dict[str, float]) -> dict[str, float]:
        if unknown := budgets.keys() - BUDGETS_MS.keys():
            raise ValueError(f"{min(unknown)} is not one of {', '.join(BUDGETS_MS)}")
        return budgets

    def isolated(self) -> "Settings":
        """For synthetic travellers, who must reach no door, device or border system."""
        kept = self.model_dump(exclude_unset=True, exclude={*OF_ONE_UNIT, "lookup"})
        return Settings.model_validate(kept)

    def budget_ms(self, stage: str) -> float:
        return self.budgets_ms.get(stage, BUDGETS_MS[stage])
