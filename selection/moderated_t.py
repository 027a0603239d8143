"""The moderated t-test of Smyth (2004), as limma's `lmFit` and `eBayes` compute it."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import digamma, polygamma, stdtr

from selection.base import BinaryOutcomeEstimator, SupportSelector
from selection.linear import moments, standardise


class TTest(NamedTuple):
    difference: np.ndarray  # mean with the event, less mean without
    t: np.ndarray
    p: np.ndarray


class ModeratedTTest(SupportSelector, BinaryOutcomeEstimator):
    """Keep the columns whose z-scores differ between the classes at an unadjusted p below `alpha`.

    If none does, the closest is kept, so that later steps have something to reject.

    Attributes
    ----------
    difference_, t_, pvalues_
        For each column: the difference in mean z-score, the moderated t and its p-value.
    """

    def __init__(self, *, alpha: float = 0.05) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        columns, event = self._training_data(X, y)
        test = moderated_t_test(standardise(columns, *moments(columns)), event)
        self.difference_, self.t_, self.pvalues_ = test
        self.support_ = self.pvalues_ < self.alpha
        if not self.support_.any():
            order = self._canonical_order(columns)
            self.support_[order[self.pvalues_[order].round(10).argmin()]] = True
        return self


def moderated_t_test(columns: np.ndarray, event: np.ndarray) -> TTest:
    """Compare two groups of rows in each column, shrinking the variances towards a common one."""
    cases, controls = columns[event], columns[~event]
    freedom = max(len(columns) - 2, 1)
    variances = (len(cases) * cases.var(axis=0) + len(controls) * controls.var(axis=0)) / freedom
    prior_freedom, prior_variance = _prior(variances, freedom)
    own_share = freedom / (freedom + prior_freedom)
    shrunk = own_share * variances + (1 - own_share) * prior_variance

    difference = cases.mean(axis=0) - controls.mean(axis=0)
    error = np.sqrt(shrunk * (1 / len(cases) + 1 / len(controls)))
    t = difference / np.maximum(error, 1e-100)
    total_freedom = min(freedom + prior_freedom, freedom * len(variances))
    return TTest(difference, t, 2 * stdtr(total_freedom, -np.abs(t)))


def _prior(variances: np.ndarray, freedom: int) -> tuple[float, float]:
    """Fit a scaled F distribution by the moments of the log variances."""
    if len(variances) == 1:
        return 0.0, float(variances[0])
    floored = np.maximum(variances, 1e-5 * (np.median(variances) or 1.0))
    logs = np.log(floored) - digamma(freedom / 2) + np.log(freedom / 2)
    excess = logs.var(ddof=1) - polygamma(1, freedom / 2)
    if excess <= 1e-12:
        return np.inf, float(floored.mean())
    half = brentq(lambda x: polygamma(1, x) - excess, 1 / (2 * excess + 2), 2 / excess + 2)
    return 2 * half, float(np.exp(logs.mean() + digamma(half) - np.log(half)))
