"""Agreement between two readers."""

from functools import partial

import numpy as np
import pandas as pd

from models.predictors import is_category
from models.statistics.bootstrap import resample
from selection.agreement import icc


def kappa(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cohen's unweighted kappa, for (resamples, rows) weights."""
    levels = np.union1d(first, second)
    shares = weights / weights.sum(axis=1, keepdims=True)
    one, other = (shares @ (each[:, None] == levels) for each in (first, second))
    by_chance = (one * other).sum(axis=1, keepdims=True)
    return (shares @ (first == second)[:, None] - by_chance) / (1 - by_chance)


def of_features(
    first: pd.DataFrame, second: np.ndarray, patients: np.ndarray, seed: int
) -> pd.DataFrame:
    """Each feature's ICC(2,1), over the rows that have a second reading."""
    both = np.isfinite(second).any(axis=1)
    found = resample(partial(icc, first.to_numpy()[both], second[both]), patients[both], seed)
    return pd.DataFrame({"feature": first.columns, "rows": both.sum()}).join(found.frame())


def of_findings(
    first: pd.DataFrame, second: pd.DataFrame, patients: np.ndarray, seed: int
) -> pd.DataFrame:
    """Kappa for each category and ICC(2,1) for each number, of columns with the same names."""
    records = []
    for name in first:
        both = (first[name].notna() & second[name].notna()).to_numpy()
        if both.sum() < 2:
            continue
        pair = [each[name][both] for each in (first, second)]
        if is_category(first[name]):
            measure, statistic = (
                "kappa",
                partial(kappa, *(it.str.casefold().to_numpy() for it in pair)),
            )
        else:
            measure, statistic = "ICC(2,1)", partial(icc, *(it.to_numpy()[:, None] for it in pair))
        found = resample(statistic, patients[both], seed).frame().iloc[0].to_dict()
        records.append({"finding": name, "measure": measure, "rows": both.sum()} | found)
    return pd.DataFrame(records)
