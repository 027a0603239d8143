"""XGBoost as one estimator that owns its tuning, resampling and calibration."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
import xgboost
from numpy.typing import ArrayLike
from scipy.special import expit

from models.calibration import best_calibrated, calibrated_losses, recalibrate
from models.classifier import RiskClassifier
from models.predictors import typical
from models.resampling import sampler_for
from models.ridge import STRENGTHS, TABLE_STRENGTHS, Ridge
from models.risk_groups import choose_cutoffs
from models.settings import LearnerSettings
from models.trees import Trees, as_matrix, filled
from selection.folds import patient_folds
from selection.linear import moments, standardise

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
_COLUMNS_FOR_A_TREE = 40
_DEFAULT = LearnerSettings()


class _Booster(xgboost.Booster):
    """Each round would check the columns' types again, which on a small table takes as long."""

    def _assign_dmatrix_features(self, data: xgboost.DMatrix) -> None:
        if not hasattr(self, "_checked"):
            super()._assign_dmatrix_features(data)
            self._checked = True


class _Rows(NamedTuple):
    columns: np.ndarray
    event: np.ndarray
    weight: float  # of each row, so that a case counts once however many copies it has
    directions: tuple[int, ...]
    fills: tuple[float | None, ...]


class TunedXGBoost(RiskClassifier):
    """Choose depth and rounds by inner cross-validation, refit, and calibrate.

    One booster for each depth and fold serves every number of rounds. The winner has the least
    held-out log loss after calibration. Only real, held-out rows choose, calibrate and set the
    cut-offs. SMOTE, and (rows, changes, columns) `copies` of X, reach only the training parts.

    Parameters
    ----------
    linear_share
        The log-odds are averaged with this share of a ridge regression's, tuned on the same folds.
        On a few hundred rows, steps alone waste much of a smooth predictor.
    for_tables
        For columns of any kind and number: the regression takes normal scores and may be penalised
        more, each tree draws 40 columns, and the held-out rows may move `linear_share`.
    categorical
        Names of the columns that hold category codes.
    increasing
        Names of the columns that may only raise the risk.
    one_way
        Names of the columns that may only act in the direction that they have alone. Correlated
        columns otherwise learn to cancel each other, in a balance that another hospital upsets.

    Attributes
    ----------
    depth_, rounds_, losses_
        The winner, and the (depths, rounds) held-out log losses.
    """

    __metadata_request__fit: ClassVar = {"groups": True, "copies": True}

    def __init__(
        self,
        *,
        depths: Sequence[int] = _DEFAULT.depths,
        rounds: Sequence[int] = _DEFAULT.rounds,
        learning_rate: float = _DEFAULT.learning_rate,
        linear_share: float = _DEFAULT.linear_share,
        cv: int = _DEFAULT.tuning_folds,
        smote: bool = _DEFAULT.smote,
        enn: bool = _DEFAULT.enn,
        for_tables: bool = _DEFAULT.for_tables,
        categorical: Sequence[str] = (),
        increasing: Sequence[str] = (),
        one_way: Sequence[str] = (),
        random_state: int | None = 0,
    ) -> None:
        self.depths = depths
        self.rounds = rounds
        self.learning_rate = learning_rate
        self.linear_share = linear_share
        self.cv = cv
        self.smote = smote
        self.enn = enn
        self.for_tables = for_tables
        self.categorical = categorical
        self.increasing = increasing
        self.one_way = one_way
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        copies: ArrayLike | None = None,
    ) -> Self:
        columns, event = self._training_data(X, y)
        names = self._ordered_names(columns)
        self._categorical = tuple(name in self.categorical for name in names)
        self._increasing, self._one_way = (
            np.isin(names, list(it)) for it in (self.increasing, self.one_way)
        )
        versions = columns[:, None] if copies is None else np.hstack([columns[:, None], copies])
        versions = versions[..., self.order_]

        of_trees, of_lines, outcomes = self._held_out_margins(versions, event, groups)
        trees, line = best_calibrated(of_trees, outcomes), best_calibrated(of_lines, outcomes)
        self.depth_, self.rounds_ = self.depths[trees.place[0]], self.rounds[trees.place[1]]
        self.losses_, self.strength_ = trees.losses, self._strengths[line.place[0]]
        self.linear_share_ = self._linear_share(
            trees.slope * of_trees[trees.place], line.slope * of_lines[line.place], outcomes
        )
        shares = (1 - self.linear_share_) * trees.slope, self.linear_share_ * line.slope
        averaged = shares[0] * of_trees[trees.place] + shares[1] * of_lines[line.place]
        intercept, slope = map(float, recalibrate(averaged, outcomes))
        self.cutoffs_ = choose_cutoffs(expit(intercept + slope * averaged))
        self.event_risks_ = {"": expit(intercept + slope * averaged[outcomes])}
        self.event_share_ = float(event.mean())

        rows = self._training_rows(versions, event)
        booster = (
            self._boost(self._matrix(rows), rows, self.depth_, self.rounds_)
            .save_raw("json")
            .decode()
        )
        line_terms = self._ridge(rows, [self.strength_]).terms() if self.linear_share_ else ()
        terms = tuple(term.times(shares[1]) for term in line_terms)
        self.learner_ = Trees(
            booster, self._categorical, rows.fills, intercept, slope, shares[0], terms
        )
        return self

    def _linear_share(self, of_trees: np.ndarray, of_line: np.ndarray, event: np.ndarray) -> float:
        """On a table, another share wins if its held-out loss is a standard error lower."""
        if not self.for_tables or self.linear_share in (0, 1):
            return self.linear_share
        shares = np.array([self.linear_share, 0, 0.25, 0.75, 1])[:, None]
        losses = calibrated_losses((1 - shares) * of_trees + shares * of_line, event)[2]
        gains = losses[0] - losses
        return shares[np.argmax(gains.mean(axis=1) - gains.std(axis=1) / len(event) ** 0.5)].item()

    def _held_out_margins(
        self, versions: np.ndarray, event: np.ndarray, groups: ArrayLike | None
    ) -> tuple[np.ndarray, ...]:
        """Margins of trees (depths, rounds, rows) and lines (strengths, rows); and outcomes."""
        of_trees, of_lines, outcomes = [], [], []
        for training, held_out in patient_folds(event, groups, self.cv, self.random_state):
            rows = self._training_rows(versions[training], event[training])
            unseen = filled(versions[held_out, 0], rows.fills)
            matrix, new = self._matrix(rows), as_matrix(unseen, self._categorical)
            boosters = (self._boost(matrix, rows, depth, max(self.rounds)) for depth in self.depths)
            of_trees.append([self._staged_margins(booster, new) for booster in boosters])
            has_line = self.linear_share > 0
            of_lines.append(
                self._ridge(rows, self._strengths).margins(unseen)
                if has_line
                else [np.zeros(len(unseen))]
            )
            outcomes.append(event[held_out])
        margins = (np.concatenate(each, axis=-1, dtype=np.float64) for each in (of_trees, of_lines))
        return *margins, np.concatenate(outcomes)

    def _staged_margins(self, booster: xgboost.Booster, rows: xgboost.DMatrix) -> list[np.ndarray]:
        return [
            booster.predict(rows, output_margin=True, iteration_range=(0, rounds))
            for rounds in self.rounds
        ]

    def _training_rows(self, versions: np.ndarray, event: np.ndarray) -> _Rows:
        """From (rows, versions, columns), of which the first version is the real one."""
        sampler = sampler_for(self.smote, self.enn)
        # Trees that met no missing value would send one down an arbitrary branch.
        fills = tuple(
            typical(column, is_category) if sampler or not np.isnan(column).any() else None
            for column, is_category in zip(versions[:, 0].T, self._categorical, strict=True)
        )
        alone = (event - event.mean()) @ standardise(versions[:, 0], *moments(versions[:, 0]))
        directions = np.where(self._increasing, 1, self._one_way * np.sign(alone)).astype(int)
        count = versions.shape[1]
        columns, event = filled(versions.reshape(-1, len(fills)), fills), event.repeat(count)
        if sampler is not None:
            columns, event = sampler(columns, event, np.array(self._categorical), self.random_state)
        return _Rows(columns, event, 1 / count, tuple(directions.tolist()), fills)

    def _matrix(self, rows: _Rows) -> xgboost.DMatrix:
        return as_matrix(rows.columns, self._categorical, rows.event, rows.weight)

    @property
    def _strengths(self) -> tuple[float, ...]:
        return TABLE_STRENGTHS if self.for_tables else STRENGTHS

    def _ridge(self, rows: _Rows, strengths: Sequence[float]) -> Ridge:
        return Ridge(*rows[:4], self._categorical, strengths, self.for_tables)

    def _boost(
        self, matrix: xgboost.DMatrix, rows: _Rows, depth: int, rounds: int
    ) -> xgboost.Booster:
        chosen = {"max_depth": depth, "eta": self.learning_rate, "seed": self.random_state or 0}
        limits = {"monotone_constraints": rows.directions}
        if self.for_tables:
            chosen["colsample_bytree"] = min(_COLUMNS_FOR_A_TREE / len(rows.directions), 1)
        booster = _Booster(_FIXED | chosen | limits, [matrix])
        for turn in range(rounds):
            booster.update(matrix, turn)
        return booster
