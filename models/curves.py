"""The numbers behind the performance plots. Risks are (repeats, rows) and held out."""

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

_ROWS_PER_BIN = 30


def roc(risks: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    curves = []
    for repeat, risk in enumerate(risks, start=1):
        false_positives, sensitivity, threshold = roc_curve(event, risk)
        points = {"sensitivity": sensitivity, "specificity": 1 - false_positives}
        curves.append(
            pd.DataFrame({"repeat": repeat, "threshold": threshold.clip(max=1), **points})
        )
    return pd.concat(curves, ignore_index=True)


def calibration(risks: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    """Bins of equal size, averaged over the repeats. Wilson intervals count each row once."""
    bins = int(np.clip(len(event) // _ROWS_PER_BIN, 3, 10))
    order = np.argsort(risks, axis=1, kind="stable")
    records = []
    for rows in np.array_split(order, bins, axis=1):
        observed, size = event[rows].mean(), rows.shape[1]
        low, high = binomtest(round(observed * size), size).proportion_ci(method="wilson")
        records.append((size, np.take_along_axis(risks, rows, axis=1).mean(), observed, low, high))
    return pd.DataFrame(records, columns=["rows", "predicted", "observed", "low", "high"])
