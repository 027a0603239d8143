"""The baseline table: two groups of patients, with the test that fits each row."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from models.predictors import is_category

_LOOKS_NORMAL = 0.05  # Shapiro-Wilk p in both groups
_SMALLEST_EXPECTED = 5
_MOST_LEVELS = 12


def baseline(table: pd.DataFrame, in_second: np.ndarray, patients: np.ndarray) -> pd.DataFrame:
    """Rows of `variable, level, first, second, missing, smd, test, p`.

    The tests assume independent rows, so a patient's first row in each group stands for them there.
    """
    own = np.flatnonzero(~pd.DataFrame({"patient": patients, "group": in_second}).duplicated())
    table, in_second = table.iloc[own], in_second[own]
    sizes = {"first": str((~in_second).sum()), "second": str(in_second.sum())}
    records: list[dict[str, Any]] = [{"variable": "Patients", "level": "n", "missing": 0} | sizes]
    for name, column in table.items():
        if not is_category(column) and column.dropna().isin((0, 1)).all():
            column = column.map({0: "0", 1: "1"}).astype(object)  # whose median would say nothing
        first, second = column[~in_second].dropna(), column[in_second].dropna()
        head = {"variable": name, "missing": int(column.isna().sum())}
        if min(len(first), len(second)) < 2:
            records.append(head | {"level": "too few values"})
        else:
            summary, *levels = (_categories if is_category(column) else _numbers)(first, second)
            records += [head | summary, *({"variable": name} | level for level in levels)]
    columns = ["variable", "level", "first", "second", "missing", "smd", "test", "p"]
    return pd.DataFrame(records, columns=columns)


def standardised_difference(means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The second mean less the first, in pooled standard deviations. Arrays start with 2 sides."""
    spread, gap = np.sqrt(variances.mean(axis=0)), means[1] - means[0]
    return gap / np.where(spread > 0, spread, np.where(gap == 0, 1, np.nan))


def _numbers(first: pd.Series, second: pd.Series) -> list[dict[str, Any]]:
    sides = (first, second)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of constant columns, and of p-values for large samples
        normal = all(
            side.nunique() > 2 and stats.shapiro(side).pvalue > _LOOKS_NORMAL for side in sides
        )
        if normal:
            level, test = "mean (SD)", "Welch t"
            p = stats.ttest_ind(first, second, equal_var=False).pvalue
            shown = [f"{side.mean():.3g} ({side.std():.3g})" for side in sides]
        else:
            level, test = "median [quartiles]", "Mann-Whitney"
            p = stats.mannwhitneyu(first, second, method="asymptotic").pvalue
            form = "{:.3g} [{:.3g}, {:.3g}]"
            shown = [form.format(*side.quantile([0.5, 0.25, 0.75])) for side in sides]
    smd = standardised_difference(*np.array([[side.mean(), side.var()] for side in sides]).T)
    found = {"level": level, "first": shown[0], "second": shown[1], "smd": abs(float(smd))}
    return [found | {"test": test, "p": p}]


def _categories(first: pd.Series, second: pd.Series) -> list[dict[str, Any]]:
    counts = pd.concat([first.value_counts(), second.value_counts()], axis=1).fillna(0).sort_index()
    counts = counts[counts.sum(axis=1) > 0].astype(int)
    if len(counts) > _MOST_LEVELS:
        common = counts.sum(axis=1).rank(method="first", ascending=False) < _MOST_LEVELS
        counts = pd.concat([counts[common], counts[~common].sum().to_frame("all others").T])
    cells = counts.to_numpy().T
    shares = cells / cells.sum(axis=1, keepdims=True)
    test, p = _test_of_counts(cells)
    smd = pd.Series(standardised_difference(shares, shares * (1 - shares))).abs().max()
    levels = [
        {"level": level}
        | {
            side: f"{cells[index, row]} ({shares[index, row]:.0%})"
            for index, side in enumerate(("first", "second"))
        }
        for row, level in enumerate(counts.index)
    ]
    return [{"level": "n (%)", "smd": smd, "test": test, "p": p}, *levels]


def _test_of_counts(cells: np.ndarray) -> tuple[str, float]:
    if cells.shape[1] == 1:
        return "none: one level", np.nan
    if stats.contingency.expected_freq(cells).min() >= _SMALLEST_EXPECTED:
        return "chi-squared", stats.chi2_contingency(cells, correction=False).pvalue
    if cells.shape == (2, 2):
        return "Fisher", stats.fisher_exact(cells).pvalue
    method = stats.MonteCarloMethod(rng=np.random.default_rng(0))
    return "Fisher, simulated", np.asarray(stats.fisher_exact(cells, method=method).pvalue).item()
