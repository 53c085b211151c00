"""Who may make each call. A lane decides this itself, whatever a console has checked."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import grpc
from cryptography import x509
from cryptography.exceptions import InvalidSignature

from appliance.api.caller import Caller, Role
from appliance.api.credentials import CONSOLE_NAME, Credentials
from appliance.api.requests import ForbiddenError
from appliance.api.revocations import Revocations, console_generation
from appliance.audit.log import AuditError, AuditLog
from appliance.errors import BordergateError

ALLOWED = {
    "Verify": {Role.INTEGRATOR},
    "Examine": {Role.INTEGRATOR, Role.EXAMINER},
    "Session": {Role.INTEGRATOR, Role.TRAVELLER},
    "Watch": {Role.OFFICER},
    "GetCase": {Role.OFFICER},
    "Rule": {Role.OFFICER},
    "SearchAudit": {Role.OFFICER, Role.AUDITOR},
    "ExportAudit": {Role.OFFICER, Role.AUDITOR},
    "GetHealth": {Role.TECHNICIAN},
    "GetMetrics": {Role.TECHNICIAN},
    "StartTool": {Role.TECHNICIAN},
}
# Health and reflection: for whoever can open the socket, and for the console.
_STANDARD = ("/grpc.health.v1.", "/grpc.reflection.v1alpha.")


def caller_of(context: grpc.ServicerContext) -> Caller:
    """Of a call that `Access` has let in. Over the network, the console speaks only for staff."""
    named = Caller.named_in(context.invocation_metadata())
    if context.peer().startswith("unix:"):
        return named or Caller("", frozenset({Role.INTEGRATOR}))
    return Caller(named.name, named.roles - {Role.TRAVELLER}) if named else Caller("", frozenset())


@lru_cache(16)
def _issued_by(authority: bytes, pem: bytes) -> x509.Certificate:
    certificate = x509.load_pem_x509_certificate(pem)
    certificate.verify_directly_issued_by(x509.load_pem_x509_certificate(authority))
    return certificate


class Access:
    def __init__(self, credentials: Credentials, log: AuditLog) -> None:
        self._credentials, self._log = credentials, log
        self._revocations = Revocations(credentials.folder)

    def _check_console(self, context: grpc.ServicerContext) -> None:
        """On every call, since a connection can outlast its certificate and its authority."""
        peer: Any = context.auth_context()
        if peer.get("x509_common_name") != [CONSOLE_NAME.encode()]:
            raise ForbiddenError("Over the network, a lane answers its site's console alone.")
        try:
            held = _issued_by(self._credentials.authority.read_bytes(), peer["x509_pem_cert"][0])
            generation, known = console_generation(held), self._revocations.read().console
            if generation > known:
                self._revocations.advance(generation)
                with suppress(AuditError):
                    event = {"action": "revoked", "name": "console", "generation": generation}
                    self._log.append("certificate", event)
        except (BordergateError, InvalidSignature, OSError, ValueError):
            cause = (
                "The console's certificate is not of this lane's authority, or keys are damaged."
            )
            raise ForbiddenError(cause) from None
        if generation < known or held.not_valid_after_utc < self._log.time().now:
            raise ForbiddenError("The console's certificate is revoked or has expired.")

    def check(self, context: grpc.ServicerContext, method: str) -> Caller | None:
        """None for a standard call. One that is in no table is refused."""
        if not context.peer().startswith("unix:"):
            self._check_console(context)
        if method.startswith(_STANDARD):
            return None
        caller, call = caller_of(context), method.rpartition("/")[2]
        if not caller.roles & (roles := ALLOWED.get(call, set())):
            raise ForbiddenError(f"{call} is for the role {' or '.join(sorted(roles))}.")
        return caller
