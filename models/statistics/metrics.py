"""Discrimination, calibration and classification. Each metric takes (resamples, rows) weights."""

import numpy as np
import pandas as pd
from scipy.special import logit

from models.calibration import logistic_intercept, logistic_line
from models.statistics.sample import Sample

OF_RISKS = (
    *("auc", "average_precision", "brier", "rmse", "r2"),
    *("calibration_slope", "calibration_intercept"),
)
_RATIOS = ("positive_likelihood_ratio", "negative_likelihood_ratio", "diagnostic_odds_ratio")
_OF_CALLS = ("balanced_accuracy", "f_score", "mcc", *_RATIOS)


def performance(sample: Sample) -> pd.DataFrame:
    """Every metric's `value`, `low` and `high`, indexed by its name."""
    of_the_risks = sample.measure(of_risks).frame({0: min(sample.class_sizes)})
    return pd.concat([of_the_risks.set_axis(OF_RISKS), call_performance(sample)])


def call_performance(sample: Sample) -> pd.DataFrame:
    """Those that depend on a cut-off."""
    event, positive, anyone = np.broadcast_arrays(sample.event, sample.positive, True)
    shares = {
        "accuracy": (positive == event, anyone),
        "recall": (positive, event),
        "specificity": (~positive, ~event),
        "precision": (event, positive),
        "npv": (~event, ~positive),
    }
    parts = [
        sample.shares(*np.swapaxes(list(shares.values()), 0, 1)),
        sample.measure(_of_calls, sample.positive).frame(),
    ]
    return pd.concat(parts).set_axis([*shares, *_OF_CALLS])


def auc_interval(sample: Sample) -> pd.Series:
    return sample.measure(auc).frame({0: min(sample.class_sizes)}).iloc[0]


def area(risk: np.ndarray, event: np.ndarray) -> float:
    """The AUC of unweighted rows."""
    return float(auc(risk, event, np.ones((1, len(event))))[0])


def auc(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    controls = np.flatnonzero(~event)[np.argsort(risk[~event])]
    below = _running_total(weights[:, controls])
    under, up_to = (
        below[:, np.searchsorted(risk[controls], risk[event], side)] for side in ("left", "right")
    )
    cases = weights[:, event]
    return (cases * (under + up_to)).sum(axis=1) / (2 * cases.sum(axis=1) * below[:, -1])


def called_positive(
    risk: np.ndarray, event: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the true and of the false positives, from none, as the cut-off falls."""
    order = np.argsort(-risk)
    ends = np.append(0, np.cumsum(np.unique(-risk, return_counts=True)[1]))
    ordered = weights[:, order]
    true, false = (_running_total(ordered * side[order])[:, ends] for side in (event, ~event))
    return true, false


def average_precision(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    true, false = called_positive(risk, event, weights)
    precision = true / np.maximum(true + false, 1e-300)
    return (np.diff(true) * precision[:, 1:]).sum(axis=1) / true[:, -1]


def brier(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ (risk - event) ** 2 / weights.sum(axis=1)


def log_odds_of_risk(risk: np.ndarray) -> np.ndarray:
    return logit(risk.clip(1e-12, 1 - 1e-12))


def of_risks(risk: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    error, share = brier(risk, event, weights), weights @ event / weights.sum(axis=1)
    log_odds, discrimination = log_odds_of_risk(risk), auc(risk, event, weights)
    found = np.column_stack(
        [
            *(discrimination, average_precision(risk, event, weights)),
            *(error, np.sqrt(error), 1 - error / (share * (1 - share))),
            logistic_line(log_odds, event, weights)[1],
            logistic_intercept(log_odds, event, weights),
        ]
    )
    return np.where(np.isnan(discrimination)[:, None], np.nan, found)  # it drew one class only


def _of_calls(positive: np.ndarray, event: np.ndarray, weights: np.ndarray) -> np.ndarray:
    tp, fp, fn, tn = (
        weights @ (called & real) for called in (positive, ~positive) for real in (event, ~event)
    )
    ratios = np.array(
        [tp / fp * (tn + fp) / (tp + fn), fn / tn * (tn + fp) / (tp + fn), tp * tn / (fp * fn)]
    )
    margins = np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return np.column_stack(
        [
            (tp / (tp + fn) + tn / (tn + fp)) / 2,
            2 * tp / (2 * tp + fp + fn),
            np.where(margins > 0, (tp * tn - fp * fn) / margins, 0),
            *np.where(np.isfinite(ratios), ratios, np.nan),
        ]
    )


def _running_total(weights: np.ndarray) -> np.ndarray:
    total = np.zeros((len(weights), weights.shape[1] + 1))
    np.cumsum(weights, axis=1, out=total[:, 1:])
    return total
