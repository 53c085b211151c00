from appliance.api.v1 import bordergate_pb2 as _bordergate_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchRequest(_message.Message):
    __slots__ = ("is_watching",)
    IS_WATCHING_FIELD_NUMBER: _ClassVar[int]
    is_watching: bool
    def __init__(self, is_watching: _Optional[bool] = ...) -> None: ...

class Overview(_message.Message):
    __slots__ = ("name", "kind", "phase", "closed", "cases")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    CASES_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    phase: _bordergate_pb2.Phase
    closed: str
    cases: _containers.RepeatedCompositeFieldContainer[Case]
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., phase: _Optional[_Union[_bordergate_pb2.Phase, str]] = ..., closed: _Optional[str] = ..., cases: _Optional[_Iterable[_Union[Case, _Mapping]]] = ...) -> None: ...

class CaseRequest(_message.Message):
    __slots__ = ("case_id",)
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    def __init__(self, case_id: _Optional[str] = ...) -> None: ...

class Case(_message.Message):
    __slots__ = ("case_id", "transaction", "waited_s", "is_at_lane", "obstacles", "viewers", "answer", "holder", "pictures", "reasons")
    class HolderEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    TRANSACTION_FIELD_NUMBER: _ClassVar[int]
    WAITED_S_FIELD_NUMBER: _ClassVar[int]
    IS_AT_LANE_FIELD_NUMBER: _ClassVar[int]
    OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    VIEWERS_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    HOLDER_FIELD_NUMBER: _ClassVar[int]
    PICTURES_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    transaction: str
    waited_s: float
    is_at_lane: bool
    obstacles: _containers.RepeatedScalarFieldContainer[str]
    viewers: _containers.RepeatedScalarFieldContainer[str]
    answer: _bordergate_pb2.VerifyResponse
    holder: _containers.ScalarMap[str, str]
    pictures: _containers.RepeatedCompositeFieldContainer[Picture]
    reasons: _containers.RepeatedCompositeFieldContainer[Reason]
    def __init__(self, case_id: _Optional[str] = ..., transaction: _Optional[str] = ..., waited_s: _Optional[float] = ..., is_at_lane: _Optional[bool] = ..., obstacles: _Optional[_Iterable[str]] = ..., viewers: _Optional[_Iterable[str]] = ..., answer: _Optional[_Union[_bordergate_pb2.VerifyResponse, _Mapping]] = ..., holder: _Optional[_Mapping[str, str]] = ..., pictures: _Optional[_Iterable[_Union[Picture, _Mapping]]] = ..., reasons: _Optional[_Iterable[_Union[Reason, _Mapping]]] = ...) -> None: ...

class Picture(_message.Message):
    __slots__ = ("kind", "jpeg")
    KIND_FIELD_NUMBER: _ClassVar[int]
    JPEG_FIELD_NUMBER: _ClassVar[int]
    kind: str
    jpeg: bytes
    def __init__(self, kind: _Optional[str] = ..., jpeg: _Optional[bytes] = ...) -> None: ...

class Reason(_message.Message):
    __slots__ = ("decision", "code", "text")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    decision: str
    code: str
    text: str
    def __init__(self, decision: _Optional[str] = ..., code: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Ruling(_message.Message):
    __slots__ = ("case_id", "decision", "reason")
    CASE_ID_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    case_id: str
    decision: str
    reason: str
    def __init__(self, case_id: _Optional[str] = ..., decision: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class RulingReceipt(_message.Message):
    __slots__ = ("audit_id", "was_at_lane")
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    WAS_AT_LANE_FIELD_NUMBER: _ClassVar[int]
    audit_id: int
    was_at_lane: bool
    def __init__(self, audit_id: _Optional[int] = ..., was_at_lane: _Optional[bool] = ...) -> None: ...

class AuditQuery(_message.Message):
    __slots__ = ("kind", "decision", "officer", "transaction", "first_day", "last_day", "before", "as_csv", "document")
    KIND_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    OFFICER_FIELD_NUMBER: _ClassVar[int]
    TRANSACTION_FIELD_NUMBER: _ClassVar[int]
    FIRST_DAY_FIELD_NUMBER: _ClassVar[int]
    LAST_DAY_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AS_CSV_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    decision: str
    officer: str
    transaction: str
    first_day: str
    last_day: str
    before: int
    as_csv: bool
    document: str
    def __init__(self, kind: _Optional[str] = ..., decision: _Optional[str] = ..., officer: _Optional[str] = ..., transaction: _Optional[str] = ..., first_day: _Optional[str] = ..., last_day: _Optional[str] = ..., before: _Optional[int] = ..., as_csv: _Optional[bool] = ..., document: _Optional[str] = ...) -> None: ...

class AuditPage(_message.Message):
    __slots__ = ("lines", "has_more", "document")
    LINES_FIELD_NUMBER: _ClassVar[int]
    HAS_MORE_FIELD_NUMBER: _ClassVar[int]
    DOCUMENT_FIELD_NUMBER: _ClassVar[int]
    lines: _containers.RepeatedCompositeFieldContainer[AuditLine]
    has_more: bool
    document: str
    def __init__(self, lines: _Optional[_Iterable[_Union[AuditLine, _Mapping]]] = ..., has_more: _Optional[bool] = ..., document: _Optional[str] = ...) -> None: ...

class AuditLine(_message.Message):
    __slots__ = ("cells", "json")
    class CellsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CELLS_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.ScalarMap[str, str]
    json: str
    def __init__(self, cells: _Optional[_Mapping[str, str]] = ..., json: _Optional[str] = ...) -> None: ...

class Text(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class HealthRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Health(_message.Message):
    __slots__ = ("lane", "facts", "to_do", "temperatures", "stages", "hours", "tools")
    class TemperaturesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    LANE_FIELD_NUMBER: _ClassVar[int]
    FACTS_FIELD_NUMBER: _ClassVar[int]
    TO_DO_FIELD_NUMBER: _ClassVar[int]
    TEMPERATURES_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    HOURS_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    lane: Overview
    facts: _containers.RepeatedCompositeFieldContainer[Fact]
    to_do: _containers.RepeatedScalarFieldContainer[str]
    temperatures: _containers.ScalarMap[str, float]
    stages: _containers.RepeatedCompositeFieldContainer[StageLatency]
    hours: _containers.RepeatedCompositeFieldContainer[Hour]
    tools: _containers.RepeatedCompositeFieldContainer[ToolRun]
    def __init__(self, lane: _Optional[_Union[Overview, _Mapping]] = ..., facts: _Optional[_Iterable[_Union[Fact, _Mapping]]] = ..., to_do: _Optional[_Iterable[str]] = ..., temperatures: _Optional[_Mapping[str, float]] = ..., stages: _Optional[_Iterable[_Union[StageLatency, _Mapping]]] = ..., hours: _Optional[_Iterable[_Union[Hour, _Mapping]]] = ..., tools: _Optional[_Iterable[_Union[ToolRun, _Mapping]]] = ...) -> None: ...

class Fact(_message.Message):
    __slots__ = ("name", "value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: str
    def __init__(self, name: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class StageLatency(_message.Message):
    __slots__ = ("name", "p50_ms", "p95_ms", "budget_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    P50_MS_FIELD_NUMBER: _ClassVar[int]
    P95_MS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    p50_ms: float
    p95_ms: float
    budget_ms: float
    def __init__(self, name: _Optional[str] = ..., p50_ms: _Optional[float] = ..., p95_ms: _Optional[float] = ..., budget_ms: _Optional[float] = ...) -> None: ...

class Hour(_message.Message):
    __slots__ = ("start", "attempts", "referrals", "retries", "liveness_alarms")
    START_FIELD_NUMBER: _ClassVar[int]
    ATTEMPTS_FIELD_NUMBER: _ClassVar[int]
    REFERRALS_FIELD_NUMBER: _ClassVar[int]
    RETRIES_FIELD_NUMBER: _ClassVar[int]
    LIVENESS_ALARMS_FIELD_NUMBER: _ClassVar[int]
    start: str
    attempts: int
    referrals: int
    retries: int
    liveness_alarms: int
    def __init__(self, start: _Optional[str] = ..., attempts: _Optional[int] = ..., referrals: _Optional[int] = ..., retries: _Optional[int] = ..., liveness_alarms: _Optional[int] = ...) -> None: ...

class ToolRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class ToolRun(_message.Message):
    __slots__ = ("name", "is_running", "started_at", "rows", "complaint")
    NAME_FIELD_NUMBER: _ClassVar[int]
    IS_RUNNING_FIELD_NUMBER: _ClassVar[int]
    STARTED_AT_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COMPLAINT_FIELD_NUMBER: _ClassVar[int]
    name: str
    is_running: bool
    started_at: str
    rows: _containers.RepeatedScalarFieldContainer[str]
    complaint: str
    def __init__(self, name: _Optional[str] = ..., is_running: _Optional[bool] = ..., started_at: _Optional[str] = ..., rows: _Optional[_Iterable[str]] = ..., complaint: _Optional[str] = ...) -> None: ...
