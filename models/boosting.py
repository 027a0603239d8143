"""XGBoost as one estimator that owns its tuning, resampling and calibration."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import xgboost
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from models.calibration import best_calibrated
from models.predictors import typical
from models.resampling import smote
from models.risk_groups import choose_cutoffs
from models.settings import LearnerSettings
from models.trees import Trees, as_matrix, filled, log_odds_of
from selection.base import AllowsMissing, BinaryOutcomeEstimator
from selection.folds import patient_folds

# Studies have a few hundred rows, so each tree sees part of them and its leaves are shrunk.
_FIXED = {
    "objective": "binary:logistic",
    "tree_method": "hist",
    "max_bin": 64,
    "subsample": 0.7,
    "reg_lambda": 5.0,
    "max_cat_to_onehot": 2**16,  # one level against the rest: free groupings fit rare levels' noise
    "nthread": 1,
}
_DEFAULT = LearnerSettings()


class TunedXGBoost(ClassifierMixin, AllowsMissing, BinaryOutcomeEstimator):
    """Choose depth and rounds by inner cross-validation, refit, and calibrate.

    One booster for each depth and fold serves every number of rounds. The winner has the least
    held-out log loss after calibration. Only real, held-out rows choose, calibrate and set the
    cut-offs; SMOTE touches only the rows that a booster trains on.

    Parameters
    ----------
    categorical
        Names of the columns that hold category codes.
    increasing
        Names of the columns that may only raise the risk.

    Attributes
    ----------
    depth_, rounds_, losses_
        The winner, and the (depths, rounds) held-out log losses.
    cutoffs_
        The borders between the risk groups.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        depths: Sequence[int] = _DEFAULT.depths,
        rounds: Sequence[int] = _DEFAULT.rounds,
        learning_rate: float = _DEFAULT.learning_rate,
        cv: int = _DEFAULT.tuning_folds,
        smote: bool = _DEFAULT.smote,
        categorical: Sequence[str] = (),
        increasing: Sequence[str] = (),
        random_state: int | None = 0,
    ) -> None:
        self.depths = depths
        self.rounds = rounds
        self.learning_rate = learning_rate
        self.cv = cv
        self.smote = smote
        self.categorical = categorical
        self.increasing = increasing
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        columns, event = self._training_data(X, y)
        self.order_ = self._canonical_order(columns)
        names = getattr(self, "feature_names_in_", np.full(columns.shape[1], ""))[self.order_]
        self._categorical = tuple(name in self.categorical for name in names)
        self._monotone = tuple(int(name in self.increasing) for name in names)
        columns = columns[:, self.order_]

        margins, held_out_event = self._held_out_margins(columns, event, groups)
        best, intercept, slope, self.losses_ = best_calibrated(margins, held_out_event)
        self.depth_, self.rounds_ = self.depths[best[0]], self.rounds[best[1]]
        self.cutoffs_ = choose_cutoffs(expit(intercept + slope * margins[best]))
        self.event_share_ = float(event.mean())

        training, fills = self._training_matrix(columns, event)
        booster = self._boost(training, self.depth_, self.rounds_).save_raw("json").decode()
        self.trees_ = Trees(booster, self._categorical, fills, intercept, slope)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        columns = self._new_data(X)
        return log_odds_of(*self.trees_.shap(columns[:, self.order_]))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> np.ndarray:
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(int)]

    def _held_out_margins(
        self, columns: np.ndarray, event: np.ndarray, groups: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return (depths, rounds, held-out rows) margins, and those rows' outcomes."""
        margins, outcomes = [], []
        for training, held_out in patient_folds(event, groups, self.cv, self.random_state):
            matrix, fills = self._training_matrix(columns[training], event[training])
            unseen = as_matrix(filled(columns[held_out], fills), self._categorical)
            boosters = (self._boost(matrix, depth, max(self.rounds)) for depth in self.depths)
            margins.append([self._staged_margins(booster, unseen) for booster in boosters])
            outcomes.append(event[held_out])
        return np.concatenate(margins, axis=-1, dtype=np.float64), np.concatenate(outcomes)

    def _staged_margins(self, booster: xgboost.Booster, rows: xgboost.DMatrix) -> list[np.ndarray]:
        return [
            booster.predict(rows, output_margin=True, iteration_range=(0, rounds))
            for rounds in self.rounds
        ]

    def _training_matrix(
        self, columns: np.ndarray, event: np.ndarray
    ) -> tuple[xgboost.DMatrix, tuple[float | None, ...]]:
        # Trees that met no missing value would send one down an arbitrary branch.
        fills = tuple(
            typical(column, is_category) if self.smote or not np.isnan(column).any() else None
            for column, is_category in zip(columns.T, self._categorical, strict=True)
        )
        columns = filled(columns, fills)
        if self.smote:
            columns, event = smote(columns, event, np.array(self._categorical), self.random_state)
        return as_matrix(columns, self._categorical, event), fills

    def _boost(self, matrix: xgboost.DMatrix, depth: int, rounds: int) -> xgboost.Booster:
        chosen = {"max_depth": depth, "eta": self.learning_rate, "seed": self.random_state or 0}
        return xgboost.train(
            _FIXED | chosen | {"monotone_constraints": self._monotone}, matrix, rounds
        )
