"""The contract that every back end keeps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from engines.errors import EngineError
from engines.frame import Floats, View
from engines.pack import Model

# One core a lane. Our warps are small, and a pool would only contend with the other lanes.
cv2.setNumThreads(1)

Outputs: TypeAlias = dict[str, Floats]


@dataclass(frozen=True)
class Variant:
    backend: str
    precision: str


class Engine(ABC):
    """One loaded model. Use it from one thread at a time."""

    def __init__(self, model: Model, variant: Variant) -> None:
        self.model, self.variant = model, variant
        self.size = model.entry.input.size
        self.calibration = model.entry.calibration

    def run(self, views: Sequence[View]) -> list[Outputs]:
        """Each view's outputs by name, with no batch axis. They are finite, and the caller's."""
        results = self._run(views)
        if not all(np.isfinite(array).all() for result in results for array in result.values()):
            raise EngineError(f"{self.model.role}: {self.variant.backend} gave NaN or infinity.")
        return results

    @abstractmethod
    def _run(self, views: Sequence[View]) -> list[Outputs]: ...


class CpuEngine(Engine):
    """Warps with OpenCV into one reused buffer, and infers a view at a time."""

    def __init__(self, model: Model, variant: Variant) -> None:
        super().__init__(model, variant)
        self._buffer = np.zeros(model.entry.input.shape, np.float32)

    def _run(self, views: Sequence[View]) -> list[Outputs]:
        wanted, results = self.model.entry.input, []
        for view in views:
            pixels = view.render(self.size, border=wanted.border, antialias=wanted.antialias)
            if wanted.channels == "grey":
                self._buffer[0, 0] = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
            else:
                self._buffer[0] = cv2.split(pixels)[:: 1 if wanted.channels == "rgb" else -1]
            results.append({name: array[0] for name, array in self.infer().items()})
        return results

    @abstractmethod
    def infer(self) -> Outputs:
        """Bare inference on the buffer, into new arrays."""
