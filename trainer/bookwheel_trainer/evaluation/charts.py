"""The report's plots, each an SVG image in a data address."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from bookwheel_trainer.evaluation.summaries import Histogram, Spread

_INK, _FILL, _GRAY = "#1f4e79", "#bcd4ea", "#595959"
_WIDTH = 4.6
_LABEL_GAP = 0.065
"""The height of a point's label, as a share of the plot."""


def histogram(data: Histogram) -> str:
    with _axes(2.6, left=0.17) as axes:
        edges = range(len(data.edges)) if data.logarithmic else data.edges
        axes.stairs(data.counts, edges, fill=True, facecolor=_FILL, edgecolor=_INK, linewidth=1)
        if data.logarithmic:
            step = len(data.edges) // 9 + 1
            axes.set_xticks(edges[::step], [f"{edge:,.0f}" for edge in data.edges[::step]])
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        across = data.title + (" (each step doubles)" if data.logarithmic else "")
        return _address(axes, across, data.counted)


def boxes(spreads: Mapping[str, Spread], label: str, *, percent: bool = False) -> str:
    statistics = [
        {"label": name, "whislo": s.p5, "q1": s.q1, "med": s.median, "q3": s.q3, "whishi": s.p95}
        for name, s in spreads.items()
    ]
    with _axes(2.6, left=0.21) as axes:
        axes.bxp(
            statistics,
            orientation="horizontal",
            widths=0.6,
            showfliers=False,
            patch_artist=True,
            boxprops={"facecolor": _FILL, "edgecolor": _INK},
            medianprops={"color": _INK, "linewidth": 2.5},
        )
        axes.invert_yaxis()
        axes.grid(axis="x", color="#e4e4e4")
        if percent:
            axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        return _address(axes, label, "")


def scatter(points: Mapping[str, tuple[float, float]], across: str, up: str) -> str:
    """Names stand in a column beside the plot, since points often lie too close for them."""
    with _axes(3.4, left=0.15, right=0.76) as axes:
        axes.plot(*zip(*points.values(), strict=True), "o", color=_INK)
        axes.margins(0.08)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        low, high = axes.get_ylim()
        names = sorted(points, key=lambda name: points[name][1])
        gap, height = min(_LABEL_GAP, 1 / len(names)), -1.0
        for above, name in zip(range(len(names), 0, -1), names, strict=True):
            own = (points[name][1] - low) / (high - low)
            height = min(max(own, height + gap), 1 - (above - 0.5) * gap)
            axes.text(1.06, height, name, transform=axes.transAxes, va="center")
            line = (
                (points[name][0], axes.get_xlim()[1]),
                (points[name][1], low + height * (high - low)),
            )
            axes.plot(*line, color="#b0b0b0", linewidth=0.6, scalex=False, scaley=False, zorder=1)
        return _address(axes, across, up)


@contextmanager
def _axes(height: float, left: float, right: float = 0.96) -> Iterator[Axes]:
    """Margins are fixed, because fitting them would take longer than the drawing."""
    with rc_context(
        {
            "svg.fonttype": "none",
            "svg.hashsalt": "bookwheel",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": _GRAY,
            "axes.axisbelow": True,
        }
    ):
        bottom = 0.55 / height
        yield Figure((_WIDTH, height)).add_axes((left, bottom, right - left, 0.96 - bottom))


def _address(axes: Axes, across: str, up: str) -> str:
    """The finished plot, with these labels on its axes."""
    image, figure = BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    axes.set(xlabel=across, ylabel=up)
    middle = axes.get_position().get_points().mean(axis=0)
    axes.xaxis.set_label_coords(middle[0], 0.07, figure.transFigure)
    axes.yaxis.set_label_coords(0.035, middle[1], figure.transFigure)
    figure.savefig(
        image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
    )
    return "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()
