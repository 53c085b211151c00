from appliance.errors import BordergateError


class AuditError(BordergateError):
    """The log cannot be opened, read or written."""


class BusyError(AuditError):
    """Another writer held it for too long. Nothing is wrong with it."""
