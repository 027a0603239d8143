"""What the supervised transformers share."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from selection.linear import moments, standardise


class BinaryOutcomeEstimator(BaseEstimator):
    """An estimator that learns from an outcome with two classes, the larger being the event."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns as floats and the outcome as booleans."""
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        columns, outcome = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=finite)
        check_classification_targets(outcome)
        self.classes_ = np.unique(outcome)
        if len(self.classes_) != 2:
            raise ValueError(
                "Only binary classification is supported, "
                f"but the outcome has {len(self.classes_)} class(es)."
            )
        return columns, outcome == self.classes_[1]

    def _new_data(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        return validate_data(self, X, dtype=np.float64, ensure_all_finite=finite, reset=False)

    def _canonical_order(self, columns: np.ndarray) -> np.ndarray:
        """An order of the columns that depends neither on their position nor on their units.

        Algorithms that break ties by position, or draw random numbers by it, run in this order.
        Columns that are copies of each other are told apart by name, where they have one.
        """
        probe = np.random.default_rng(0).standard_normal(len(columns))
        fingerprints = np.abs(probe @ standardise(columns, *moments(columns))).round(6)
        names = getattr(self, "feature_names_in_", np.arange(columns.shape[1]))
        return np.lexsort((names, fingerprints))


class AllowsMissing(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class SupportSelector(SelectorMixin):
    """A selector whose `fit` leaves the boolean mask `support_`."""

    support_: np.ndarray

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_
