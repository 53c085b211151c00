"""Requests to what a lane works on, and its errors to statuses."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from appliance.api.messages import result_of
from appliance.api.v1 import bordergate_pb2 as pb
from appliance.audit.log import AuditError
from appliance.chip.files import ChipFiles
from appliance.document.scan import Scan
from appliance.errors import InputError
from appliance.images import limits
from appliance.images.file import ImageFile
from appliance.lane.judge import WorkerLostError
from appliance.lane.supervisor import NotReadyError
from appliance.session.cases import NoCaseError
from appliance.session.lane import UnavailableError

_log = logging.getLogger(__name__)
type _Request = pb.VerifyRequest | pb.ExamineRequest | pb.SessionRequest


class ForbiddenError(Exception):
    """This caller may not do that."""


class OverloadError(Exception):
    """A limit on the number or the rate of calls has been reached."""


def files_in(kind: str, contents: Iterable[bytes]) -> list[ImageFile]:
    return [ImageFile(f"{kind}[{index}]", data) for index, data in enumerate(contents)]


def file_in(request: _Request, name: Any) -> ImageFile | None:
    is_given = name in request.DESCRIPTOR.fields_by_name and request.HasField(name)
    return ImageFile(name, getattr(request, name)) if is_given else None


def _chip(request: _Request) -> ChipFiles | None:
    """A verdict with no files is refused, and never dropped: it may be that of a copy."""
    if not (request.chip or request.clone_check):
        return None
    if request.clone_check not in pb.Result.values():
        raise InputError("not a Result.", "clone_check")
    verdict = result_of(request.clone_check) if request.clone_check else None
    return ChipFiles.of(request.chip.items(), verdict)


def scan_in(request: _Request) -> Scan:
    limits.check_page_count(len(request.documents))
    lights = file_in(request, "infrared"), file_in(request, "ultraviolet")
    pages = files_in("documents", request.documents)
    return Scan(pages, *lights, _chip(request), file_in(request, "boarding_pass"))


@contextmanager
def refusing(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    except (NotReadyError, WorkerLostError) as error:
        cause = str(error) or "Try again shortly."
        context.abort(grpc.StatusCode.UNAVAILABLE, f"The models are not warm. {cause}")
    except OverloadError as error:
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, str(error))
    except ForbiddenError as error:
        context.abort(grpc.StatusCode.PERMISSION_DENIED, str(error))
    except UnavailableError as error:
        context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
    except NoCaseError as error:
        context.abort(grpc.StatusCode.NOT_FOUND, str(error))
    except AuditError as error:
        context.abort(grpc.StatusCode.ABORTED, str(error))
    except TimeoutError:
        context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, "No answer came before the deadline.")
    except grpc.RpcError:
        raise
    # gRPC would send the message to the caller, and it could quote a document.
    except Exception as error:
        _log.exception("a call failed")
        context.abort(grpc.StatusCode.INTERNAL, f"The unit failed ({type(error).__name__}).")
