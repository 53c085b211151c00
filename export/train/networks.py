"""The project's own networks. Each takes pixels from 0 to 255 and normalises them itself."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from appliance.document.mrz.strip import CLASSES
from engines.frame import Floats

Pair = int | tuple[int, int]


def _unit(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, pad: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, pad, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


@cache
def _stretch(count: int, factor: int) -> Floats:
    """Linear upsampling as a matrix. OpenVINO's own Resize takes longer than the whole network."""
    return cv2.resize(np.eye(count, dtype=np.float32), (count, count * factor))


def _local_contrast(pixels: Tensor, cell: tuple[int, int]) -> Tensor:
    """Take out the local brightness and contrast, so that shadow and dim light matter little."""

    def local_mean(values: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(values, cell)
        rows, columns = (_stretch(int(n), k) for n, k in zip(coarse.shape[2:], cell, strict=True))
        return torch.tensor(rows) @ (coarse @ torch.tensor(columns.T))

    detail = pixels - local_mean(pixels)
    return detail / (local_mean(detail.abs()) + 3)


class _UNet(nn.Module):
    """Halves the resolution once for each width, and comes back up to a quarter of the input's."""

    def __init__(self, inputs: int, widths: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(_unit(inputs, widths[0], 4, 2), _unit(widths[0], widths[1], 3, 2))
        steps = list(pairwise(widths[1:]))
        self.down = nn.ModuleList(nn.Sequential(_unit(a, b, 3, 2), _unit(b, b)) for a, b in steps)
        self.context = nn.ModuleList(
            _unit(widths[-1], widths[-1], pad=reach, dilation=reach) for reach in (2, 3)
        )
        self.narrow = nn.ModuleList(_unit(b, a, 1, pad=0) for a, b in reversed(steps))
        self.merge = nn.ModuleList(_unit(a, a) for a, _ in reversed(steps))
        self.head = nn.Conv2d(widths[1], outputs, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        features, skipped = self.stem(pixels), []
        for down in self.down:
            skipped.append(features)
            features = down(features)
        for context in self.context:
            features = features + context(features)
        for narrow, merge in zip(self.narrow, self.merge, strict=True):
            features = merge(
                skipped.pop() + functional.interpolate(narrow(features), scale_factor=2)
            )
        return self.head(features)


class Outline(nn.Module):
    """Gives the logit of "page" at half resolution, and the page's x axis at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.body = _UNet(3, (16, 16, 32, 64, 96), 6)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(pixels / (pixels.mean((1, 2, 3), keepdim=True) + 8) - 1)
        return functional.pixel_shuffle(maps[:, :4], 2), maps[:, 4:]


class Locator(nn.Module):
    """Gives the logit of "MRZ line axis" at half resolution, and log pitch at a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.body = _UNet(1, (16, 16, 32, 64), 5)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(_local_contrast(pixels, (32, 32)))
        return functional.pixel_shuffle(maps[:, :4], 2) - 3, maps[:, 4:] + 2


class Reader(nn.Module):
    """For every fourth column: class logits; then phase (cos, sin) and the vertical offset."""

    def __init__(self) -> None:
        super().__init__()
        self.glyphs = nn.Sequential(
            _unit(1, 32, 6, 2, 2),
            _unit(32, 48, 4, 2),
            _unit(48, 64, 3, (2, 1)),
            _unit(64, 64),
            _unit(64, 128, (4, 1), pad=0),
        )
        self.context = nn.ModuleList(
            _unit(128, 128, (1, 3), pad=(0, reach), dilation=(1, reach)) for reach in (1, 3)
        )
        self.head = nn.Conv2d(128, CLASSES + 3, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.glyphs(_local_contrast(pixels, (32, 16)))
        for context in self.context:
            features = features + context(features)
        columns = torch.squeeze(self.head(features), 2)
        return columns[:, :CLASSES], columns[:, CLASSES:]
