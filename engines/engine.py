"""The contract that every back end keeps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from threading import Lock
from typing import Self

import cv2
import numpy as np

from engines.errors import EngineError
from engines.frame import Floats, View
from engines.pack import Input, Model
from engines.variant import Variant

# One core a lane. Our warps are small, and a pool would only contend with the other lanes.
cv2.setNumThreads(1)

type Outputs = dict[str, Floats]


class Engine(ABC):
    """One loaded model. Use it from one thread at a time, unless it is a `HostEngine`."""

    def __init__(self, model: Model, variant: Variant, batch: int = 1) -> None:
        self.model, self.variant = model, variant
        self.batch = batch  # this many views cost no more than one
        self.size = model.entry.input.size
        self.calibration = model.entry.calibration
        self.is_lost = False  # its device has failed, and only a new process can use it again
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def run(self, views: Sequence[View]) -> list[Outputs]:
        """Each view's outputs by name, with no batch axis. They are finite, and the caller's."""
        results: list[Outputs] = []
        for start in range(0, len(views), self.batch):
            group = views[start : start + self.batch]
            outputs = self._run(group)
            results += ({k: array[i] for k, array in outputs.items()} for i in range(len(group)))
        if not all(np.isfinite(array).all() for result in results for array in result.values()):
            raise EngineError(f"{self.model.role}: {self.variant.backend} gave NaN or infinity.")
        return results

    @abstractmethod
    def _run(self, views: Sequence[View]) -> Outputs:
        """At most a batch of views, into new arrays whose first axis is the batch."""


def render_input(view: View, wanted: Input, planes: Floats) -> None:
    """A view as a model takes it, channels first. A GPU's kernel must give the same."""
    pixels = view.render(wanted.size, border=wanted.border, antialias=wanted.antialias)
    if wanted.channels == "grey":
        planes[0] = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    else:
        planes[:] = cv2.split(pixels)[:: 1 if wanted.channels == "rgb" else -1]


class HostEngine(Engine):
    """Warps with OpenCV into one reused buffer, at which threads take turns."""

    def __init__(self, model: Model, variant: Variant, batch: int = 1) -> None:
        super().__init__(model, variant, batch)
        self._buffer = np.zeros((batch, *model.entry.input.shape[1:]), np.float32)
        self._turn = Lock()

    def _run(self, views: Sequence[View]) -> Outputs:
        with self._turn:
            for view, planes in zip(views, self._buffer, strict=False):
                render_input(view, self.model.entry.input, planes)
            return self.infer()

    @abstractmethod
    def infer(self) -> Outputs:
        """Bare inference on the buffer, into new arrays."""
