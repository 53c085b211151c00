"""The project's own networks for faces. Each takes pixels from 0 to 255."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from export.train.layers import UNet, evenly_lit, unit


def _stages(*widths: int) -> nn.Sequential:
    """Each halves the resolution."""
    pairs = pairwise(widths)
    return nn.Sequential(*(nn.Sequential(unit(a, b, 3, 2), unit(b, b)) for a, b in pairs))


class Scene(nn.Module):
    """Gives the logit of "attack", and that of "print or screen" for each cell of the view."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(unit(6, 16, 4, 2), _stages(16, 32, 64, 96))
        self.context = nn.ModuleList(unit(96, 96, pad=reach, dilation=reach) for reach in (2, 3))
        self.head = nn.Conv2d(96, 2, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(torch.cat([evenly_lit(pixels), pixels / 64 - 2], dim=1))
        for context in self.context:
            features = features + context(features)
        maps = self.head(features)
        return maps[:, :1].mean((2, 3)), maps[:, 1:]


class Eyes(nn.Module):
    """Gives the logit of "shut", and how open the eyes are from 0 to 1."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(unit(3, 16), _stages(16, 24, 48, 64))
        self.head = nn.Conv2d(64, 2, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        both = self.head(self.body(evenly_lit(pixels))).mean((2, 3))
        return both[:, :1], both[:, 1:]


class Descreener(nn.Module):
    """Gives the face without its printing, and the logit of "printed"."""

    def __init__(self) -> None:
        super().__init__()
        self.body = UNet(3, (32, 80, 96), 49, is_crosswise=True)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.body(pixels / 64 - 2)
        return pixels + 16 * functional.pixel_shuffle(maps[:, :48], 4), maps[:, 48:].mean((2, 3))
