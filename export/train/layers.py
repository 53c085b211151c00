"""The parts that the networks share."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

Pair = int | tuple[int, int]


def unit(
    inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, pad: Pair = 1, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, pad, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _stretch(count: int, factor: int) -> Tensor:
    """Linear upsampling as a matrix. OpenVINO's own Resize takes longer than the whole network."""
    return functional.interpolate(torch.eye(count)[None], scale_factor=factor, mode="linear")[0]


class _LocalMean(nn.Module):
    def __init__(self, cell: tuple[int, int]) -> None:
        super().__init__()
        self.cell = cell
        self._matrices: dict[object, list[Tensor]] = {}

    def forward(self, values: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(values, self.cell)
        key = (*map(int, coarse.shape[2:]), coarse.device)
        if key not in self._matrices:
            pairs = zip(key[:2], self.cell, strict=True)
            self._matrices[key] = [_stretch(n, k).to(coarse.device) for n, k in pairs]
        rows, columns = self._matrices[key]
        return rows.T @ (coarse @ columns)


class LocalContrast(nn.Module):
    """Takes out the local brightness and contrast, so that shadow and dim light matter little."""

    def __init__(self, cell: tuple[int, int]) -> None:
        super().__init__()
        self.mean = _LocalMean(cell)

    def forward(self, pixels: Tensor) -> Tensor:
        detail = pixels - self.mean(pixels)
        return detail / (self.mean(detail.abs().mean(1, keepdim=True)) + 1.5)


def evenly_lit(pixels: Tensor) -> Tensor:
    return pixels / (pixels.mean((2, 3), keepdim=True) + 8) - 1


class _Crosswise(nn.Module):
    """Tells each place what its row and its column hold, so that a side is seen end to end."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows, self.columns = (unit(width, width, 1, pad=0) for _ in range(2))

    def forward(self, features: Tensor) -> Tensor:
        rows, columns = features.mean(3, keepdim=True), features.mean(2, keepdim=True)
        return features + self.rows(rows) + self.columns(columns)


class UNet(nn.Module):
    """Halves the resolution once for each width, and comes back up to a quarter of the input's."""

    def __init__(
        self, inputs: int, widths: Sequence[int], outputs: int, is_crosswise: bool = False
    ) -> None:
        super().__init__()
        across = _Crosswise if is_crosswise else nn.Identity
        self.stem = nn.Sequential(unit(inputs, widths[0], 4, 2), unit(widths[0], widths[1], 3, 2))
        steps = list(pairwise(widths[1:]))
        self.down = nn.ModuleList(
            nn.Sequential(unit(a, b, 3, 2), across(b), unit(b, b)) for a, b in steps
        )
        self.context = nn.ModuleList(
            unit(widths[-1], widths[-1], pad=reach, dilation=reach) for reach in (2, 3)
        )
        self.narrow = nn.ModuleList(unit(b, a, 1, pad=0) for a, b in reversed(steps))
        self.merge = nn.ModuleList(unit(a, a) for a, _ in reversed(steps))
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
