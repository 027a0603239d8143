"""The numbers behind the performance plots, each with a pointwise interval."""

from functools import partial

import numpy as np
import pandas as pd

from models.risk_groups import GROUPS
from models.statistics.metrics import called_positive
from models.statistics.sample import Sample

_ROWS_PER_BIN = 30
_SHARES = np.linspace(0, 1, 201)
_ROUNDING = 1e-9  # so that a point on a vertical step gets the step's better end


def sensitivity_at(
    risk: np.ndarray, event: np.ndarray, weights: np.ndarray, *, false_positive_rates: np.ndarray
) -> np.ndarray:
    """Read the ROC curve at some rates, which may differ for each resample."""
    true, false = (each / each[:, -1:] for each in called_positive(risk, event, weights))
    rates = np.broadcast_to(false_positive_rates, (len(weights), false_positive_rates.shape[-1]))
    found = np.array(list(map(np.interp, rates + _ROUNDING, false, true)))
    return np.where(np.isnan(false[:, -1:]), np.nan, found.round(8))


def roc(sample: Sample) -> pd.DataFrame:
    """Sensitivity (`value`) at each specificity."""
    found = sample.measure(partial(sensitivity_at, false_positive_rates=_SHARES)).frame()
    return pd.DataFrame({"specificity": 1 - _SHARES}).round(3).join(found)


def plain_roc(risks: np.ndarray, event: np.ndarray) -> pd.DataFrame:
    """As `roc`, for (repeats, rows) risks and with no interval."""
    everyone = np.ones((1, len(event)))
    found = [sensitivity_at(each, event, everyone, false_positive_rates=_SHARES) for each in risks]
    return pd.DataFrame({"specificity": (1 - _SHARES).round(3), "value": np.mean(found, axis=0)[0]})


def precision_recall(sample: Sample) -> pd.DataFrame:
    """Precision (`value`) at each recall."""
    recalls = _SHARES[2::2]

    def precision(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
        true, false = called_positive(risk, event, weights)
        found = recalls * true[:, -1:]
        return found / (found + np.array(list(map(np.interp, found - _ROUNDING, true, false))))

    return pd.DataFrame({"recall": recalls}).join(sample.measure(precision).frame())


def calibration(sample: Sample) -> pd.DataFrame:
    """The observed share of events (`value`) in bins of equal size."""
    rows = len(sample.event)
    count = int(np.clip(rows // _ROWS_PER_BIN, 3, 10))
    ranks = np.argsort(np.argsort(sample.risks, axis=1, kind="stable"), axis=1)
    members = ranks * count // rows == np.arange(count)[:, None, None]
    weights = members * sample.weights
    predicted = (weights * sample.risks).sum(axis=(1, 2)) / weights.sum(axis=(1, 2))
    bins = pd.DataFrame({"rows": members[:, 0].sum(axis=1), "predicted": predicted})
    return bins.join(sample.shares(sample.event, members))


def decision(sample: Sample) -> pd.DataFrame:
    """Net benefit (`value`) of acting at each risk threshold, and of acting on everyone."""
    share = sample.prevalence
    # With a rare outcome, only small thresholds are of use.
    thresholds = _SHARES[2:-2:2] * min(np.ceil(100 * share) / 10, 1)
    odds = thresholds / (1 - thresholds)

    def net_benefit(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
        true, false = called_positive(risk, event, weights)
        reached = np.searchsorted(np.unique(-risk), -thresholds, "right")
        return (true[:, reached] - odds * false[:, reached]) / weights.sum(axis=1, keepdims=True)

    curve = pd.DataFrame({"threshold": thresholds, "act_on_all": share - (1 - share) * odds})
    return curve.join(sample.measure(net_benefit).frame())


def confusion(sample: Sample) -> pd.DataFrame:
    """Counts of rows, as means over the repeats."""
    cells = [
        (real, called, ((sample.event == real) & (sample.positive == called)).sum(axis=1).mean())
        for real in (1, 0)
        for called in (1, 0)
    ]
    return pd.DataFrame(cells, columns=["outcome", "called", "rows"])


def risk_groups(sample: Sample) -> pd.DataFrame:
    """Each group's rows and events, as means over the repeats, and its share of events."""
    members = sample.groups == np.array(GROUPS)[:, None, None]
    counts = {
        "group": GROUPS,
        "rows": members.sum(axis=2).mean(axis=1),
        "events": (members & sample.event).sum(axis=2).mean(axis=1),
    }
    return pd.DataFrame(counts).join(sample.shares(sample.event, members))
