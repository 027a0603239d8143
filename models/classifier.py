"""What the last step of every pipeline offers."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from models.black_box import BlackBox
from models.trees import Trees
from selection.base import AllowsMissing, BinaryOutcomeEstimator


class RiskClassifier(ClassifierMixin, AllowsMissing, BinaryOutcomeEstimator):
    """`learner_` takes the columns in `order_`. `cutoffs_` part the risk groups.

    `event_risks_` are the inner held-out risks of the rows with the event, by model; ours is "".
    """

    learner_: Trees | BlackBox
    order_: np.ndarray
    cutoffs_: tuple[float, float]
    event_share_: float
    event_risks_: dict[str, np.ndarray]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        columns = self._new_data(X)
        return self.learner_.log_odds(columns[:, self.order_])

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        risk = expit(self.decision_function(X))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: ArrayLike) -> np.ndarray:
        is_event = self.decision_function(X) > 0
        return self.classes_[is_event.astype(int)]

    def _ordered_names(self, columns: np.ndarray) -> np.ndarray:
        self.order_ = self._canonical_order(columns)
        return getattr(self, "feature_names_in_", np.full(columns.shape[1], ""))[self.order_]
