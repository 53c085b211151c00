"""Who may make each call. A lane decides this itself, whatever a console has checked."""

import grpc

from appliance.api.caller import Caller, Role
from appliance.api.credentials import CONSOLE_NAME
from appliance.api.requests import ForbiddenError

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


def _caller(context: grpc.ServicerContext) -> Caller:
    named = Caller.named_in(context.invocation_metadata())
    if context.peer().startswith("unix:"):
        return named or Caller("", frozenset({Role.INTEGRATOR}))
    # Over the network only the console speaks, and only for staff. Another lane's key will not do.
    holder: object = context.auth_context().get("x509_common_name")
    if named and holder == [CONSOLE_NAME.encode()]:
        return Caller(named.name, named.roles - {Role.TRAVELLER})
    return Caller("", frozenset())


def authorised(context: grpc.ServicerContext, call: str) -> Caller:
    caller = _caller(context)
    if not caller.roles & ALLOWED[call]:
        raise ForbiddenError(f"{call} is for the role {' or '.join(sorted(ALLOWED[call]))}.")
    return caller
