"""For each of the project's networks: its samples, its loss and its schedule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from appliance.document.mrz.strip import BLANK
from appliance.document.outline import edges
from engines.frame import Floats, Pixels
from export.synth.attacks import liveness_sample
from export.synth.eyelids import Eyelids
from export.synth.overprints import Overprints
from export.synth.rooms import Rooms
from export.synth.scenes import Scenes
from export.synth.sitters import Sitter
from export.synth.strips import strip_sample
from export.synth.views import edges_sample, locator_sample, outline_sample
from export.train.face_networks import Descreener, Eyes, Scene
from export.train.networks import Edges, Locator, Outline, Reader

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


def _edges_loss(sides: Tensor, axis: Tensor, target: Tensor) -> Tensor:
    """A place is shared between its two nearest bins, so that the answer is finer than a bin."""
    bins = torch.arange(sides.shape[-1], device=sides.device)
    places = (target[:, :4, :, None] / edges.BIN_PX - 0.5).clamp(0, len(bins) - 1)
    placing = -((1 - (bins - places).abs()).relu() * sides.log_softmax(-1)).sum(-1).mean()
    return placing + 0.5 * (axis - target[:, 4, :2]).square().sum(1).mean()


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


def _in_scenes(sample: Callable[[Scenes], tuple[Pixels, Floats]]) -> Callable[[Generator], Sampler]:
    return lambda rng: partial(sample, Scenes(rng))


def _strips(rng: Generator) -> Sampler:
    return partial(strip_sample, rng)


def _scene_loss(attack: Tensor, medium: Tensor, target: Tensor) -> Tensor:
    is_attack = (target.amax((2, 3)) > 0).float()
    # Softened labels keep the logit within a range that can be added to other signals'.
    verdict = functional.binary_cross_entropy_with_logits(attack, 0.005 + 0.99 * is_attack)
    return verdict + functional.binary_cross_entropy_with_logits(medium, target)


def _eyes_loss(shut: Tensor, openness: Tensor, target: Tensor) -> Tensor:
    verdict = functional.binary_cross_entropy_with_logits(shut, (target == 0).float())
    return verdict + functional.mse_loss(openness, target)


def _descreener_loss(face: Tensor, printed: Tensor, target: Tensor) -> Tensor:
    """Detail counts for more than tone, which the print has lost and an embedder ignores."""
    is_printed, error = (target[:, :1, 0, 0] >= 0).float(), (face - target) / 16
    detail = error - functional.avg_pool2d(error, 8).repeat_interleave(8, 2).repeat_interleave(8, 3)
    each = (detail.abs() + 0.2 * error.abs()).mean((1, 2, 3))
    verdict = functional.binary_cross_entropy_with_logits(printed, is_printed)
    return _weighted_mean(each, is_printed[:, 0]) + 0.1 * verdict


def face_recipes(sitters: Sequence[Sitter]) -> dict[str, Recipe]:
    return {
        "liveness_scene": Recipe(
            Scene,
            lambda rng: partial(liveness_sample, Rooms(rng, sitters)),
            _scene_loss,
            ("attack", "medium"),
            48,
            16_000,
        ),
        "eyes": Recipe(
            Eyes, lambda rng: Eyelids(rng, sitters).sample, _eyes_loss, ("shut", "open"), 64, 4_000
        ),
        "descreener": Recipe(
            Descreener,
            lambda rng: Overprints(rng, sitters).sample,
            _descreener_loss,
            ("face", "printed"),
            24,
            10_000,
        ),
    }


RECIPES = {
    "outline": Recipe(
        Outline, _in_scenes(outline_sample), _outline_loss, ("mask", "axis"), 32, 9_000
    ),
    "outline_edges": Recipe(
        Edges, _in_scenes(edges_sample), _edges_loss, ("sides", "axis"), 32, 19_000
    ),
    "mrz_locator": Recipe(
        Locator, _in_scenes(locator_sample), _locator_loss, ("heat", "pitch"), 32, 12_000
    ),
    "mrz_reader": Recipe(Reader, _strips, _reader_loss, ("classes", "placement"), 96, 20_000),
}
