"""The cross-validated LASSO score, as `cv.glmnet(family = "binomial")` fits it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from selection.base import BinaryOutcomeEstimator
from selection.folds import Split, patient_folds
from selection.lasso_solver import solve
from selection.linear import SCORE, Formula, moments, standardise

_PENALTIES = 100
_LOG_ODDS_LIMIT = logit(1 - 1e-5)  # glmnet clips held-out risks here
_SATURATED = 0.999  # glmnet ends the path when this share of the deviance is explained
_PATIENCE = 10
_COPY = 1 - 1e-12


class PenaltyRule(StrEnum):
    MINIMUM = "min"
    ONE_STANDARD_ERROR = "1se"


class LassoScore(TransformerMixin, BinaryOutcomeEstimator):
    """Replace the columns by one score: the log-odds of an L1-penalised logistic regression.

    The penalty has the least held-out deviance (`rule="min"`), or is the largest within one
    standard error of that (`"1se"`). `cv` is a number of folds, which keep `groups` whole, or a
    list of (training, held-out) rows. With `early_stop` the path ends once the deviance has stayed
    a standard error above its minimum for ten penalties: the rest is the slowest part to fit.

    Attributes
    ----------
    coef_, intercept_
        Weights of the standardised columns at `penalty_`. They may all be zero.
    penalties_, coef_path_, deviance_, deviance_error_
        The path, and the held-out deviance along it with its standard error.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        cv: int | Sequence[Split] = 10,
        rule: str = "min",
        early_stop: bool = True,
        tol: float = 1e-8,
        random_state: int | None = 0,
    ) -> None:
        self.cv = cv
        self.rule = rule
        self.early_stop = early_stop
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        rule = PenaltyRule(self.rule)
        columns, event = self._training_data(X, y)
        splits = self.cv
        if isinstance(splits, int):
            splits = patient_folds(event, groups, splits, self.random_state)
        z_scores = standardise(columns, *moments(columns))
        used = _without_copies(z_scores, self._canonical_order(columns))
        path = self._trace_path(z_scores[:, used], event, splits)

        best = int(self.deviance_.round(10).argmin())
        if rule is PenaltyRule.ONE_STANDARD_ERROR:
            limit = self.deviance_[best] + self.deviance_error_[best]
            best = int(np.argmax(self.deviance_ <= limit))
        self.coef_path_ = np.zeros((len(path), columns.shape[1]))
        self.coef_path_[:, used] = path[:, 1:]
        self.penalty_ = float(self.penalties_[best])
        self.coef_, self.intercept_ = self.coef_path_[best], float(path[best, 0])
        kept = np.flatnonzero(self.coef_)
        self._formula = Formula.of(kept, columns[:, kept], self.coef_[kept], self.intercept_)
        return self

    def _trace_path(
        self, z_scores: np.ndarray, event: np.ndarray, splits: Sequence[Split]
    ) -> np.ndarray:
        """Move the whole sample and every fold down the path together."""
        rows, width = z_scores.shape
        largest = max(np.abs((event - event.mean()) @ z_scores).max() / rows, 1e-10)
        smallest = largest * (1e-2 if rows < width else 1e-4)
        # Just above `largest`, so that rounding lets no column in at the first penalty.
        penalties = np.geomspace(largest, smallest, _PENALTIES) * (1 + 1e-9)
        whole = _WarmFit(z_scores, event, np.arange(rows), np.arange(0))
        folds = [_WarmFit(z_scores, event, *split) for split in splits]
        shares = np.array([len(held_out) for _, held_out in splits], float)
        shares /= shares.sum()

        path, means, errors = [], [], []
        steps_above_best = 0
        for penalty in penalties:
            for fit in (whole, *folds):
                fit.advance(penalty, self.tol)
            deviances = np.array([fold.held_out_deviance() for fold in folds])
            path.append(whole.weights.copy())
            means.append(shares @ deviances)
            errors.append(np.sqrt(shares @ (deviances - means[-1]) ** 2 / max(len(folds) - 1, 1)))
            best = int(np.argmin(means))
            steps_above_best = steps_above_best + 1 if means[-1] > means[best] + errors[best] else 0
            if whole.saturated or (self.early_stop and steps_above_best >= _PATIENCE):
                break
        self.penalties_ = penalties[: len(path)]
        self.deviance_, self.deviance_error_ = np.array(means), np.array(errors)
        return np.array(path)

    def transform(self, X: ArrayLike) -> np.ndarray:
        columns = self._new_data(X)
        return self._formula.score(columns[:, self.coef_ != 0])[:, None]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([SCORE], object)


class _WarmFit:
    """One sample's solution, carried from penalty to penalty. It standardises for itself."""

    def __init__(
        self, columns: np.ndarray, event: np.ndarray, training: np.ndarray, held_out: np.ndarray
    ) -> None:
        z_scores = standardise(columns, *moments(columns[training]))
        design = np.column_stack([np.ones(len(columns)), z_scores])
        self._design = np.ascontiguousarray(design[training].T)
        self._event = event[training].astype(np.float64)
        self._held_out = design[held_out] * np.where(event[held_out], 1.0, -1.0)[:, None]
        share = self._event.mean()
        self._null_deviance = -2 * (share * np.log(share) + (1 - share) * np.log1p(-share))
        self.weights = np.zeros(design.shape[1])
        self.weights[0] = logit(share)
        self.saturated = False

    def advance(self, penalty: float, tolerance: float) -> None:
        if not self.saturated:
            deviance = solve(self._design, self._event, penalty, self.weights, tolerance)
            self.saturated = deviance < (1 - _SATURATED) * self._null_deviance

    def held_out_deviance(self) -> float:
        margins = (self._held_out @ self.weights).clip(-_LOG_ODDS_LIMIT, _LOG_ODDS_LIMIT)
        return 2 * np.logaddexp(0, -margins).sum() / len(margins)


def _without_copies(z_scores: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Of columns that differ only in units, the first in `order`: the LASSO cannot choose."""
    ordered = z_scores[:, order]
    # Canonical order puts copies side by side.
    correlation = np.abs((ordered[:, 1:] * ordered[:, :-1]).mean(axis=0))
    return order[np.append(True, correlation < _COPY)]
