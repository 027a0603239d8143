"""A user's scikit-learn feature selector, in Boruta's place."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from models.design import Design
from models.predictors import completed
from selection.base import AllowsMissing, BinaryOutcomeEstimator, SupportSelector


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy, in which every step that has no seed gets this one."""
    unseeded = (
        name
        for name, value in estimator.get_params().items()
        if name.endswith("random_state") and value is None
    )
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


class SuppliedSelector(SupportSelector, AllowsMissing, BinaryOutcomeEstimator):
    """It sees z-scores and indicators without gaps. A category stays if any of its levels does."""

    def __init__(self, selector: Any, *, categorical: Sequence[bool]) -> None:
        self.selector = selector
        self.categorical = categorical

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        columns, event = self._training_data(X, y)
        columns = completed(columns, np.array(self.categorical), columns)
        design = Design.of(columns, np.array(self.categorical))
        kept = clone(self.selector).fit(design(columns), event.astype(int)).get_support()
        self.support_ = np.isin(range(columns.shape[1]), np.array(design.sources)[kept])
        self.support_[0] |= not kept.any()  # so that there is a model at all
        return self
