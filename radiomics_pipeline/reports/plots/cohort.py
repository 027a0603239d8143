"""Who was studied, and where they went."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from radiomics_pipeline.reports.plots.style import (
    FULL,
    HALF,
    INK,
    OUTCOMES,
    PALE,
    PALETTE,
    intervals,
    label,
    legend_below,
    name_rows,
    panels,
    single,
)
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL

_BOX = {"boxstyle": "round,pad=0.5", "fc": "#f4f6f8", "ec": NEUTRAL, "lw": 0.7}
_ARROW = {"arrowstyle": "-|>", "color": NEUTRAL, "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
_MOST_REASONS, _MOST_SHIFTS, _MOST_DOTS = 8, 30, 1500
_NODE_WIDTH, _NODE_GAP = 0.05, 0.05
_MARKERS = "os^DvP"


def flow(table: pd.DataFrame) -> Figure:
    cohorts = [rows for _, rows in table.groupby("cohort", sort=False)]
    reasons = [_reasons(rows[rows["kind"] == "lost"], 60 // len(cohorts) - 4) for rows in cohorts]
    height = 1.6 + 0.15 * max(text.count("\n") + 1 for text in reasons)
    figure, axes = panels(FULL, height, len(cohorts))
    for ax, rows, lost in zip(axes, cohorts, reasons, strict=True):
        ax.set(xlim=(0, 1), ylim=(0, height))
        ax.axis("off")
        stem, middle = 0.25 if len(cohorts) > 1 else 0.35, height / 2 + 0.2
        _box(ax, stem, height - 0.2, f"{rows['step'].iloc[0]}: {rows['rows'].iloc[0]:,} rows")
        ax.plot([stem, stem], [height - 0.2, 0.8], color=NEUTRAL, lw=0.8, zorder=0)
        ax.annotate("", (stem + 0.085, middle), (stem, middle), arrowprops=_ARROW)
        _box(ax, stem + 0.1, middle, lost, "left")
        ends = rows[rows["kind"] == "end"]
        for place, end in zip(
            stem + 0.36 * (np.arange(len(ends)) - (len(ends) - 1) / 2),
            ends.itertuples(),
            strict=True,
        ):
            ax.plot([stem, place], [0.8, 0.8], color=NEUTRAL, lw=0.8)
            ax.annotate("", (place, 0.6), (place, 0.8), arrowprops=_ARROW)
            counts = (
                f"{end.rows:,} rows of {end.patients:,.0f} patients\n{end.events:,.0f} with the "
                "event"
            )
            _box(ax, place, 0.3, f"{end.step}\n{counts}")
    return figure


def pipeline(table: pd.DataFrame) -> Figure:
    """The steps in a row. Those that learn are tinted."""
    figure, ax = single(FULL, 0.8)
    ax.set(xlim=(-0.5, len(table) - 0.5), ylim=(-1, 1))
    ax.axis("off")
    for place, step in enumerate(table.itertuples()):
        ax.barh(
            0,
            0.84,
            1.8,
            place - 0.42,
            color="#cfe4f2" if step.learns else "#f4f6f8",
            ec=NEUTRAL,
            lw=0.6,
        )
        ax.text(place, 0, label(step.step, 105 // len(table), 4), ha="center", va="center", size=7)
        if place:
            ax.annotate("", (place - 0.42, 0), (place - 0.58, 0), arrowprops=_ARROW)
    return figure


def correlation(table: pd.DataFrame) -> Figure:
    names, values = [label(it, 24, 1) for it in table.iloc[:, 0]], table.iloc[:, 1:].to_numpy(float)
    figure, ax = single(FULL, min(2.5 + 0.22 * len(names), 6.8))
    cells = ax.imshow(values, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
    size = min(8, 300 / len(names))
    ax.set_xticks(range(len(names)), names, rotation=90, size=size)
    ax.set_yticks(range(len(names)), names, size=size)
    ax.tick_params(length=0)
    ax.set_frame_on(False)
    figure.colorbar(cells, ax=ax, label="Pearson's r", shrink=0.6)
    return figure


def feature_agreement(table: pd.DataFrame) -> Figure:
    figure, ax = single(HALF, 3.2)
    table = table.dropna(subset="value").sort_values("value", ascending=False)
    ranks = np.arange(len(table)) + 1
    ax.fill_between(ranks, table["low"], table["high"], color=LOWERS, alpha=0.25, lw=0)
    ax.plot(ranks, table["value"], color=LOWERS)
    ax.hlines(table["threshold"].unique(), 0, len(table), color=INK, lw=0.8, ls="--")
    ax.set(
        xlabel="Features, from the most reproducible",
        ylabel="ICC(2,1)",
        ylim=(min(table["value"].min(), 0), 1.02),
    )
    return figure


def pca(table: pd.DataFrame) -> Figure:
    figure, axes = panels(FULL, 3.4, table["space"].nunique())
    for ax, (space, rows) in zip(axes, table.groupby("space", sort=False), strict=True):
        rows = rows.iloc[:: 1 + len(rows) // _MOST_DOTS]
        for (level, own), colour, marker in zip(
            rows.groupby("level"), PALETTE, _MARKERS + "X", strict=False
        ):
            name = f"{label(rows['by'].iloc[0], 20, 1)}: {label(level, 26, 1)}"
            ax.scatter(
                own["pc1"], own["pc2"], 11, colour, marker=marker, lw=0, alpha=0.7, label=name
            )
        across, up = (f"Component {it} ({rows[f'pc{it}_share'].iloc[0]:.0%})" for it in (1, 2))
        ax.set(title=space, xlabel=across, ylabel=up)
    legend_below(figure, axes[0])
    return figure


def shift(table: pd.DataFrame) -> Figure:
    table = table.sort_values("value", key=abs, ascending=False, kind="stable").head(_MOST_SHIFTS)
    figure, ax = single(FULL, 0.7 + 0.18 * len(table))
    ax.axvspan(-0.2, 0.2, color=PALE, alpha=0.4, lw=0)
    intervals(ax, range(len(table)), table, color=LOWERS)
    names = (
        f"{row.variable} = {row.level}" if row.level else row.variable for row in table.itertuples()
    )
    name_rows(ax, [label(name, 62, 1) for name in names])
    ax.set_xlabel("This cohort less the training one (SD)")
    return figure


def sankey(table: pd.DataFrame) -> Figure:
    figure, ax = single(FULL, 3.8)
    ax.axis("off")
    table = table.assign(share=table["rows"] / table["rows"][table["stage"] == 1].sum())
    across = np.linspace(0, 1, 25)
    bend = across**2 * (3 - 2 * across)
    for stage, links in table.groupby("stage"):
        # Ribbons are stacked by outcome first, so that each colour runs through a node unbroken.
        left, right = _stacked(links, "source", "target"), _stacked(links, "target", "source")
        for index, link in links.iterrows():
            top = left[index] + (right[index] - left[index]) * bend
            xs = stage - 1 + _NODE_WIDTH / 2 + across * (1 - _NODE_WIDTH)
            ax.fill_between(
                xs, top, top + link["share"], color=OUTCOMES[link["outcome"]][1], alpha=0.35, lw=0
            )
        _nodes(ax, stage - 1, links.assign(top=left), "source")
    _nodes(ax, stage, links.assign(top=right), "target")
    ax.set(xlim=(-0.5, stage + 0.4), ylim=(1.01 + 4 * _NODE_GAP, -0.12))
    return figure


def _stacked(links: pd.DataFrame, end: str, other: str) -> pd.Series:
    ordered = links.sort_values([f"{end}_place", "outcome", f"{other}_place"])
    node = pd.factorize(ordered[f"{end}_place"])[0]
    return ordered["share"].cumsum() - ordered["share"] + _NODE_GAP * node * 4 / max(node.max(), 1)


def _nodes(ax: Axes, place: int, links: pd.DataFrame, end: str) -> None:
    ax.text(
        place,
        -0.04,
        label(links[f"{end}_name"].iloc[0], 18),
        ha="center",
        va="bottom",
        weight="bold",
        size=8,
    )
    for level, own in links.groupby(end, observed=True):
        top, size = own["top"].min(), own["share"].sum()
        ax.bar(place, size, _NODE_WIDTH, top, color=INK)
        text = f"{label(level, 20, 3)} ({own['rows'].sum()})"
        ax.text(
            place,
            top + size / 2,
            text,
            ha="center",
            va="center",
            size=6.5,
            bbox={"fc": "white", "alpha": 0.9, "lw": 0, "pad": 1},
            in_layout=False,
        )


def _reasons(lost: pd.DataFrame, width: int) -> str:
    lost = lost.sort_values("rows", ascending=False, kind="stable")
    lines = [
        label(f"{row.rows:,} {row.step}", width, 3) for row in lost.head(_MOST_REASONS).itertuples()
    ]
    rest = lost["rows"].iloc[_MOST_REASONS:].sum()
    return "\n".join(lines + [f"{rest:,} for other reasons"] * bool(rest)) or "None left out"


def _box(ax: Axes, x: float, y: float, text: str, side: str = "center") -> None:
    ax.text(x, y, text, ha=side, va="center", bbox=_BOX, size=8, in_layout=False)
