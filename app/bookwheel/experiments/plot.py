"""An experiment's plot. Matplotlib is slow to load, so it is imported when a plot is asked for."""

import warnings
from io import BytesIO
from textwrap import fill
from threading import Lock
from typing import TYPE_CHECKING

from bookwheel.experiments.results import METRICS, Metric, Results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FORMATS = ("svg", "png", "pdf")

_BETTER, _WORSE, _UNCLEAR = "#17695a", "#b0362b", "#5b6470"
_DRAWING = Lock()
"""Matplotlib's settings and fonts are shared by all threads."""


def draw(results: Results, file_format: str) -> bytes:
    """Each arm's difference from the control, with its interval."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    image = BytesIO()
    with _DRAWING, rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        # An SVG's text is drawn by the browser, which has fonts for every script.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(5, 1.3 + 1.1 * len(results.arms)), layout="constrained")
        for axes, metric in zip(
            figure.subplots(len(METRICS), gridspec_kw={"hspace": 0.1}), METRICS, strict=True
        ):
            _panel(axes, results, metric)
        figure.supxlabel(
            fill(f"Percentage points above or below “{results.arms[0].name}”", 50), fontsize=10
        )
        figure.savefig(image, format=file_format, dpi=200)
    return image.getvalue()


def _panel(axes: Axes, results: Results, metric: Metric) -> None:
    challengers, reach = results.arms[1:], 0.0
    for place, arm in enumerate(challengers):
        figures = getattr(arm, metric)
        difference = figures and figures.difference
        if not difference or difference.low is None:
            label = {"ha": "center", "va": "center", "color": _UNCLEAR, "backgroundcolor": "white"}
            axes.text(0, place, "too few patrons", label)
            continue
        color = _UNCLEAR if not difference.clear else _BETTER if difference.clear > 0 else _WORSE
        low, value, high = (100 * x for x in (difference.low, difference.value, difference.high))
        axes.plot([low, high], [place] * 2, color=color, lw=7, alpha=0.35, solid_capstyle="butt")
        axes.plot(value, place, "o", color=color, markersize=8)
        axes.annotate(
            f"{value:+.2f}".replace("-", "−"),
            (value, place),
            xytext=(0, 9),
            textcoords="offset points",
            ha="center",
            color=color,
            bbox={"color": "white", "pad": 1},
        )
        reach = max(reach, -low, high)
    reach = 1.1 * reach or 1
    axes.axvline(0, color=_UNCLEAR, linewidth=1, zorder=1)
    axes.set(xlim=(-reach, reach), ylim=(len(challengers) - 0.5, -0.7))
    axes.set_yticks(range(len(challengers)), [fill(arm.name, 20) for arm in challengers])
    axes.set_title(METRICS[metric], loc="left", fontsize=11, fontweight="bold")
    axes.tick_params(axis="y", length=0)
    axes.locator_params(axis="x", nbins=6)
    axes.spines[["top", "left", "right"]].set_visible(False)
