"""Discrimination, calibration and clinical use."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtri

from radiomics_pipeline.reports.plots.style import (
    FULL,
    HALF,
    INK,
    PALETTE,
    legend_below,
    panels,
    single,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL

_DET_TICKS = np.array([0.01, 0.05, 0.2, 0.5, 0.8])


def samples(table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, dict[str, Any]]]:
    """Each sample's rows, with its colour and label. Apparent figures are grey."""
    for index, (name, rows) in enumerate(table.groupby("sample", sort=False)):
        yield rows, {"label": name, "color": NEUTRAL if "apparent" in name else PALETTE[index]}


def unit_square(across: str, up: str, *, diagonal: bool = True) -> tuple[Figure, Axes]:
    figure, ax = single(HALF, 3.5)
    if diagonal:
        ax.plot([0, 1], [0, 1], color=NEUTRAL, lw=0.7, ls=":")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    return figure, ax


def roc(table: pd.DataFrame) -> Figure:
    figure, ax = unit_square("1 \N{MINUS SIGN} specificity", "Sensitivity")
    for rows, style in samples(table):
        style["label"] += f", AUC {rows['auc'].iloc[0]:.2f}"
        _banded(ax, 1 - rows["specificity"], rows, style)
        ax.plot([0, 0], [0, rows["value"].iloc[0]], color=style["color"], lw=1)
    ax.legend(loc="lower right")
    return figure


def precision_recall(table: pd.DataFrame) -> Figure:
    figure, ax = unit_square("Recall (sensitivity)", "Precision (PPV)", diagonal=False)
    for rows, style in samples(table):
        _banded(ax, rows["recall"], rows, style)
    ax.set_ylim(0, min(1.02, 1.1 * table["high"].max()))
    legend_below(figure, ax)
    return figure


def det(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.5)
    rates = table.set_index("sample").clip(0.001, 0.999).apply(ndtri).reset_index()
    for rows, style in samples(rates):
        _banded(ax, rows["false_positive_rate"], rows, style)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ndtri(_DET_TICKS), [f"{rate:.0%}" for rate in _DET_TICKS])
    limits = ndtri([0.005, 0.9])
    ax.set(xlim=limits, ylim=limits, xlabel="False positive rate", ylabel="False negative rate")
    ax.legend(loc="upper right")
    return figure


def calibration(table: pd.DataFrame) -> Figure:
    figure, ax = unit_square("Predicted risk", "Observed share with the event")
    for rows, style in samples(table):
        ax.vlines(rows["predicted"], rows["low"], rows["high"], color=style["color"], alpha=0.5)
        ax.plot(rows["predicted"], rows["value"], "o-", ms=4, **style)
    top = min(1.25 * table[["predicted", "high"]].max(axis=None), 1)
    ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))
    ax.legend(loc="upper left")
    return figure


def decision_curve(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.5)
    for rows, style in samples(table):
        _banded(ax, rows["threshold"], rows, style)
    first = table[table["sample"] == table["sample"].iloc[0]]
    ax.plot(
        first["threshold"], first["act_on_all"], color=NEUTRAL, lw=1, ls="--", label="Act on all"
    )
    ax.axhline(0, color=INK, lw=0.8, label="Act on none")
    top = 1.1 * max(table["high"].max(), table["act_on_all"].max(), 1e-3)
    ax.set(ylim=(-0.2 * top, top), xlabel="Risk threshold for acting", ylabel="Net benefit")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure, ax, 2)
    return figure


def learning_curve(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.5)
    _banded(
        ax, table["patients"], table, {"color": LOWERS, "label": "Held out", "marker": "o", "ms": 4}
    )
    ax.plot(
        table["patients"],
        table["apparent"],
        "s--",
        color=NEUTRAL,
        ms=3,
        lw=1,
        label="Training (apparent)",
    )
    ax.set(xlabel="Training patients", ylabel="AUC", ylim=(min(table["low"].min(), 0.5), 1.01))
    legend_below(figure, ax)
    return figure


def confusion(table: pd.DataFrame) -> Figure:
    figure, axes = panels(FULL, 2.2, table["sample"].nunique())
    for ax, (rows, style) in zip(axes, samples(table), strict=True):
        confusion_matrix(ax, rows["rows"].to_numpy(), style["label"])
    return figure


def confusion_matrix(ax: Axes, cells: np.ndarray, title: str, called: str = "Called ") -> None:
    counts = cells.reshape(2, 2)
    shares = counts / counts.sum(axis=1, keepdims=True)
    ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1.2, edgecolors="white")
    for (row, column), share in np.ndenumerate(shares):
        text, colour = (
            f"{counts[row, column].round(1):g}\n{share:.0%}",
            "white" if share > 0.65 else INK,
        )
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour)
    ax.set_xticks([0.5, 1.5], [f"{called}positive", f"{called}negative"])
    ax.set_yticks([0.5, 1.5], ["Event", "No event"], rotation=90, va="center")
    ax.set(title=title, ylim=(2, 0), aspect=0.8, frame_on=False)
    ax.tick_params(length=0)


def risk_groups(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.5)
    count = table["sample"].nunique()
    for index, (rows, style) in enumerate(samples(table)):
        places = np.arange(len(rows)) + 0.7 * ((index + 0.5) / count - 0.5)
        ax.bar(places, rows["value"], 0.65 / count, **style)
        ax.vlines(places, rows["low"], rows["high"], color=INK, lw=1)
    groups = table.drop_duplicates("group").itertuples()
    ax.set_xticks(
        range(3),
        [
            f"{it.group}\n{it.risk_from:.1%} to {it.risk_to:.1%}".replace(".0%", "%")
            for it in groups
        ],
        size=7.5,
    )
    ax.set(ylabel="Share with the event", xlim=(-0.5, 2.5))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left")
    return figure


def _banded(ax: Axes, across: pd.Series, rows: pd.DataFrame, style: dict[str, Any]) -> None:
    if style["color"] == NEUTRAL:
        ax.plot(across, rows["value"], lw=1, ls="--", **style)
        return
    ax.fill_between(across, rows["low"], rows["high"], color=style["color"], alpha=0.14, lw=0)
    ax.plot(across, rows["value"], lw=1.5, **style)
