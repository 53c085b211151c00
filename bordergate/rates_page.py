"""Error rates as one self-contained page, with DET curves and score histograms."""

import warnings
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from bordergate.measuring import Plots, Results
from bordergate.pages import rendered, svg_address

# Okabe and Ito's, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_TICKS = np.array([1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.9])
_MOST_LINES = 14


def _styles() -> list[dict[str, Any]]:
    return [{"color": colour, "linestyle": dash} for dash in ("-", "--") for colour in _COLOURS]


def _plain(label: str) -> str:
    """Matplotlib reads dollars as mathematics, and hides a label that starts with `_`."""
    return " " + label[:40].replace("$", r"\$")


def _det(axes: Axes, plots: Plots) -> None:
    """On normal deviates. A rate of zero is drawn at the edge."""
    curves = list(plots.curves.items())[:_MOST_LINES]
    for side, axis in enumerate((axes.xaxis, axes.yaxis)):
        least = min((c[side][c[side] > 0].min(initial=0.01) for _, c in curves), default=0.01)
        ticks = _TICKS[max(np.searchsorted(_TICKS, least, "right") - 1, 0) :]
        axis.set_ticks(ndtri(ticks), [f"{100 * tick:g}" for tick in ticks])
        axis.set_label_text(f"{plots.axes[side]}, %")
        (axes.set_xlim, axes.set_ylim)[side](ndtri(ticks[0] * 0.6), ndtri(0.9))
    floors = np.array([axes.get_xlim()[0], axes.get_ylim()[0]]) + 0.02
    for (name, curve), style in zip(curves, cycle(_styles())):
        points = np.maximum(ndtri(np.column_stack(curve).clip(0, 0.999)), floors).round(2)
        is_new = np.append(True, np.diff(points, axis=0).any(axis=1))
        axes.plot(*points[is_new].T, label=_plain(name), **style)
    axes.grid(color="#e3e6ea")
    axes.set_title("Detection error trade-off", loc="left")


def _histograms(axes: Axes, plots: Plots) -> None:
    shown = [(name, each) for name, each in plots.scores.items() if len(each)][:_MOST_LINES]
    if shown:
        span = float(min(s.min() for _, s in shown)), float(max(s.max() for _, s in shown))
        for (name, scores), style in zip(shown, cycle(_styles())):
            counts, edges = np.histogram(scores, 60, span)
            axes.stairs(100 * counts / len(scores), edges, label=_plain(name), **style)
        axes.set_yscale("log")
    if plots.threshold is not None:
        axes.axvline(plots.threshold, color="grey", linestyle=":", label="threshold")
    axes.set(xlabel="score", ylabel="% of each kind")
    axes.set_title("Scores", loc="left")


def rates_page(title: str, results: Results) -> str:
    assert results.plots is not None
    figure = Figure((11, 4.8), layout="constrained")
    for axes, draw in zip(figure.subplots(1, 2), (_det, _histograms), strict=True):
        draw(axes, results.plots)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize=8, framealpha=0.7)
    # A label's letters may be missing from the plot's font. The tables have it in full.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return rendered("rates.html", title=title, results=results, plots=svg_address(figure))
