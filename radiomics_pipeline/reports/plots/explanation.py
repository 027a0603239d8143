"""SHAP plots of a cohort. Tables list the predictors from the most important."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from radiomics_pipeline.inputs.cells import EVIDENT_EVENTS
from radiomics_pipeline.reports import shap_layout
from radiomics_pipeline.reports.plots.style import (
    FULL,
    INK,
    LOW_TO_HIGH,
    OUTCOMES,
    label,
    name_rows,
    panels,
    single,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES
from radiomics_pipeline.reports.wording import percent, predictor_name

MOST_PREDICTORS = 20
_MOST_PANELS, _MOST_LEVELS, _MOST_LINES = 6, 6, 200
_YES_OR_NO = dict.fromkeys(EVIDENT_EVENTS, 1.0) | dict.fromkeys(EVIDENT_EVENTS.values(), 0.0)
_AXIS = "SHAP value (log-odds)"


def shap_bar(table: pd.DataFrame) -> Figure:
    table = table.head(MOST_PREDICTORS)
    figure, ax = single(FULL, _height(len(table), 0.24))
    ax.barh(range(len(table)), table["value"], 0.65, color=LOWERS)
    ax.hlines(range(len(table)), table["low"], table["high"], color=INK, lw=1)
    name_rows(ax, [label(name, 50, 1) for name in table["predictor"]])
    ax.set_xlabel(f"Mean absolute {_AXIS}")
    return figure


def shap_summary(table: pd.DataFrame) -> Figure:
    """A beeswarm. Numbers are coloured by rank, and yes/no findings as 1 and 0."""
    groups = list(table.groupby("predictor", sort=False))[:MOST_PREDICTORS]
    figure, ax = single(FULL, _height(len(groups), 0.34))
    ax.axvline(0, color=NEUTRAL, lw=0.6)
    step = max(np.ptp(table["shap"]), 1e-9) / 120
    for height, (_, rows) in enumerate(groups):
        turn = rows.groupby((rows["shap"] // step).to_numpy()).cumcount().to_numpy()
        spread = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
        heights = height + 0.4 * spread / max(np.abs(spread).max(), 6)
        answers = rows["level"].astype(str).str.casefold().map(_YES_OR_NO)
        ranks = rows["number"].rank(pct=True).fillna(answers)
        dots = ax.scatter(
            rows["shap"],
            heights,
            8,
            ranks,
            lw=0,
            cmap=LOW_TO_HIGH,
            vmin=0,
            vmax=1,
            plotnonfinite=True,
        )
    name_rows(ax, [label(name) for name, _ in groups])
    ax.set_xlabel(f"{_AXIS}: to the right raises the risk")
    figure.colorbar(
        dots, ax=ax, ticks=[0, 1], aspect=30, pad=0.02, label="grey: a category, or missing"
    ).set_ticklabels(["low value", "high value"])
    return figure


def shap_dependence(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby("predictor", sort=False))[:_MOST_PANELS]
    columns = min(len(groups), 2)
    lines = math.ceil(len(groups) / columns)
    figure, axes = panels(FULL, 2.3 * lines, columns, lines)
    random = np.random.default_rng(0)
    for ax, (name, rows) in zip(axes, groups, strict=False):
        colours = [OUTCOMES[outcome][1] for outcome in rows["outcome"]]
        if rows["level"].isna().all():
            ax.scatter(rows["number"], rows["shap"], 8, colours, lw=0, alpha=0.7)
            ax.axhline(0, color=NEUTRAL, lw=0.6)
            ax.set(xlabel="Value", ylabel=_AXIS)
        else:
            levels = rows["level"].fillna("missing")
            levels = levels.where(
                levels.isin(levels.value_counts().index[: _MOST_LEVELS - 1]), "all others"
            )
            order = (
                rows["shap"].groupby(levels.to_numpy()).mean().sort_values(ascending=False).index
            )
            heights = order.get_indexer(levels) + random.uniform(-0.25, 0.25, len(rows))
            ax.scatter(rows["shap"], heights, 8, colours, lw=0, alpha=0.7)
            ax.axvline(0, color=NEUTRAL, lw=0.6)
            name_rows(ax, [label(level, 30) for level in order])
            ax.tick_params(axis="y", labelsize=6.5)
            ax.set_xlabel(_AXIS)
        ax.set_title(label(name, 44, 1))
    for ax in axes[len(groups) :]:
        ax.remove()
    return figure


def shap_decision(table: pd.DataFrame) -> Figure:
    """Each line starts at the base value below, and gathers one case's contributions."""
    table = table[table["case"] <= _MOST_LINES]
    shap = table.pivot(index="case", columns="predictor", values="shap")[
        table["predictor"].unique()
    ]
    names = [label(name) for name in shap.columns[:MOST_PREDICTORS]]
    cases = table.drop_duplicates("case").set_index("case").loc[shap.index]
    remaining = np.column_stack(
        [shap.iloc[:, ::-1].cumsum(axis=1).iloc[:, ::-1], np.zeros(len(shap))]
    )
    paths = cases[["base"]].to_numpy() + remaining[:, : len(names) + 1]
    figure, ax = single(FULL, _height(len(names), 0.3))
    lines = np.dstack(np.broadcast_arrays(paths, np.arange(paths.shape[1]) - 0.5))
    colours = [OUTCOMES[outcome][1] for outcome in cases["outcome"]]
    ax.add_collection(LineCollection(list(lines), colors=colours, lw=0.5, alpha=0.5))
    ax.axvline(cases["base"].iloc[0], color=INK, lw=0.7, ls=":")
    axis = shap_layout.Axis.covering(paths)
    ticks = axis.ticks()
    ax.set_xticks(
        [axis.low + place / 100 * (axis.high - axis.low) for place, _ in ticks],
        [text for _, text in ticks],
    )
    name_rows(ax, names)
    ax.set(xlim=(axis.low, axis.high), xlabel="Risk, on the log-odds scale")
    return figure


def shap_force(table: pd.DataFrame) -> Figure:
    figure, axes = panels(FULL, 3.2, 1, 2)
    for ax, (_, rows) in zip(axes, table.groupby("case"), strict=True):
        effects = [
            shap_layout.Effect(
                f"{predictor_name(row.predictor)} = {_value(row.number, row.level)}", row.shap
            )
            for row in rows.itertuples()
        ]
        plot = shap_layout.force(rows["base"].iloc[0], shap_layout.largest_first(effects))
        for bar in plot.bars:
            ax.barh(
                0,
                bar.width,
                1,
                bar.left,
                color=RAISES if bar.raises else LOWERS,
                ec="white",
                lw=0.8,
            )
        captions = shap_layout.captions(plot.bars)
        for caption in captions:
            colour, depth = RAISES if caption.raises else LOWERS, -1.2 - 0.85 * caption.lane
            ax.vlines(caption.anchor, depth - 0.3, -0.5, color=colour, lw=0.5, zorder=1)
            side: dict[str, Any] = {
                "ha": "right" if caption.raises else "left",
                "va": "center",
                "in_layout": False,
            }
            ax.text(
                caption.edge + (-0.4 if caption.raises else 0.4),
                depth,
                caption.text,
                size=7,
                color=colour,
                bbox={"fc": "white", "lw": 0, "pad": 0.5},
                **side,
            )
        ax.vlines([plot.end, plot.base], -0.5, 1, color=INK, lw=[1.5, 0.7], ls=["-", ":"])
        ax.set_xticks(*zip(*plot.ticks, strict=True))
        ax.xaxis.tick_top()
        ax.spines[:].set_visible(False)
        outcome = OUTCOMES[rows["outcome"].iloc[0]][0]
        lanes = max((caption.lane for caption in captions), default=0)
        ax.set(xlim=(0, 100), ylim=(-1.8 - 0.85 * max(lanes, 2), 1), yticks=[])
        ax.set_title(
            f"{outcome}: risk {percent(rows['risk'].iloc[0])}", loc="left", pad=18, weight="bold"
        )
    return figure


def _value(number: float, level: object) -> str:
    return (
        level if isinstance(level, str) else "not recorded" if np.isnan(number) else f"{number:.3g}"
    )


def _height(rows: int, each: float) -> float:
    return 0.9 + each * rows
