"""Steps that need no outcome: dropping unusable columns, and z-scores."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from selection.base import AllowsMissing, SupportSelector
from selection.linear import moments, standardise


class DropInvalid(SupportSelector, AllowsMissing):
    """Drop the columns that are constant, or missing or infinite in any training row.

    Examples
    --------
    >>> DropInvalid().fit([[1, 5, np.nan], [2, 5, 0]]).get_support().tolist()
    [True, False, False]
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        columns = validate_data(
            self, X, dtype=np.float64, ensure_all_finite=False, ensure_min_samples=2
        )
        self.support_ = np.isfinite(columns).all(axis=0) & np.isfinite(moments(columns)[1])
        return self


class ZScore(OneToOneFeatureMixin, TransformerMixin, AllowsMissing):
    """Standardise by the training rows. Missing values and constant columns become 0."""

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        columns = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
        self.mean_, self.scale_ = moments(columns)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        columns = validate_data(self, X, dtype=np.float64, ensure_all_finite=False, reset=False)
        return standardise(columns, self.mean_, self.scale_)
