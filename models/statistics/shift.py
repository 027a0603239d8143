"""How a new cohort differs from the training one, of which only a summary is left."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from models.reference import Summary
from models.statistics.baseline import standardised_difference
from models.statistics.bootstrap import resample

_COLUMNS = ["variable", "level", "training", "new", "training_missing", "new_missing"]


def cohort_shift(
    training: Mapping[str, Summary], table: pd.DataFrame, patients: np.ndarray, seed: int
) -> pd.DataFrame:
    """Each number's mean and each level's share, and the standardised difference (`value`).

    The interval resamples the new patients, and takes the training summary as given.
    """
    records, columns, moments = [], [], []
    for name, summary in training.items():
        if name not in table:
            continue
        column = table[name].replace([np.inf, -np.inf], np.nan)
        parts = {}
        if summary.shares is not None:
            folded = column.str.casefold()
            spellings = {it.casefold(): it for it in (*column.dropna(), *summary.shares)}
            for key, level in sorted(spellings.items()):
                share = summary.shares.get(level, 0.0)
                members = (folded == key).astype(float).where(column.notna())
                parts[level] = members, share, share * (1 - share)
        elif summary.mean is not None and summary.sd is not None:
            parts[""] = column, summary.mean, summary.sd**2
        for level, (values, mean, variance) in parts.items():
            records.append(
                (name, level, mean, values.mean(), summary.missing, column.isna().mean())
            )
            columns.append(values.to_numpy(np.float64) - mean)
            moments.append(variance)
    if not records:
        return pd.DataFrame(columns=[*_COLUMNS, "value", "low", "high"])
    known, gaps = ~np.isnan(columns).T, np.nan_to_num(columns).T

    def difference(weights: np.ndarray) -> np.ndarray:
        gap, square = (weights @ each / (weights @ known) for each in (gaps, gaps**2))
        variances = np.broadcast_arrays(np.array(moments), (square - gap**2).clip(0))
        return standardised_difference(np.array([0 * gap, gap]), np.array(variances))

    return pd.DataFrame(records, columns=_COLUMNS).join(
        resample(difference, patients, seed).frame()
    )
