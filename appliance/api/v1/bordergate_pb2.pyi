from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_START: _ClassVar[Action]
    ACTION_MORE_TIME: _ClassVar[Action]
    ACTION_HELP: _ClassVar[Action]
    ACTION_LEAVE: _ClassVar[Action]

class Phase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PHASE_UNSPECIFIED: _ClassVar[Phase]
    PHASE_IDLE: _ClassVar[Phase]
    PHASE_DOCUMENT: _ClassVar[Phase]
    PHASE_FACE: _ClassVar[Phase]
    PHASE_DECIDING: _ClassVar[Phase]
    PHASE_ADMITTED: _ClassVar[Phase]
    PHASE_REFERRED: _ClassVar[Phase]
    PHASE_PASSAGE: _ClassVar[Phase]
    PHASE_CLEARED: _ClassVar[Phase]

class Decision(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DECISION_UNSPECIFIED: _ClassVar[Decision]
    DECISION_ADMIT: _ClassVar[Decision]
    DECISION_RETRY: _ClassVar[Decision]
    DECISION_REFER: _ClassVar[Decision]

class Result(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RESULT_UNSPECIFIED: _ClassVar[Result]
    RESULT_PASSED: _ClassVar[Result]
    RESULT_FAILED: _ClassVar[Result]
    RESULT_UNDETERMINED: _ClassVar[Result]
    RESULT_NOT_SUPPORTED: _ClassVar[Result]
    RESULT_ABORTED: _ClassVar[Result]
ACTION_UNSPECIFIED: Action
ACTION_START: Action
ACTION_MORE_TIME: Action
ACTION_HELP: Action
ACTION_LEAVE: Action
PHASE_UNSPECIFIED: Phase
PHASE_IDLE: Phase
PHASE_DOCUMENT: Phase
PHASE_FACE: Phase
PHASE_DECIDING: Phase
PHASE_ADMITTED: Phase
PHASE_REFERRED: Phase
PHASE_PASSAGE: Phase
PHASE_CLEARED: Phase
DECISION_UNSPECIFIED: Decision
DECISION_ADMIT: Decision
DECISION_RETRY: Decision
DECISION_REFER: Decision
RESULT_UNSPECIFIED: Result
RESULT_PASSED: Result
RESULT_FAILED: Result
RESULT_UNDETERMINED: Result
RESULT_NOT_SUPPORTED: Result
RESULT_ABORTED: Result

class SessionRequest(_message.Message):
    __slots__ = ("session_id", "documents", "infrared", "ultraviolet", "chip", "clone_check", "boarding_pass", "frames", "action")
    class ChipEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    INFRARED_FIELD_NUMBER: _ClassVar[int]
    ULTRAVIOLET_FIELD_NUMBER: _ClassVar[int]
    CHIP_FIELD_NUMBER: _ClassVar[int]
    CLONE_CHECK_FIELD_NUMBER: _ClassVar[int]
    BOARDING_PASS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    infrared: bytes
    ultraviolet: bytes
    chip: _containers.ScalarMap[str, bytes]
    clone_check: Result
    boarding_pass: bytes
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    action: Action
    def __init__(self, session_id: _Optional[str] = ..., documents: _Optional[_Iterable[bytes]] = ..., infrared: _Optional[bytes] = ..., ultraviolet: _Optional[bytes] = ..., chip: _Optional[_Mapping[str, bytes]] = ..., clone_check: _Optional[_Union[Result, str]] = ..., boarding_pass: _Optional[bytes] = ..., frames: _Optional[_Iterable[bytes]] = ..., action: _Optional[_Union[Action, str]] = ...) -> None: ...

class SessionUpdate(_message.Message):
    __slots__ = ("phase", "prompt", "prompt_text", "decision", "attempt", "seconds_left", "can_extend", "is_closed", "is_busy", "preview", "frames_seen", "fittings", "session_id", "answer", "error", "is_repeat")
    PHASE_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PROMPT_TEXT_FIELD_NUMBER: _ClassVar[int]
    DECISION_FIELD_NUMBER: _ClassVar[int]
    ATTEMPT_FIELD_NUMBER: _ClassVar[int]
    SECONDS_LEFT_FIELD_NUMBER: _ClassVar[int]
    CAN_EXTEND_FIELD_NUMBER: _ClassVar[int]
    IS_CLOSED_FIELD_NUMBER: _ClassVar[int]
    IS_BUSY_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    FRAMES_SEEN_FIELD_NUMBER: _ClassVar[int]
    FITTINGS_FIELD_NUMBER: _ClassVar[int]
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    IS_REPEAT_FIELD_NUMBER: _ClassVar[int]
    phase: Phase
    prompt: str
    prompt_text: str
    decision: Decision
    attempt: int
    seconds_left: float
    can_extend: bool
    is_closed: bool
    is_busy: bool
    preview: bytes
    frames_seen: int
    fittings: Fittings
    session_id: str
    answer: VerifyResponse
    error: str
    is_repeat: bool
    def __init__(self, phase: _Optional[_Union[Phase, str]] = ..., prompt: _Optional[str] = ..., prompt_text: _Optional[str] = ..., decision: _Optional[_Union[Decision, str]] = ..., attempt: _Optional[int] = ..., seconds_left: _Optional[float] = ..., can_extend: _Optional[bool] = ..., is_closed: _Optional[bool] = ..., is_busy: _Optional[bool] = ..., preview: _Optional[bytes] = ..., frames_seen: _Optional[int] = ..., fittings: _Optional[_Union[Fittings, _Mapping]] = ..., session_id: _Optional[str] = ..., answer: _Optional[_Union[VerifyResponse, _Mapping]] = ..., error: _Optional[str] = ..., is_repeat: _Optional[bool] = ...) -> None: ...

class Fittings(_message.Message):
    __slots__ = ("name", "kind", "language", "operator", "uses_browser_camera", "has_no_reader", "asks_border_system", "has_own_camera", "keeps_pictures")
    NAME_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    USES_BROWSER_CAMERA_FIELD_NUMBER: _ClassVar[int]
    HAS_NO_READER_FIELD_NUMBER: _ClassVar[int]
    ASKS_BORDER_SYSTEM_FIELD_NUMBER: _ClassVar[int]
    HAS_OWN_CAMERA_FIELD_NUMBER: _ClassVar[int]
    KEEPS_PICTURES_FIELD_NUMBER: _ClassVar[int]
    name: str
    kind: str
    language: str
    operator: str
    uses_browser_camera: bool
    has_no_reader: bool
    asks_border_system: bool
    has_own_camera: bool
    keeps_pictures: bool
    def __init__(self, name: _Optional[str] = ..., kind: _Optional[str] = ..., language: _Optional[str] = ..., operator: _Optional[str] = ..., uses_browser_camera: _Optional[bool] = ..., has_no_reader: _Optional[bool] = ..., asks_border_system: _Optional[bool] = ..., has_own_camera: _Optional[bool] = ..., keeps_pictures: _Optional[bool] = ...) -> None: ...

class VerifyRequest(_message.Message):
    __slots__ = ("documents", "frames", "infrared", "ultraviolet", "depth", "chip", "clone_check", "boarding_pass")
    class ChipEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    INFRARED_FIELD_NUMBER: _ClassVar[int]
    ULTRAVIOLET_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    CHIP_FIELD_NUMBER: _ClassVar[int]
    CLONE_CHECK_FIELD_NUMBER: _ClassVar[int]
    BOARDING_PASS_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    infrared: bytes
    ultraviolet: bytes
    depth: bytes
    chip: _containers.ScalarMap[str, bytes]
    clone_check: Result
    boarding_pass: bytes
    def __init__(self, documents: _Optional[_Iterable[bytes]] = ..., frames: _Optional[_Iterable[bytes]] = ..., infrared: _Optional[bytes] = ..., ultraviolet: _Optional[bytes] = ..., depth: _Optional[bytes] = ..., chip: _Optional[_Mapping[str, bytes]] = ..., clone_check: _Optional[_Union[Result, str]] = ..., boarding_pass: _Optional[bytes] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ("decision", "prompt", "prompt_text", "checks", "stages", "ms", "backend", "profile", "audit_id")
    DECISION_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    PROMPT_TEXT_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    MS_FIELD_NUMBER: _ClassVar[int]
    BACKEND_FIELD_NUMBER: _ClassVar[int]
    PROFILE_FIELD_NUMBER: _ClassVar[int]
    AUDIT_ID_FIELD_NUMBER: _ClassVar[int]
    decision: Decision
    prompt: str
    prompt_text: str
    checks: _containers.RepeatedCompositeFieldContainer[Check]
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    ms: float
    backend: str
    profile: str
    audit_id: int
    def __init__(self, decision: _Optional[_Union[Decision, str]] = ..., prompt: _Optional[str] = ..., prompt_text: _Optional[str] = ..., checks: _Optional[_Iterable[_Union[Check, _Mapping]]] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ..., ms: _Optional[float] = ..., backend: _Optional[str] = ..., profile: _Optional[str] = ..., audit_id: _Optional[int] = ...) -> None: ...

class Check(_message.Message):
    __slots__ = ("name", "result", "code", "reason", "score", "threshold", "stage", "ms", "prompt", "level", "signals", "findings")
    class SignalsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    MS_FIELD_NUMBER: _ClassVar[int]
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    SIGNALS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    name: str
    result: Result
    code: str
    reason: str
    score: float
    threshold: float
    stage: str
    ms: float
    prompt: str
    level: str
    signals: _containers.ScalarMap[str, float]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    def __init__(self, name: _Optional[str] = ..., result: _Optional[_Union[Result, str]] = ..., code: _Optional[str] = ..., reason: _Optional[str] = ..., score: _Optional[float] = ..., threshold: _Optional[float] = ..., stage: _Optional[str] = ..., ms: _Optional[float] = ..., prompt: _Optional[str] = ..., level: _Optional[str] = ..., signals: _Optional[_Mapping[str, float]] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("rule", "result", "message", "evidence", "is_log_only", "row")
    RULE_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    IS_LOG_ONLY_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    rule: str
    result: Result
    message: str
    evidence: _containers.RepeatedCompositeFieldContainer[Evidence]
    is_log_only: bool
    row: int
    def __init__(self, rule: _Optional[str] = ..., result: _Optional[_Union[Result, str]] = ..., message: _Optional[str] = ..., evidence: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ..., is_log_only: _Optional[bool] = ..., row: _Optional[int] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("name", "value", "box")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: str
    box: Box
    def __init__(self, name: _Optional[str] = ..., value: _Optional[str] = ..., box: _Optional[_Union[Box, _Mapping]] = ...) -> None: ...

class Box(_message.Message):
    __slots__ = ("x0", "y0", "x1", "y1", "page")
    X0_FIELD_NUMBER: _ClassVar[int]
    Y0_FIELD_NUMBER: _ClassVar[int]
    X1_FIELD_NUMBER: _ClassVar[int]
    Y1_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    x0: int
    y0: int
    x1: int
    y1: int
    page: int
    def __init__(self, x0: _Optional[int] = ..., y0: _Optional[int] = ..., x1: _Optional[int] = ..., y1: _Optional[int] = ..., page: _Optional[int] = ...) -> None: ...

class ExamineRequest(_message.Message):
    __slots__ = ("documents", "template", "infrared", "ultraviolet", "chip", "clone_check")
    class ChipEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    DOCUMENTS_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    INFRARED_FIELD_NUMBER: _ClassVar[int]
    ULTRAVIOLET_FIELD_NUMBER: _ClassVar[int]
    CHIP_FIELD_NUMBER: _ClassVar[int]
    CLONE_CHECK_FIELD_NUMBER: _ClassVar[int]
    documents: _containers.RepeatedScalarFieldContainer[bytes]
    template: str
    infrared: bytes
    ultraviolet: bytes
    chip: _containers.ScalarMap[str, bytes]
    clone_check: Result
    def __init__(self, documents: _Optional[_Iterable[bytes]] = ..., template: _Optional[str] = ..., infrared: _Optional[bytes] = ..., ultraviolet: _Optional[bytes] = ..., chip: _Optional[_Mapping[str, bytes]] = ..., clone_check: _Optional[_Union[Result, str]] = ...) -> None: ...

class ExamineResponse(_message.Message):
    __slots__ = ("is_sound", "checks", "template", "fields", "rows", "lines", "details", "ms")
    class FieldsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...
    IS_SOUND_FIELD_NUMBER: _ClassVar[int]
    CHECKS_FIELD_NUMBER: _ClassVar[int]
    TEMPLATE_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    MS_FIELD_NUMBER: _ClassVar[int]
    is_sound: bool
    checks: _containers.RepeatedCompositeFieldContainer[Check]
    template: str
    fields: _containers.MessageMap[str, Value]
    rows: _containers.RepeatedCompositeFieldContainer[Row]
    lines: _containers.RepeatedCompositeFieldContainer[Value]
    details: _containers.RepeatedCompositeFieldContainer[Detail]
    ms: float
    def __init__(self, is_sound: _Optional[bool] = ..., checks: _Optional[_Iterable[_Union[Check, _Mapping]]] = ..., template: _Optional[str] = ..., fields: _Optional[_Mapping[str, Value]] = ..., rows: _Optional[_Iterable[_Union[Row, _Mapping]]] = ..., lines: _Optional[_Iterable[_Union[Value, _Mapping]]] = ..., details: _Optional[_Iterable[_Union[Detail, _Mapping]]] = ..., ms: _Optional[float] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("words", "date", "amount", "text", "box", "status", "note")
    WORDS_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    AMOUNT_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    words: str
    date: str
    amount: str
    text: str
    box: Box
    status: str
    note: str
    def __init__(self, words: _Optional[str] = ..., date: _Optional[str] = ..., amount: _Optional[str] = ..., text: _Optional[str] = ..., box: _Optional[_Union[Box, _Mapping]] = ..., status: _Optional[str] = ..., note: _Optional[str] = ...) -> None: ...

class Row(_message.Message):
    __slots__ = ("cells",)
    class CellsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Value
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ...) -> None: ...
    CELLS_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.MessageMap[str, Value]
    def __init__(self, cells: _Optional[_Mapping[str, Value]] = ...) -> None: ...

class Detail(_message.Message):
    __slots__ = ("kind", "box")
    KIND_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    kind: str
    box: Box
    def __init__(self, kind: _Optional[str] = ..., box: _Optional[_Union[Box, _Mapping]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("name", "ms", "budget_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    ms: float
    budget_ms: float
    def __init__(self, name: _Optional[str] = ..., ms: _Optional[float] = ..., budget_ms: _Optional[float] = ...) -> None: ...
