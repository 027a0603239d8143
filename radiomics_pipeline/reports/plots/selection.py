"""From the features to the predictors."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from radiomics_pipeline.reports.plots.style import (
    FULL,
    HALF,
    INK,
    OUTCOMES,
    PALE,
    PALETTE,
    label,
    legend_below,
    name_rows,
    panels,
    single,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES

MOST_ROWS = 25
_MOST_NAMED, _MOST_DOTS = 7, 400
_DECISIONS = {"confirmed": "#009e73", "tentative": "#e69f00", "rejected": PALE, "shadow": LOWERS}


def funnel(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.2)
    ax.bar_label(ax.barh(range(len(table)), table["left"], 0.65, color=LOWERS), padding=3)
    name_rows(ax, [label(step, 16) for step in table["step"]])
    ax.set(xlabel="Features left", xlim=(0, 1.15 * table["left"].max()))
    return figure


def volcano(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.2)
    for name, rows, colour, size in (
        ("Dropped", ~table["passed"], PALE, 6),
        ("Passed", table["passed"] & ~table["in_score"], LOWERS, 6),
        ("In the score", table["in_score"], RAISES, 18),
    ):
        surprise = -np.log10(table["p"][rows].clip(1e-300))
        ax.scatter(table["difference"][rows], surprise, size, colour, lw=0, label=name)
    ax.set(xlabel="Event less no event (SD)", ylabel="\N{MINUS SIGN}log10 p")
    legend_below(figure, ax)
    return figure


def lasso_curve(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.2)
    across, reach = np.log(table["penalty"]), table["standard_error"]
    ax.vlines(across, table["deviance"] - reach, table["deviance"] + reach, color=PALE, lw=0.8)
    ax.plot(across, table["deviance"], "o", ms=2.5, color=RAISES)
    _mark_penalty(ax, table)
    ax.set(
        ylabel="Held-out deviance (± SE)",
        title=f"Chosen: {table['features'][table['chosen']].iloc[0]} features",
    )
    return figure


def lasso_path(table: pd.DataFrame) -> Figure:
    figure, ax = single(FULL, 3.0)
    weights, across = table.drop(columns=["penalty", "chosen"]), np.log(table["penalty"])
    chosen = weights[table["chosen"]].iloc[0].abs()
    named = chosen[chosen > 0].nlargest(_MOST_NAMED).index
    if others := [name for name in weights if name not in named]:
        ax.plot(across, weights[others], color=PALE, lw=0.6)
    for name, colour in zip(named, PALETTE, strict=False):
        ax.plot(across, weights[name], color=colour, lw=1.3, label=label(name, 36))
    _mark_penalty(ax, table)
    ax.set_ylabel("Weight of the z-score")
    if len(named):
        figure.legend(loc="outside right center")
    return figure


def score_distribution(table: pd.DataFrame) -> Figure:
    figure, axes = panels(HALF, 3.2, table["sample"].nunique(), sharey=True)
    random = np.random.default_rng(0)
    for ax, (name, rows) in zip(axes, table.groupby("sample", sort=False), strict=True):
        for outcome, scores in rows.groupby("outcome")["score"]:
            dots = random.permutation(scores.to_numpy())[:_MOST_DOTS]
            ax.scatter(
                outcome + random.uniform(-0.25, 0.25, len(dots)),
                dots,
                6,
                OUTCOMES[outcome][1],
                lw=0,
                alpha=0.6,
            )
            ax.boxplot(
                scores,
                positions=[outcome],
                widths=0.6,
                showfliers=False,
                medianprops={"color": INK},
            )
        ax.set_xticks([0, 1], [words for words, _ in OUTCOMES.values()])
        ax.set_title(name)
    axes[0].set_ylabel("Radiomics score")
    return figure


def selection_frequency(table: pd.DataFrame) -> Figure:
    table = table.head(MOST_ROWS)
    figure, ax = single(FULL, 0.9 + 0.17 * len(table))
    colours = np.where(table["in_final_score"], RAISES, PALE)
    ax.barh(range(len(table)), table["folds_kept"], 0.7, color=colours)
    name_rows(ax, [label(name, 70, 1) for name in table["feature"]])
    ax.set(xlabel="Folds whose score used it", xlim=(0, table["folds"].iloc[0]))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    keys = [Patch(color=RAISES, label="In the final score"), Patch(color=PALE, label="Not in it")]
    figure.legend(handles=keys, loc="outside lower right", ncols=2)
    return figure


def boruta(table: pd.DataFrame) -> Figure:
    medians = (
        table.groupby(["predictor", "decision"])["importance"].median().sort_values(ascending=False)
    )
    shown = [
        key for place, key in enumerate(medians.index) if place < MOST_ROWS or key[1] == "shadow"
    ]
    figure, ax = single(FULL, 0.9 + 0.22 * len(shown))
    quantiles = table.groupby(["predictor", "decision"])["importance"].describe().loc[shown]
    heights, colours = np.arange(len(shown)), [_DECISIONS[decision] for _, decision in shown]
    ax.hlines(heights, quantiles["min"], quantiles["max"], color=NEUTRAL, lw=0.8, zorder=0)
    ax.barh(heights, quantiles["75%"] - quantiles["25%"], 0.65, quantiles["25%"], color=colours)
    ax.vlines(quantiles["50%"], heights - 0.33, heights + 0.33, color=INK, lw=1)
    name_rows(ax, [label(name, 50, 1) for name, _ in shown])
    ax.use_sticky_edges = False
    ax.set_xlabel("Importance over the rounds (z): median, quartiles and range")
    keys = [Patch(color=colour, label=name) for name, colour in _DECISIONS.items()]
    figure.legend(handles=keys, loc="outside lower right", ncols=4)
    return figure


def fitness(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 2.8)
    ax.plot(table["generation"], table["best"], color=LOWERS, label="Best")
    ax.plot(table["generation"], table["mean"], color=NEUTRAL, ls="--", label="Population's mean")
    ax.set(xlabel="Generation", ylabel=f"Inner held-out {table['of'].iloc[0]}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower right")
    return figure


def _mark_penalty(ax: Axes, table: pd.DataFrame) -> None:
    ax.axvline(np.log(table["penalty"][table["chosen"]].iloc[0]), color=INK, lw=0.8, ls="--")
    ax.set_xlabel("log penalty")
