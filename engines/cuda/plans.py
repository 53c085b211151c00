"""Every call that we make to TensorRT, on the API that 10.3 to 11 share."""

from collections import deque
from collections.abc import Mapping
from functools import cache
from typing import Any

from engines.errors import EngineError


class DamagedPlanError(EngineError):
    """TensorRT will not load these bytes."""


@cache
def _logger(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given, for the life of the process."""

    class Logger(trt.ILogger):  # type: ignore[misc]
        def __init__(self) -> None:
            trt.ILogger.__init__(self)
            self.errors: deque[str] = deque(maxlen=4)

        def log(self, severity: Any, message: str) -> None:
            # Some causes of a failure come only as warnings.
            if int(severity) <= int(trt.ILogger.Severity.WARNING):
                self.errors.append(message)

        def cause(self) -> str:
            text = " ".join(self.errors)
            self.errors.clear()
            return text

    return Logger()


def _started(kind: Any, logger: Any) -> Any:
    try:
        return kind(logger)
    # So the bindings report a null, as when the driver is too old or memory is short.
    except TypeError as error:
        raise EngineError(
            f"tensorrt: it does not start. {logger.cause()} Check the driver, and free memory."
        ) from error


def build(trt: Any, graph: bytes, timings: bytes) -> tuple[bytes, bytes]:
    """A plan in the graph's own types, and the timing cache with what this build has learnt."""
    logger = _logger(trt)
    builder = _started(trt.Builder, logger)
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(graph):
        logger.cause()
        faults = "; ".join(parser.get_error(index).desc() for index in range(parser.num_errors))
        raise EngineError(f"tensorrt: the graph was refused. {faults}")
    config = builder.create_builder_config()
    # It is on by default, and would give FP32 the 10 bits of FP16.
    config.clear_flag(trt.BuilderFlag.TF32)
    for known in (timings, b""):
        timing_cache = config.create_timing_cache(known)
        if timing_cache is not None and config.set_timing_cache(timing_cache, False):
            break
    logger.cause()
    if (plan := builder.build_serialized_network(network, config)) is None:
        raise EngineError(f"tensorrt: the build failed. {logger.cause()}")
    return bytes(plan), bytes(config.get_timing_cache().serialize())


class Plan:
    """A loaded plan with its one execution context. Its tensors are FP32, of fixed shapes."""

    def __init__(self, trt: Any, data: bytes) -> None:
        self._logger = _logger(trt)
        try:
            self._load(trt, data)
        except BaseException:
            self.close()
            raise

    def _load(self, trt: Any, data: bytes) -> None:
        self._runtime = _started(trt.Runtime, self._logger)
        self._engine = engine = self._runtime.deserialize_cuda_engine(data)
        if engine is None:
            raise DamagedPlanError(f"tensorrt: the plan does not load. {self._logger.cause()}")
        names = [engine.get_tensor_name(index) for index in range(engine.num_io_tensors)]
        if any(engine.get_tensor_dtype(name) != trt.float32 for name in names):
            raise EngineError("tensorrt: a model's input and outputs must be FP32.")
        [self._input] = (n for n in names if engine.get_tensor_mode(n) == trt.TensorIOMode.INPUT)
        self.output_shapes = {name: tuple(engine.get_tensor_shape(name)) for name in names}
        self.input_shape: tuple[int, ...] = self.output_shapes.pop(self._input)
        self._context = engine.create_execution_context()
        self._require(self._context is not None, "create_execution_context")

    def _require(self, succeeded: bool, function: str) -> None:
        if not succeeded:
            raise EngineError(f"tensorrt: {function} failed. {self._logger.cause()}")

    def bind(self, source: int, outputs: Mapping[str, int]) -> None:
        for name, address in {self._input: source, **outputs}.items():
            self._require(self._context.set_tensor_address(name, address), "set_tensor_address")

    def enqueue(self, stream: int) -> None:
        self._require(self._context.execute_async_v3(stream), "execute_async_v3")

    def close(self) -> None:
        """TensorRT frees an object with its last reference, and wants it done in this order."""
        self._context = None
        self._engine = None
        self._runtime = None
