"""The radiomics score: the whole selection chain, cross-fitted."""

from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import TransformerMixin, clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from selection.base import AllowsMissing, BinaryOutcomeEstimator
from selection.folds import patient_codes, patient_folds
from selection.lasso import LassoScore
from selection.linear import SCORE, Formula
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.screening import DropInvalid, ZScore


class _Rows(NamedTuple):
    columns: np.ndarray
    event: np.ndarray
    patients: np.ndarray
    repeats: dict[str, np.ndarray]  # further measurements of the columns, by fit parameter

    def take(self, rows: np.ndarray) -> "_Rows":
        repeats = {name: each[rows] for name, each in self.repeats.items()}
        return _Rows(self.columns[rows], self.event[rows], self.patients[rows], repeats)


class RadiomicsScore(TransformerMixin, AllowsMissing, BinaryOutcomeEstimator):
    """Drop invalid columns, z-score, apply the `selectors` in turn, and score with the `lasso`.

    A score fitted to a row flatters that row, and a later learner would trust it too much. So
    `fit_transform` is cross-fitted: each row is scored by a chain refitted without its patient.
    `transform` uses the chain fitted on every row. The two therefore differ, as they do for
    scikit-learn's `TargetEncoder`.

    A `second_reading` and `copies` of X go to the selectors that take them.

    Attributes
    ----------
    chain_
        The fitted steps, as a pipeline.
    formula_
        The score in terms of the original columns.
    offered_
        For each step's name, the indices of the columns that reached it, in the order that it saw.
    copy_scores_
        After `fit_transform`: the cross-fitted (rows, changes) scores of the copies.
    funnel_
        How many columns were left after each step.
    """

    __metadata_request__fit: ClassVar = {"groups": True, "second_reading": True, "copies": True}

    def __init__(
        self,
        *,
        selectors: tuple[TransformerMixin, ...] | None = None,
        lasso: LassoScore | None = None,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.selectors = selectors
        self.lasso = lasso
        self.cv = cv
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        second_reading: ArrayLike | None = None,
        copies: ArrayLike | None = None,
    ) -> Self:
        rows = self._rows(X, y, groups, second_reading, copies)
        self._order = self._canonical_order(rows.columns)
        self.chain_, self.offered_, self._used, self.formula_ = self._fit_chain(rows)
        left = [*map(len, self.offered_.values()), len(self._used)]
        self.funnel_ = dict(zip(["features", *self.offered_], left, strict=True))
        self.funnel_.pop(ZScore.__name__, None)
        self.funnel_[LassoScore.__name__] = len(self._used)
        return self

    def fit_transform(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        second_reading: ArrayLike | None = None,
        copies: ArrayLike | None = None,
    ) -> np.ndarray:
        self.fit(X, y, groups, second_reading, copies)
        rows = self._rows(X, y, groups, second_reading, copies)
        scores = np.full(len(rows.event), _log_odds(rows.event))
        again = rows.repeats.get("copies", rows.columns[:, None][:, :0])
        self.copy_scores_ = np.full(again.shape[:2], _log_odds(rows.event))
        folds = patient_folds(rows.event, rows.patients, self.cv, self.random_state)
        for training, held_out in folds:
            *_, used, formula = self._fit_chain(rows.take(training))
            scores[held_out] = formula.score(rows.columns[np.ix_(held_out, used)])
            for change in range(again.shape[1]):
                self.copy_scores_[held_out, change] = formula.score(
                    again[:, change, used][held_out]
                )
        return scores[:, None]

    def transform(self, X: ArrayLike) -> np.ndarray:
        columns = self._new_data(X)
        return self.formula_.score(columns[:, self._used])[:, None]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([SCORE], object)

    def _rows(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        second_reading: ArrayLike | None,
        copies: ArrayLike | None,
    ) -> _Rows:
        columns, event = self._training_data(X, y)
        given = {"second_reading": second_reading, "copies": copies}
        repeats = {name: np.asarray(each) for name, each in given.items() if each is not None}
        return _Rows(columns, event, patient_codes(groups, len(event)), repeats)

    def _fit_chain(
        self, rows: _Rows
    ) -> tuple[Pipeline, dict[str, np.ndarray], np.ndarray, Formula]:
        """Return the chain, what each step was offered, the score's columns, and its formula."""
        selectors = (ModeratedTTest(), MRMRSelector()) if self.selectors is None else self.selectors
        lasso = self.lasso or LassoScore(random_state=self.random_state)
        chain = clone(make_pipeline(DropInvalid(), ZScore(), *selectors, lasso))
        # Arrays, because frames of a thousand columns cost more to check than to fit.
        left, current, offered = self._order, rows.columns[:, self._order], {}
        for _, step in chain.steps:
            offered[type(step).__name__] = left
            given = {"groups": rows.patients} if has_fit_parameter(step, "groups") else {}
            repeats = {
                name: each[..., left]
                for name, each in rows.repeats.items()
                if has_fit_parameter(step, name)
            }
            # Repeat measurements are compared with the columns in their own units.
            step.fit(rows.columns[:, left] if repeats else current, rows.event, **given, **repeats)
            if hasattr(step, "get_support"):
                left, current = left[step.get_support()], current[:, step.get_support()]
            elif step is not chain[-1]:
                current = np.asarray(step.transform(current))
            if len(left) == 0:
                constant = Formula.of([], rows.columns[:, left], left, _log_odds(rows.event))
                return chain[: len(offered)], offered, left, constant

        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))
        weights, intercept = chain[-1].coef_, chain[-1].intercept_
        used = left[weights != 0]
        formula = Formula.of(names[used], rows.columns[:, used], weights[weights != 0], intercept)
        return chain, offered, used, formula


def _log_odds(event: np.ndarray) -> float:
    return float(np.log(event.sum() / (~event).sum()))
