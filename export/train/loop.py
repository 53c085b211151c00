"""Trains one network from nothing, on samples drawn as it goes, and exports it."""

import io
import warnings
from collections.abc import Callable, Iterator

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

from export.train.recipes import Recipe


class _Batches(IterableDataset):
    def __init__(self, recipe: Recipe, seed: int) -> None:
        self._recipe, self._seed = recipe, seed

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        cv2.setNumThreads(0)
        sample = self._recipe.sampler(np.random.default_rng(self._seed))
        while True:
            pictures, targets = zip(*(sample() for _ in range(self._recipe.batch)), strict=True)
            yield torch.from_numpy(np.stack(pictures)), torch.from_numpy(np.stack(targets))


def fit(recipe: Recipe, steps: int, seed: int, report: Callable[[float], None]) -> nn.Module:
    """One core draws samples while the others learn. `report` gets each step's loss."""
    torch.manual_seed(seed)
    torch.set_num_threads(max(torch.get_num_threads() - 1, 1))
    network = recipe.network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.08)
    batches = DataLoader(_Batches(recipe, seed), batch_size=None, num_workers=1, prefetch_factor=8)
    has_bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    for _, (pictures, targets) in zip(range(steps), batches, strict=False):
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bf16):
            first, second = network(pictures.float().to(memory_format=torch.channels_last))
        loss = recipe.loss(first.float(), second.float(), targets)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step()
        schedule.step()
        report(loss.item())
    return network.eval().to(memory_format=torch.contiguous_format)


def to_onnx(network: nn.Module, shape: tuple[int, ...], outputs: tuple[str, ...]) -> bytes:
    graph = io.BytesIO()
    # The tracer warns that shapes become constants, which is what a unit wants.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (torch.zeros(shape),),
            graph,
            input_names=["pixels"],
            output_names=outputs,
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()
