class EngineError(Exception):
    """A back end or a model cannot be used. The message says what to do."""


class MissingModelError(EngineError):
    """No installed pack has a model for this role."""
