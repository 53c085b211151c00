"""Logistic regression in which attacks and bona fide presentations weigh the same."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from appliance.face.calibration import Linear
from engines.frame import Floats

_TEXTURE_PENALTY = 0.01


def _shares(is_attack: Floats) -> Floats:
    return np.asarray(0.5 / np.where(is_attack, is_attack.sum(), (~is_attack).sum()))


def balanced_loss(logits: Floats, is_attack: Floats) -> float:
    return float(-_shares(is_attack) @ log_expit(np.where(is_attack, logits, -logits)))


def fit(
    features: Floats, is_attack: Floats, penalty: float, prior: Floats | None = None
) -> tuple[Floats, float]:
    """Weights and a bias. With a prior, the weights are drawn towards it, and keep a part."""
    shares, start = _shares(is_attack), np.zeros(features.shape[1]) if prior is None else prior
    with_bias, start = np.column_stack([features, np.ones(len(features))]), np.append(start, 0)

    def cost(weights: Floats) -> tuple[float, Floats]:
        logits, change = with_bias @ weights, weights - start
        slope = with_bias.T @ (shares * (expit(logits) - is_attack))
        loss = balanced_loss(logits, is_attack)
        return loss + penalty / 2 * float(change @ change), slope + penalty * change

    bounds = None if prior is None else [*((each / 4, None) for each in prior), (None, None)]
    found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return found[:-1], float(found[-1])


def fit_texture(histograms: Floats, is_attack: Floats) -> Linear:
    centre, spread = histograms.mean(axis=0), histograms.std(axis=0) + 0.01
    weights, bias = fit((histograms - centre) / spread, is_attack, _TEXTURE_PENALTY)
    return Linear(weights=(weights / spread).tolist(), bias=bias - float(weights / spread @ centre))
