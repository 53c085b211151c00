"""Every call passes here first, and is refused before its request is read, if it is to be."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Full, Queue
from threading import Lock
from typing import Any

import grpc

from appliance.api.access import Access
from appliance.api.caller import Caller
from appliance.api.requests import OverloadError, refusing
from appliance.errors import InputError
from appliance.unit.settings import Settings

MOST_SESSION_CALLS, MOST_EXPORTS = 8, 2


class Admission(grpc.ServerInterceptor):
    def __init__(self, settings: Settings, access: Access) -> None:
        self._access, self._calls_per_s = access, settings.calls_per_s
        self._travellers: Queue[None] = Queue(settings.queue_length + 1)
        self._places: dict[str, Queue[None]] = {
            "Verify": self._travellers,
            "Examine": self._travellers,
            "Session": Queue(MOST_SESSION_CALLS),
            "ExportAudit": Queue(MOST_EXPORTS),
        }
        self._lock, self._second = Lock(), 0
        self._calls: Counter[Caller] = Counter()

    @property
    def in_hand(self) -> int:
        return self._travellers.qsize()

    def _count(self, caller: Caller) -> None:
        with self._lock:
            if self._second != (second := int(time.monotonic())):
                self._second, self._calls = second, Counter()
            self._calls[caller] += 1
            if self._calls[caller] > self._calls_per_s:
                raise OverloadError(f"More than {self._calls_per_s} calls a second. Slow down.")

    @contextmanager
    def _admitted(self, method: str, context: grpc.ServicerContext) -> Iterator[None]:
        with refusing(context):
            if (caller := self._access.check(context, method)) is not None:
                self._count(caller)
            places = self._places.get(method.rpartition("/")[2]) or Queue()
            try:
                places.put_nowait(None)
            except Full:
                raise OverloadError("The queue is full. Try again shortly.") from None
            try:
                yield
            finally:
                places.get_nowait()

    def intercept_service(self, continuation: Callable[[Any], Any], details: Any) -> Any:
        """Each is served as a stream of requests, since gRPC reads a single one before anything."""
        if (handler := continuation(details)) is None:
            return None
        serve = handler.unary_unary or handler.unary_stream or handler.stream_stream

        def taken(requests: Iterator[Any]) -> Any:
            request = requests if handler.request_streaming else next(requests, None)
            if request is None:
                raise InputError("The call has no request.")
            return request

        def once(requests: Iterator[Any], context: grpc.ServicerContext) -> Any:
            with self._admitted(details.method, context):
                return serve(taken(requests), context)

        def streamed(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            with self._admitted(details.method, context):
                yield from serve(taken(requests), context)

        def without_a_thread(request: Any, context: grpc.ServicerContext, send: Any) -> None:
            with self._admitted(details.method, context):
                serve(request, context, send)

        coding = handler.request_deserializer, handler.response_serializer
        # A health watch lasts for ever, and holds no thread.
        if getattr(serve, "experimental_non_blocking", False):
            vars(without_a_thread)["experimental_non_blocking"] = True
            return grpc.unary_stream_rpc_method_handler(without_a_thread, *coding)
        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(streamed, *coding)
        return grpc.stream_unary_rpc_method_handler(once, *coding)
