"""For each of the project's networks: its samples, its loss and its schedule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from appliance.document.mrz.strip import BLANK
from engines.frame import Floats, Pixels
from export.synth.scenes import Scenes
from export.synth.strips import strip_sample
from export.train.networks import Locator, Outline, Reader

Sampler = Callable[[], tuple[Pixels, Floats]]


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    sampler: Callable[[Generator], Sampler]
    loss: Callable[[Tensor, Tensor, Tensor], Tensor]
    outputs: tuple[str, str]
    batch: int
    steps: int


def _weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _outline_loss(mask: Tensor, axis: Tensor, target: Tensor) -> Tensor:
    truth, coarse = target[:, :1], target[:, :, ::2, ::2]
    near_edge = 4 * (blurred := functional.avg_pool2d(truth, 5, 1, 2)) * (1 - blurred)
    region = functional.binary_cross_entropy_with_logits(mask, truth, 1 + 3 * near_edge)
    turn = (axis - coarse[:, 1:]).square().sum(1, keepdim=True)
    return region + 0.15 * _weighted_mean(turn, coarse[:, :1])


def _locator_loss(heat: Tensor, pitch: Tensor, target: Tensor) -> Tensor:
    truth, coarse = target[:, :1], target[:, :, ::2, ::2]
    axes = functional.binary_cross_entropy_with_logits(heat, truth)
    return 10 * axes + _weighted_mean((pitch - coarse[:, 1:]).abs(), coarse[:, :1] > 0.3)


def _reader_loss(classes: Tensor, placement: Tensor, target: Tensor) -> Tensor:
    truth, phase, drop = target[:, 0].long(), target[:, 1], target[:, 2]
    # Only columns near a character's centre are ever decoded.
    central = (1.25 - 2.5 * phase.abs()).clamp(0.05, 1)
    naming = _weighted_mean(functional.cross_entropy(classes, truth, reduction="none"), central)
    angle = 2 * math.pi * phase
    wanted = torch.stack([angle.cos(), angle.sin(), drop], dim=1)
    error = functional.smooth_l1_loss(placement, wanted, reduction="none", beta=0.2).sum(1)
    return naming + 0.4 * _weighted_mean(error, truth < BLANK)


RECIPES = {
    "outline": Recipe(
        Outline, lambda rng: Scenes(rng).outline_sample, _outline_loss, ("mask", "axis"), 16, 24_000
    ),
    "mrz_locator": Recipe(
        Locator,
        lambda rng: Scenes(rng).locator_sample,
        _locator_loss,
        ("heat", "pitch"),
        16,
        16_000,
    ),
    "mrz_reader": Recipe(
        Reader,
        lambda rng: partial(strip_sample, rng),
        _reader_loss,
        ("classes", "placement"),
        32,
        60_000,
    ),
}
