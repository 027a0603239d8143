"""The model beside other models, a reader, and itself in subgroups and leaky orders."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from models.statistics.comparison import CELLS
from radiomics_pipeline.reports.plots.performance import confusion_matrix, samples, unit_square
from radiomics_pipeline.reports.plots.style import (
    FULL,
    INK,
    PALETTE,
    intervals,
    label,
    legend_below,
    name_rows,
    panels,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES

_FURTHER_COLOURS = ("#8c510a", "#5e3c99", "#b8b800", "#e7298a", "#66c2a5", "#fb8072")
_SIMPLE = "only|alone"


def comparison(table: pd.DataFrame) -> Figure:
    names = table["model"].unique().tolist()
    figure, (areas, gains) = panels(FULL, 0.9 + 0.25 * len(names), 2, sharey=True)
    for rows, style, heights in _staggered(table, table["model"]):
        intervals(areas, heights, rows, "auc", **style)
        intervals(gains, heights, rows, "gain", **style)
    areas.axvline(0.5, color=NEUTRAL, lw=0.7, ls=":")
    gains.axvline(0, color=INK, lw=0.7)
    name_rows(areas, names)
    gains.tick_params(axis="y", length=0)
    areas.set_xlabel("AUC")
    gains.set_xlabel("This model's AUC less theirs (paired)")
    legend_below(figure, areas)
    return figure


def comparison_roc(table: pd.DataFrame) -> Figure:
    table = table[table["sample"] == table["sample"].iloc[0]]
    is_ours, is_simple = (
        table["model"] == table["model"].iloc[0],
        table["model"].str.contains(_SIMPLE),
    )
    sides = {"Fewer predictors": is_simple, "Other learners": ~is_simple & ~is_ours}
    sides = {title: rows for title, rows in sides.items() if rows.any()}
    figure, axes = panels(FULL, 3.5, len(sides))
    for ax, (title, rows) in zip(axes, sides.items(), strict=True):
        curves = table[rows | is_ours].groupby("model", sort=False)
        for colour, (name, curve) in zip(
            (INK, *(it for it in PALETTE if it != INK), *_FURTHER_COLOURS), curves, strict=False
        ):
            width = 1.8 if name == table["model"].iloc[0] else 1
            ax.plot(
                [0, *(1 - curve["specificity"])],
                [0, *curve["value"]],
                color=colour,
                lw=width,
                label=name,
            )
        ax.plot([0, 1], [0, 1], color=NEUTRAL, lw=0.7, ls=":")
        ax.set(
            title=title, xlabel="1 \N{MINUS SIGN} specificity", ylabel="Sensitivity", aspect="equal"
        )
        beside: dict[str, Any] = (
            {"loc": "upper left", "bbox_to_anchor": (1, 1)}
            if len(sides) == 1
            else {"loc": "lower right"}
        )
        ax.legend(fontsize=7.5, frameon=True, edgecolor="none", **beside)
    return figure


def comparison_roc_log(table: pd.DataFrame) -> Figure:
    """On a log axis, which spreads out the few false alarms that a clinic could bear."""
    figure = comparison_roc(table)
    for ax in figure.axes:
        ax.set(xscale="log", xlim=(0.005, 1), aspect="auto", box_aspect=1)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.lines[-1].set_data(*[np.geomspace(0.005, 1)] * 2)
        ax.legend(
            loc="upper left", bbox_to_anchor=(1, 1) if len(figure.axes) == 1 else None, fontsize=7.5
        )
    return figure


def comparison_confusion(table: pd.DataFrame) -> Figure:
    """Of the test set, if there is one."""
    rows = table[table["sample"] == table["sample"].iloc[-1]]
    lines = math.ceil(len(rows) / 3)
    figure, axes = panels(FULL, 1.9 * lines, 3, lines)
    for ax, cells, name in zip(axes, rows[list(CELLS)].to_numpy(), rows["model"], strict=False):
        confusion_matrix(ax, cells, name, called="")
    for ax in axes[len(rows) :]:
        ax.remove()
    return figure


def reader(table: pd.DataFrame) -> Figure:
    """At the reader's specificity for each level, their sensitivity and the model's."""
    figure, ax = unit_square("1 \N{MINUS SIGN} the reader's specificity", "Sensitivity")
    rows = table[table["sample"] == table["sample"].iloc[0]]
    across = 1 - rows["reader_specificity"]
    for name, colour, marker, nudge in (
        ("reader", RAISES, "s", -0.004),
        ("model", LOWERS, "o", 0.004),
    ):
        limits = (rows[f"{name}_sensitivity_{end}"] for end in ("low", "high"))
        ax.vlines(across + nudge, *limits, color=colour, alpha=0.6)
        ax.plot(
            across,
            rows[f"{name}_sensitivity"],
            marker=marker,
            ms=4,
            lw=0.8,
            color=colour,
            label=name.capitalize(),
        )
    lowest = rows[["reader_sensitivity_low", "model_sensitivity_low"]].min(axis=1)
    for level, x, y in list(zip(rows["positive_from"], across, lowest, strict=True))[
        :: 1 + len(rows) // 12
    ]:
        ax.annotate(
            f"≥ {label(level, 14, 1)}",
            (x, y),
            (3, -9),
            textcoords="offset points",
            size=7.5,
            in_layout=False,
        )
    ax.legend(loc="lower right")
    return figure


def subgroups(table: pd.DataFrame) -> Figure:
    names = (
        table["column"].map(lambda it: label(it, 24, 1))
        + ": "
        + table["level"].map(lambda it: label(it, 30, 1))
    )
    figure, (areas, ratios) = panels(FULL, 0.9 + 0.25 * names.nunique(), 2, sharey=True)
    for rows, style, heights in _staggered(table, names):
        intervals(areas, heights, rows, "auc", **style)
        intervals(ratios, heights, rows, "observed_to_expected", **style)
    areas.axvline(0.5, color=NEUTRAL, lw=0.7, ls=":")
    ratios.axvline(1, color=INK, lw=0.7)
    name_rows(areas, names.unique().tolist())
    ratios.tick_params(axis="y", length=0)
    areas.set_xlabel("AUC")
    ratios.set_xlabel("Observed events over expected")
    legend_below(figure, areas)
    return figure


def audit(table: pd.DataFrame) -> Figure:
    names = table["method"] + ":\n" + table["order"]
    figure, (real, shuffled) = panels(
        FULL, 0.7 + 0.4 * names.nunique(), 2, sharex=True, sharey=True
    )
    for height, (_, rows) in enumerate(table.groupby(names, sort=False)):
        colour = RAISES if rows["inflation"].any() else LOWERS
        own, others = rows.iloc[:1], rows.iloc[1:]
        intervals(real, [height], own, color=colour)
        shuffled.plot(
            others["value"], np.full(len(others), height), "o", ms=3, alpha=0.45, color=colour
        )
        shuffled.plot(others["value"].mean(), height, "|", ms=13, mew=2, color=colour)
        for ax, part in ((real, own), (shuffled, others)):
            if colour == RAISES:
                ax.plot(
                    part["value"].mean() - [part["inflation"].mean(), 0],
                    [height + 0.25] * 2,
                    color=NEUTRAL,
                    lw=0.6,
                )
                ax.text(1.03, height, f"{part['inflation'].mean():+.2f}", va="center", color=colour)
    name_rows(real, names.unique().tolist())
    for ax, title in (
        (real, "The real outcome"),
        (shuffled, "Shuffled outcomes, where the truth is 0.5"),
    ):
        ax.axvline(0.5, color=NEUTRAL, lw=0.7, ls=":")
        ax.set(title=title, xlabel="Cross-validated AUC", xlim=(min(table["low"].min(), 0.4), 1.14))
        ax.set_xticks([0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
        ax.tick_params(axis="y", length=0)
    return figure


def _staggered(
    table: pd.DataFrame, names: pd.Series
) -> Iterator[tuple[pd.DataFrame, dict[str, Any], np.ndarray]]:
    """Each sample's rows, at their names' heights but a little apart."""
    heights, count = pd.Series(pd.factorize(names)[0], table.index), table["sample"].nunique()
    for index, (rows, style) in enumerate(samples(table)):
        yield rows, style, heights[rows.index].to_numpy() + 0.3 * (index - (count - 1) / 2)
