from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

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
    __slots__ = ("name", "result", "code", "reason", "score", "threshold", "stage", "ms", "prompt", "level", "signals")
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
    def __init__(self, name: _Optional[str] = ..., result: _Optional[_Union[Result, str]] = ..., code: _Optional[str] = ..., reason: _Optional[str] = ..., score: _Optional[float] = ..., threshold: _Optional[float] = ..., stage: _Optional[str] = ..., ms: _Optional[float] = ..., prompt: _Optional[str] = ..., level: _Optional[str] = ..., signals: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("name", "ms", "budget_ms")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MS_FIELD_NUMBER: _ClassVar[int]
    BUDGET_MS_FIELD_NUMBER: _ClassVar[int]
    name: str
    ms: float
    budget_ms: float
    def __init__(self, name: _Optional[str] = ..., ms: _Optional[float] = ..., budget_ms: _Optional[float] = ...) -> None: ...
