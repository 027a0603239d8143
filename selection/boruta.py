"""Boruta (Kursa and Rudnicki, 2010): keep the columns that beat shuffled copies of all columns."""

import warnings
from typing import ClassVar, Self

import numpy as np
from boruta import BorutaPy
from numpy.typing import ArrayLike

from selection.base import AllowsMissing, BinaryOutcomeEstimator, SupportSelector
from selection.folds import patient_codes
from selection.forest import ImportanceForest, bin_columns


class BorutaSelector(SupportSelector, AllowsMissing, BinaryOutcomeEstimator):
    """Keep the confirmed columns, and undecided ones whose median importance beats the shadows'.

    Missing values are allowed, and categories go in as codes. If nothing is kept, the most
    important column is, so that a model can still be fitted and be seen to fail. The bar is a
    `percentile` of the shuffled copies: at 100, as published, it rises with every column offered.

    Attributes
    ----------
    decisions_
        "confirmed", "tentative" or "rejected" for each column.
    importances_
        (rounds, columns): the importance in each round, NaN once a column was rejected.
    shadows_
        The importance to beat in each round.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        n_estimators: int = 300,
        max_iter: int = 50,
        alpha: float = 0.01,
        percentile: int = 100,
        random_state: int | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_iter = max_iter
        self.alpha = alpha
        self.percentile = percentile
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        columns, event = self._training_data(X, y)
        binned = bin_columns(columns)
        order = self._canonical_order(binned.astype(np.float64))
        forest = ImportanceForest(patient_codes(groups, len(event)))
        boruta = BorutaPy(
            forest,
            n_estimators=self.n_estimators,
            perc=self.percentile,
            alpha=self.alpha,
            two_step=False,  # Bonferroni, as in R
            max_iter=self.max_iter + 1,
            random_state=self.random_state,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # it takes medians of empty sets
            boruta.fit(binned[:, order], event)

        back = np.argsort(order)
        # Its `support_` also takes in the tentative columns when none was rejected.
        confirmed, tentative = boruta.ranking_[back] == 1, boruta.support_weak_[back]
        self.decisions_ = np.select([confirmed, tentative], ["confirmed", "tentative"], "rejected")
        self.importances_ = boruta.importance_history_[1:, back]
        real = (~np.isnan(self.importances_)).sum(axis=1)
        rounds = zip(forest.history_, real, strict=True)
        self.shadows_ = np.array(
            [np.percentile(found[count:], self.percentile) for found, count in rounds]
        )
        self.n_iter_ = len(self.importances_)
        self.support_ = confirmed | tentative
        if not self.support_.any():
            self.support_[order[np.nanmean(self.importances_, axis=0)[order].argmax()]] = True
        return self
