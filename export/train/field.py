"""Fine-tunes a recogniser for one field, and measures it on unseen fonts and backgrounds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor
from torch.nn import functional

from appliance.document.text.reading import WHOLE, read_lines, whole_view
from appliance.document.text.sheet import Sheet
from engines.backends.onnxruntime import session_options
from engines.engine import Engine, render_input
from engines.frame import Frame, Pixels
from export.synth.fields import Values, field_picture
from export.train.tail import Tail

Progress = Callable[[str, int, int], None]
_BATCH, _LEARNING_RATE = 32, 1.5e-3


@dataclass(frozen=True, eq=False)
class Press:
    """What samples are printed with."""

    values: Values
    families: Sequence[Sequence[Path]]  # of fonts. Each is drawn as often as any other
    backgrounds: Sequence[Pixels]

    def samples(self, count: int, seed: int, variety: float = 0) -> Iterator[tuple[str, Sheet]]:
        rng = np.random.default_rng([seed, variety > 0])
        for _ in range(count):
            text, fonts = (
                self.values.draw(rng),
                self.families[int(rng.integers(len(self.families)))],
            )
            font = fonts[int(rng.integers(len(fonts)))]
            frame = Frame(field_picture(rng, text, font, self.backgrounds, variety))
            yield text, Sheet(frame, np.eye(3), frame.size)


def exact_share(reader: Engine, samples: Sequence[tuple[str, Sheet]]) -> float:
    """Read as a template's field is."""
    read = (read_lines(reader, sheet, [sheet.frame.corners], WHOLE)[0] for _, sheet in samples)
    return float(
        np.mean([r.glyphs.strip() == text for r, (text, _) in zip(read, samples, strict=True)])
    )


def _features(
    base: Engine, tail: Tail, press: Press, count: int, seed: int, progress: Progress
) -> tuple[Tensor, list[Tensor]]:
    """The frozen layers run once for each sample, and their answers are kept."""
    frozen = onnxruntime.InferenceSession(
        tail.frozen_part(), session_options(), ["CPUExecutionProvider"]
    )
    wanted, alphabet, labels = base.model.entry.input, press.values.alphabet, []
    pixels = np.zeros(wanted.shape, np.float32)
    features = torch.empty((count, *frozen.get_outputs()[0].shape), dtype=torch.float16)
    for at, (text, sheet) in enumerate(press.samples(count, seed, variety=1)):
        progress("printing samples", at, count)
        render_input(whole_view(base, sheet, sheet.frame.corners), wanted, pixels[0])
        features[at] = torch.from_numpy(frozen.run(None, {"pixels": pixels})[0])
        labels.append(torch.tensor([alphabet.index(character) + 1 for character in text]))
    return features, labels


def _learn(
    tail: Tail,
    features: Tensor,
    labels: list[Tensor],
    epochs: int,
    progress: Progress,
) -> tuple[int, int]:
    batches = [b for _ in range(epochs) for b in torch.randperm(len(labels)).split(_BATCH)]
    optimiser = torch.optim.AdamW(tail.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, len(batches), pct_start=0.15
    )
    for step, batch in enumerate(batches):
        progress("learning", step, len(batches))
        logits = tail(features[batch].float())
        targets, (_, frames, classes) = [labels[at] for at in batch], logits.shape
        lengths = [frames] * len(batch), [len(each) for each in targets]
        chances = logits.log_softmax(2).transpose(0, 1)
        optimiser.zero_grad()
        functional.ctc_loss(chances, torch.cat(targets), *lengths, zero_infinity=True).backward()
        torch.nn.utils.clip_grad_norm_(tail.parameters(), 1)
        optimiser.step()
        schedule.step()
    return frames, classes


def fine_tune(
    base: Engine, press: Press, count: int, epochs: int, seed: int, progress: Progress
) -> bytes:
    """The graph of a reader whose alphabet is the field's."""
    torch.manual_seed(seed)
    known = base.model.entry.alphabet
    kept = [0, *(known.find(character) + 1 or None for character in press.values.alphabet)]
    tail = Tail(onnx.load(base.model.checked_path()), kept)
    features, labels = _features(base, tail, press, count, seed, progress)
    return tail.as_reader(*_learn(tail, features, labels, epochs, progress))
