"""The radiomics score: the whole selection chain, cross-fitted."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import TransformerMixin, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from selection.base import AllowsMissing, BinaryOutcomeEstimator
from selection.folds import patient_codes, patient_folds
from selection.lasso import SCORE, LassoScore
from selection.linear import Formula
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.screening import DropInvalid, ZScore


class RadiomicsScore(TransformerMixin, AllowsMissing, BinaryOutcomeEstimator):
    """Drop invalid columns, z-score, apply the `selectors` in turn, and score with the `lasso`.

    A score fitted to a row flatters that row, and a later learner would trust it too much. So
    `fit_transform` is cross-fitted: each row is scored by a chain refitted without its patient.
    `transform` uses the chain fitted on every row. The two therefore differ, as they do for
    scikit-learn's `TargetEncoder`.

    Attributes
    ----------
    chain_
        The fitted steps, as a pipeline.
    formula_
        The score in terms of the original columns.
    funnel_
        How many columns were left after each step.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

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

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        columns, event = self._training_data(X, y)
        names = getattr(self, "feature_names_in_", np.arange(columns.shape[1]).astype(str))
        self._order = self._canonical_order(columns)
        self.chain_, self._used, self.formula_ = self._fit_chain(
            columns, event, patient_codes(groups, len(event)), names
        )
        self.funnel_ = {"features": columns.shape[1]}
        for step in _selectors_in(self.chain_):
            self.funnel_[type(step).__name__] = int(step.get_support().sum())
        self.funnel_[LassoScore.__name__] = len(self._used)
        return self

    def fit_transform(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None
    ) -> np.ndarray:
        self.fit(X, y, groups)
        columns, event = self._training_data(X, y)
        patients, names = patient_codes(groups, len(event)), np.arange(columns.shape[1])
        scores = np.full(len(event), _log_odds(event))
        for training, held_out in patient_folds(event, patients, self.cv, self.random_state):
            _, used, formula = self._fit_chain(
                columns[training], event[training], patients[training], names
            )
            scores[held_out] = formula.score(columns[np.ix_(held_out, used)])
        return scores[:, None]

    def transform(self, X: ArrayLike) -> np.ndarray:
        columns = self._new_data(X)
        return self.formula_.score(columns[:, self._used])[:, None]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([SCORE], object)

    def _fit_chain(
        self, columns: np.ndarray, event: np.ndarray, patients: np.ndarray, names: np.ndarray
    ) -> tuple[Pipeline, np.ndarray, Formula]:
        """Return the chain, the indices of the columns that its score uses, and its formula."""
        selectors = (ModeratedTTest(), MRMRSelector()) if self.selectors is None else self.selectors
        lasso = self.lasso or LassoScore(random_state=self.random_state)
        chain = clone(make_pipeline(DropInvalid(), ZScore(), *selectors, lasso))
        if not chain[0].fit(columns).support_.any():
            none = self._order[:0]
            return chain[:1], none, Formula.of([], columns[:, none], none, _log_odds(event))
        # Arrays, because frames of a thousand columns cost more to check than to fit.
        with config_context(enable_metadata_routing=True, transform_output="default"):
            chain.fit(columns[:, self._order], event, groups=patients)

        offered = self._order
        for step in _selectors_in(chain):
            offered = offered[step.get_support()]
        weights, intercept = chain[-1].coef_, chain[-1].intercept_
        used = offered[weights != 0]
        return (
            chain,
            used,
            Formula.of(names[used], columns[:, used], weights[weights != 0], intercept),
        )


def _selectors_in(chain: Pipeline) -> list[SelectorMixin]:
    return [step for _, step in chain.steps if hasattr(step, "get_support")]


def _log_odds(event: np.ndarray) -> float:
    return float(np.log(event.sum() / (~event).sum()))
