"""The training report's figures. Each function draws numbers that were computed elsewhere."""

import io
import warnings
from collections.abc import Callable
from textwrap import shorten
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from models.risk_model import Explanation, RiskModel
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES
from radiomics_pipeline.reports.wording import predictor_name

MOST_PREDICTORS = 20
_MOST_DOTS = 600
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a column's name is text
    "svg.fonttype": "none",
    "svg.hashsalt": "radpipe",
}


def draw(plot: Callable[[Axes], None], size: tuple[float, float]) -> dict[str, bytes]:
    """Return the figure by file suffix."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG uses the reader's fonts
        figure = Figure(size, layout="constrained")
        plot(figure.subplots())
        vector, raster = io.BytesIO(), io.BytesIO()
        figure.savefig(vector, format="svg", metadata={"Date": None})
        figure.savefig(raster, format="png", dpi=300)
    return {"svg": vector.getvalue(), "png": raster.getvalue()}


def roc(curves: pd.DataFrame, ax: Axes) -> None:
    _unit_square(ax, "1 - specificity", "Sensitivity")
    for _, curve in curves.groupby("repeat"):
        ax.plot(1 - curve["specificity"], curve["sensitivity"], color=LOWERS, alpha=0.7, lw=1.5)


def calibration(bins: pd.DataFrame, ax: Axes) -> None:
    _unit_square(ax, "Predicted risk", "Observed share with the event")
    ax.vlines(bins["predicted"], bins["low"], bins["high"], color=LOWERS, alpha=0.5)
    ax.plot(bins["predicted"], bins["observed"], "o-", color=LOWERS, ms=4)


def shap_summary(model: RiskModel, found: Explanation, ax: Axes) -> None:
    """A dot for each row and predictor. Numbers are coloured by rank; categories have none."""
    order = np.argsort(np.abs(found.shap).mean(axis=0))[-MOST_PREDICTORS:]
    random = np.random.default_rng(0)
    rows = random.permutation(len(found.shap))[:_MOST_DOTS]
    colours = LinearSegmentedColormap.from_list("", [LOWERS, "#e8dcc8", RAISES])
    ax.axvline(0, color=NEUTRAL, lw=0.6)
    for height, column in enumerate(order):
        ranks = pd.Series(found.values[rows, column]).rank(pct=True)
        if model.predictors[column].levels is not None:
            ranks[:] = np.nan
        dots = ax.scatter(
            found.shap[rows, column],
            height + random.uniform(-0.28, 0.28, len(rows)),
            c=ranks,
            s=9,
            lw=0,
            cmap=colours.with_extremes(bad=NEUTRAL),
            vmin=0,
            vmax=1,
            plotnonfinite=True,
        )
    names = [predictor_name(model.predictors[column].name) for column in order]
    ax.set_yticks(range(len(order)), [shorten(name, 45, placeholder="…") for name in names])
    ax.set_xlabel("SHAP value (log-odds): to the right raises the risk")
    bar = ax.figure.colorbar(dots, ax=ax, ticks=[0, 1], aspect=30, pad=0.02)
    bar.set_ticklabels(["low value", "high value"])


def _unit_square(ax: Axes, across: str, up: str) -> None:
    ax.plot([0, 1], [0, 1], color=NEUTRAL, lw=0.8, ls="--")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up, aspect="equal")
