"""One look for every figure, and saving it."""

import io
import warnings
from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES
from radiomics_pipeline.reports.wording import predictor_name

HALF, FULL = 3.7, 7.5  # inches
INK, PALE = "#1f2933", "#c3cbd3"
PALETTE = (LOWERS, RAISES, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK, NEUTRAL)
LOW_TO_HIGH = LinearSegmentedColormap.from_list("", [LOWERS, "#d9cfbf", RAISES]).with_extremes(
    bad=NEUTRAL
)
OUTCOMES = {0: ("No event", LOWERS), 1: ("Event", RAISES)}

_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # placing it automatically measures every tick again
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # a $ in a column's name is text
    "svg.fonttype": "none",
    "svg.hashsalt": "radpipe",
}


def save(
    plot: Callable[[pd.DataFrame], Figure], table: pd.DataFrame, *, simulated: bool
) -> dict[str, bytes]:
    """Return the figure by file suffix."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG uses the reader's fonts
        figure = plot(table)
        if simulated:
            figure.text(0.003, 0.003, "Simulated data", size=6, color=NEUTRAL, va="bottom")
        # Laid out once, rather than again for each file.
        if layout := figure.get_layout_engine():
            if simulated:  # room for that label
                layout.set(rect=(0, (room := 0.08 / figure.get_figheight()), 1, 1 - room))  # type: ignore[call-arg]
            layout.execute(figure)
        figure.set_layout_engine(None)
        vector, raster = io.BytesIO(), io.BytesIO()
        figure.savefig(vector, format="svg", metadata={"Date": None})
        figure.savefig(raster, format="png", dpi=300, pil_kwargs={"compress_level": 2})
    return {"svg": vector.getvalue(), "png": raster.getvalue()}


def panels(
    width: float, height: float, columns: int = 1, rows: int = 1, **options: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel().tolist()


def single(width: float = HALF, height: float = 3.3) -> tuple[Figure, Axes]:
    figure, (ax,) = panels(width, height)
    return figure, ax


def label(name: str, width: int = 34, lines: int = 2) -> str:
    """Wrapped, so that a long name stays readable."""
    wrapped = wrap(predictor_name(str(name)), width)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [" ".join(wrapped[lines - 1 :])[: width - 1] + "…"]
    return "\n".join(wrapped)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Label one row for each name, from the top."""
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def intervals(ax: Axes, heights: Any, table: pd.DataFrame, name: str = "", **style: Any) -> None:
    """A dot and a horizontal line for each row of `value, low, high`, or `name, name_low, ...`."""
    value, low, high = (name, f"{name}_low", f"{name}_high") if name else ("value", "low", "high")
    ax.hlines(heights, table[low], table[high], color=style["color"], lw=1.2)
    ax.plot(table[value], np.asarray(heights), "o", ms=4, **style)


def legend_below(figure: Figure, ax: Axes, columns: int = 3) -> None:
    figure.legend(
        *ax.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=columns,
        columnspacing=1.2,
        handlelength=1.6,
    )
