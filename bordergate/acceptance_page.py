"""An acceptance report as one self-contained page, which prints on one sheet."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from appliance.unit.acceptance.report import Report
from appliance.unit.acceptance.stages import StageSummary
from bordergate.pages import rendered, svg_address

Series = Mapping[str, Sequence[float | None]]
_BLUE, _RED = "#0072b2", "#d55e00"


def _stages(axes: Axes, stages: Sequence[StageSummary]) -> None:
    names, shares = [s.stage for s in stages], [100 * s.p95_ms / s.budget_ms for s in stages]
    bars = axes.barh(names, shares, color=[_BLUE if s.within_budget else _RED for s in stages])
    axes.bar_label(
        bars, [f"{s.p95_ms:.1f} / {s.budget_ms:g} ms" for s in stages], padding=3, size=7
    )
    axes.axvline(100, color="grey", linestyle=":", zorder=0)
    axes.set_xlim(0, max(*shares, 100) * 1.45)
    axes.invert_yaxis()
    axes.set_title("p95, as % of the budget", size=9, loc="left")


def _lines(axes: Axes, title: str, minutes: list[float], series: Series) -> None:
    axes.set_title(title, size=9, loc="left")
    drawn = {name: values for name, values in series.items() if any(v is not None for v in values)}
    if not drawn:
        axes.text(0.5, 0.5, "not measured", ha="center", color="grey", transform=axes.transAxes)
        axes.set(xticks=[], yticks=[])
        return
    for (name, values), colour, style in zip(
        drawn.items(), (_BLUE, _RED), ("-", "--"), strict=False
    ):
        points = [float("nan") if value is None else value for value in values]
        axes.plot(minutes, points, style, color=colour, label=name)
    axes.set_ylim(0, 1.3 * max(value or 1 for values in drawn.values() for value in values))
    axes.set_xlabel("minutes of the soak", size=7)
    if len(series) > 1:
        axes.legend(fontsize=7, frameon=False, ncols=2, loc="lower right")


def _plots(report: Report) -> str:
    figure = Figure((9, 3.7), layout="constrained")
    axes = figure.subplot_mosaic("sth;slm", width_ratios=(1.3, 1, 1))
    _stages(axes["s"], report.stages)
    samples = report.soak.samples
    minutes, readings = [s.at_s / 60 for s in samples], [s.reading for s in samples]
    heat = {"°C": [r.temperature_c for r in readings], "W": [r.power_w for r in readings]}
    load: Series = {
        "CPU": [r.cpu_percent for r in readings],
        "GPU": [r.gpu_percent for r in readings],
    }
    _lines(axes["t"], "A verification, ms", minutes, {"ms": [s.median_ms for s in samples]})
    _lines(axes["h"], "Temperature and power", minutes, heat)
    _lines(axes["l"], "Load, %", minutes, load)
    _lines(axes["m"], "Memory, MB", minutes, {"MB": [r.memory_mb for r in readings]})
    for each in axes.values():
        each.tick_params(labelsize=8)
        each.spines[["top", "right"]].set_visible(False)
    return svg_address(figure)


def page(report: Report) -> str:
    return rendered("acceptance.html", report=report, plots=_plots(report))
