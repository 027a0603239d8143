"""What changed copies of the images do to the features, and to the model."""

import pandas as pd
from matplotlib.figure import Figure

from radiomics_pipeline.reports.plots.style import FULL, INK, PALE, intervals, name_rows, panels
from radiomics_pipeline.reports.render import LOWERS, NEUTRAL, RAISES


def stability(table: pd.DataFrame) -> Figure:
    figure, (by_change, by_class) = panels(FULL, 2.9, 2)
    concordances = table.drop(columns=["feature", "kept", "threshold"])
    failed = concordances.le(table["threshold"], axis=0).sum()
    by_change.bar_label(by_change.barh(range(len(failed)), failed, 0.65, color=RAISES), padding=3)
    name_rows(by_change, failed.index.tolist())
    by_change.set(xlabel="Features that it moved too far", xlim=(0, len(table)))

    counts = table.groupby(table["feature"].str.split("_").str[1])["kept"].agg(["sum", "size"])
    bars = by_class.barh(range(len(counts)), counts["size"], 0.65, color=PALE)
    by_class.barh(range(len(counts)), counts["sum"], 0.65, color=LOWERS)
    by_class.bar_label(bars, [f"{kept} of {size}" for kept, size in counts.to_numpy()], padding=3)
    name_rows(by_class, counts.index.tolist())
    by_class.set(xlabel="Features that were kept", xlim=(0, 1.35 * counts["size"].max()))
    return figure


def robustness(table: pd.DataFrame) -> Figure:
    figure, axes = panels(FULL, 0.7 + 0.22 * len(table), 3, sharey=True)
    for ax, name, words, ideal in zip(
        axes,
        ("auc_change", "calibration_slope", "calibration_intercept"),
        ("Change in AUC (paired)", "Calibration slope", "Calibration intercept"),
        (0, 1, 0),
        strict=True,
    ):
        ax.axvline(ideal, color=INK, lw=0.7)
        intervals(ax, [0], table[:1], name, color=NEUTRAL)
        intervals(ax, range(1, len(table)), table[1:], name, color=LOWERS)
        ax.set_xlabel(words)
        ax.locator_params(axis="x", nbins=4)
        ax.tick_params(axis="y", length=0)
    name_rows(axes[0], table["change"].tolist())
    return figure
