"""Raw outputs to probabilities."""

import math

import numpy as np

from engines.frame import Floats


def softmax(logits: Floats) -> Floats:
    """Over the last axis."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def sigmoid(value: float) -> float:
    return 0.5 + math.tanh(value / 2) / 2


def logit(probability: float) -> float:
    """Finite, even for 0 and 1."""
    return math.log((probability + 1e-6) / (1 - probability + 1e-6))
