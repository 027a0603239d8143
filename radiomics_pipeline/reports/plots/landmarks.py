"""Six models' performance over landmarks, years and wards, and what drifted."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from models.landmarks.superlearner import MEMBERS, SUPERLEARNER
from radiomics_pipeline.reports.plots.style import (
    FULL,
    INK,
    LOW_TO_HIGH,
    PALE,
    PALETTE,
    intervals,
    label,
    legend_below,
    name_rows,
    panels,
    single,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES

_STYLES: dict[str, dict[str, Any]] = {
    name: {"color": it, "lw": 0.9} for name, it in zip(MEMBERS, PALETTE, strict=False)
}
_STYLES |= {SUPERLEARNER: {"color": INK, "lw": 1.7}}
_MOST_TERMS, _MOST_WARDS, _MOST_DRIFTS = 20, 30, 15
_RATIO_TICKS = (  # by how many times the axis' end is its start
    (1.3, (0.85, 0.9, 0.95, 1, 1.05, 1.1, 1.2)),
    (2.5, (0.5, 0.6, 0.8, 1, 1.2, 1.5, 2)),
    (12, (0.1, 0.25, 0.5, 1, 2, 4, 10)),
    (200, (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)),
)
_RATIO = "expected_over_observed"


def _last_sample(table: pd.DataFrame) -> pd.DataFrame:
    """The test set, if there is one."""
    return table[table["sample"] == table["sample"].iloc[-1]]


def _curves(ax: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    for model, own in table.groupby("model", sort=False):
        style = _STYLES.get(model, {"color": NEUTRAL, "ls": "--", "lw": 0.9})
        ax.plot(own[x], own[y], label=model, **style)


def _log_axis(ax: Axes, side: str) -> None:
    ax.set(**{f"{side}scale": "log"})
    axis, (low, high) = getattr(ax, f"{side}axis"), getattr(ax, f"get_{side}lim")()
    steps = next((it for widest, it in _RATIO_TICKS if high / low < widest), ())
    if steps:
        axis.set_ticks([it for it in steps if low <= it <= high])
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def by_landmark(table: pd.DataFrame) -> Figure:
    samples = list(table.groupby("sample", sort=False))
    figure, axes = panels(
        FULL, 0.6 + 2.3 * len(samples), 2, len(samples), sharex=True, sharey="col"
    )
    for (sample, own), *pair in zip(samples, axes[::2], axes[1::2], strict=True):
        ours = own[own["model"] == SUPERLEARNER]
        for ax, name, ideal in zip(pair, ("auc", _RATIO), (0.5, 1), strict=True):
            ax.fill_between(
                ours["level"],
                ours[f"{name}_low"],
                ours[f"{name}_high"],
                color=PALE,
                alpha=0.5,
                lw=0,
            )
            ax.axhline(ideal, color=NEUTRAL, lw=0.6, ls=":")
            _curves(ax, own, "level", name)
            ax.set(title=sample, ylabel="AUC" if name == "auc" else "Expected over observed")
            ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    _log_axis(axes[1], "y")
    for ax in axes[-2:]:
        ax.set_xlabel("Landmark, in days")
    legend_below(figure, axes[0], 6)
    return figure


def calibration_curves(table: pd.DataFrame) -> Figure:
    figure, ax = single(height=3.9)
    table = _last_sample(table)
    top = min(1.05 * table[["predicted", "observed"]].max(axis=None), 1)
    ax.plot([0, top], [0, top], color=NEUTRAL, lw=0.6, ls=":")
    _curves(ax, table, "predicted", "observed")
    ax.set(
        xlabel="Predicted risk",
        ylabel="Observed risk",
        title=table["sample"].iloc[0],
        xlim=(0, top),
        ylim=(0, top),
    )
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure, ax, 2)
    return figure


def net_benefit(table: pd.DataFrame) -> Figure:
    figure, ax = single(height=3.9)
    table = _last_sample(table).assign(value=lambda it: 100 * it["value"])
    ax.axhline(0, color=NEUTRAL, lw=0.6)
    _curves(ax, table, "threshold", "value")
    top = 1.1 * max(table["value"].max(), 0.01)
    ax.set(
        xlabel="Threshold for an alert",
        ylabel="Net true alerts in 100 landmarks",
        ylim=(-top / 4, top),
        title=table["sample"].iloc[0],
    )
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend_below(figure, ax, 2)
    return figure


def _by_level(table: pd.DataFrame) -> Figure:
    """The superlearner's figures, with the other models' as small marks."""
    ours = table[table["model"] == SUPERLEARNER].head(_MOST_WARDS)
    figure, axes = panels(FULL, 1.1 + 0.24 * len(ours), 3, sharey=True)
    places = {
        key: place for place, key in enumerate(zip(ours["sample"], ours["level"], strict=True))
    }
    heights = np.array(
        [places.get(key, np.nan) for key in zip(table["sample"], table["level"], strict=True)]
    )
    for ax, name in zip(axes, ("observed", "auc", _RATIO), strict=True):
        for model in MEMBERS if name != "observed" else ():
            own = (table["model"] == model).to_numpy()
            ax.plot(table[name][own], heights[own], "|", color=_STYLES[model]["color"], label=model)
        intervals(ax, range(len(ours)), ours, name, color=INK, label=SUPERLEARNER)
    axes[2].axvline(1, color=NEUTRAL, lw=0.6, ls=":")
    _log_axis(axes[2], "x")
    axes[0].xaxis.set_major_formatter(PercentFormatter(1))
    for ax, words in zip(
        axes, ("Landmarks with the event", "AUC", "Expected over observed"), strict=True
    ):
        ax.set_xlabel(words)
    several = table["sample"].nunique() > 1
    name_rows(
        axes[0],
        [label(it.level, 30, 1) + f" ({it.sample.lower()})" * several for it in ours.itertuples()],
    )
    legend_below(figure, axes[1], 6)
    return figure


def by_year(table: pd.DataFrame) -> Figure:
    return _by_level(table)


def by_ward(table: pd.DataFrame) -> Figure:
    return _by_level(_last_sample(table))


def drift(table: pd.DataFrame) -> Figure:
    """The variables that moved most, in their values and in their gaps."""
    table = table.assign(period=table["year"] + np.where(table["sample"] == "Test", "\ntest", ""))
    periods = table["period"].unique()
    figure, axes = panels(FULL, 1.2 + 0.2 * min(table["variable"].nunique(), _MOST_DRIFTS), 2)
    kinds = {"values": ("Mean, in training SDs", 1.0), "missing": ("Share that is missing", 0.3)}
    for ax, (what, (words, reach)) in zip(axes, kinds.items(), strict=True):
        own = table[table["what"] == what].assign(size=lambda it: it["difference"].abs())
        ax.set_visible(len(own) > 0)
        if own.empty:
            continue
        names = own.sort_values(["drifted", "size"], ascending=False)["variable"].unique()[
            :_MOST_DRIFTS
        ]
        changes, marks = (
            own.pivot(index="variable", columns="period", values=it)
            .reindex(names, columns=periods)
            .astype(float)
            for it in ("difference", "drifted")
        )
        image = ax.imshow(
            changes,
            cmap=LOW_TO_HIGH.with_extremes(bad="white"),
            vmin=-reach,
            vmax=reach,
            aspect="auto",
        )
        ax.plot(*np.nonzero(marks.to_numpy() == 1)[::-1], "*", color=INK, ms=5)
        name_rows(ax, [label(it, 22, 1) for it in names])
        ax.set_xticks(range(len(periods)), periods, size=6.5, rotation=90 * (len(periods) > 8))
        figure.colorbar(
            image, ax=ax, location="bottom", label=f"{words}, less training's", aspect=30
        )
    return figure


def hazard_ratios(table: pd.DataFrame) -> Figure:
    """The terms that are surest for the first cause."""
    causes = list(table.groupby("cause", sort=False))
    terms = _surest(causes[0][1], _MOST_TERMS)
    figure, axes = panels(FULL, 0.8 + 0.2 * len(terms), len(causes), sharey=True)
    for ax, (cause, own) in zip(axes, causes, strict=True):
        ax.axvline(1, color=NEUTRAL, lw=0.6)
        intervals(ax, range(len(terms)), own.set_index("term").reindex(terms), color=LOWERS)
        ax.set(title=label(cause), xlabel="Hazard ratio for one SD")
        _log_axis(ax, "x")
    name_rows(axes[0], [label(it, 36, 1) for it in terms])
    return figure


def yearly_ratios(table: pd.DataFrame) -> Figure:
    terms = _surest(table[~table["term"].str.contains("landmark")], 6)
    figure, axes = panels(FULL, 3.6, 3, 2, sharex=True)
    for ax in axes[len(terms) :]:
        ax.set_visible(False)
    for ax, term in zip(axes, terms, strict=False):
        ax.axhline(1, color=NEUTRAL, lw=0.6)
        for sample, own in table[table["term"] == term].groupby("sample"):
            colour, shift = (RAISES, 0.1) if sample == "Test" else (LOWERS, -0.1)
            years = own["year"].astype(int) + shift
            ax.vlines(years, own["low"], own["high"], color=colour, lw=1.2)
            ax.plot(
                years,
                own["value"],
                "o",
                ms=3.5,
                color=colour,
                label=sample.replace("Cross-validation", "Training"),
            )
        ax.set_title(label(term, 34, 1))
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        _log_axis(ax, "y")
    figure.supylabel("Hazard ratio for one SD", size=8.5)
    legend_below(figure, axes[0], 2)
    return figure


def _surest(table: pd.DataFrame, count: int) -> list[str]:
    sizes = np.log(table["value"]).abs() / np.log(table["high"] / table["low"])
    return sizes.groupby(table["term"]).mean().nlargest(count).index.tolist()
