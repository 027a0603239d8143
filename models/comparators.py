"""Six familiar learners, tuned and calibrated by the same rules as our own."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBRFRegressor

from models.calibration import best_calibrated
from models.predictors import completed, design_matrix
from models.resampling import Sampler
from selection.folds import patient_folds

FOREST, SVM = "Random forest", "SVM"
INNER_FOLDS = 3
MOST_ROWS = 2000  # for the learners whose cost grows faster than the rows


class Learner(NamedTuple):
    build: Callable[[Any, int, int], Any]  # from a point of the grid, the columns and a seed
    grid: tuple[Any, ...]
    most_rows: int | None = None


def _forest(leaf: int, columns: int, seed: int) -> XGBRFRegressor:
    """XGBoost grows a forest five times faster than scikit-learn. Squared error is Gini's rule."""
    return XGBRFRegressor(
        n_estimators=200,
        max_depth=12,
        min_child_weight=leaf,
        subsample=0.632,
        colsample_bynode=columns**-0.5,
        max_bin=64,
        n_jobs=1,
        random_state=seed,
    )


LEARNERS = {
    FOREST: Learner(_forest, (8, 1), 5 * MOST_ROWS),
    "Neural network": Learner(
        lambda penalty, _, seed: MLPClassifier(
            (16,), solver="lbfgs", alpha=penalty, max_iter=60, random_state=seed
        ),
        (10.0, 1.0),
        MOST_ROWS,
    ),
    SVM: Learner(lambda cost, *_: SVC(C=cost, class_weight="balanced"), (0.3, 1.0, 3.0), MOST_ROWS),
    "Decision tree": Learner(
        lambda depth, _, seed: DecisionTreeClassifier(
            max_depth=depth, min_samples_leaf=5, random_state=seed
        ),
        (2, 3, 5),
    ),
    "Naive Bayes": Learner(lambda floor, *_: GaussianNB(var_smoothing=floor), (0.1, 0.01)),
    "Logistic regression": Learner(
        lambda cost, *_: LogisticRegression(C=cost, max_iter=200), (0.01, 0.1, 1.0, 10.0)
    ),
}


@dataclass(frozen=True)
class Comparison:
    """Training rows as codes and numbers, with gaps. `sampler` sees only their training parts."""

    columns: np.ndarray
    categorical: np.ndarray
    event: np.ndarray
    patients: np.ndarray
    sampler: Sampler | None
    seed: int

    def risks(self, names: Iterable[str], unseen: np.ndarray) -> dict[str, np.ndarray]:
        """Each named learner's calibrated risks for the `unseen` rows."""
        splits = patient_folds(self.event, self.patients, INNER_FOLDS, self.seed)
        inner = [self._prepared(rows, self.columns[held_out]) for rows, held_out in splits]
        outcomes = np.concatenate([self.event[held_out] for _, held_out in splits])
        whole, found = self._prepared(np.arange(len(self.event)), unseen), {}
        for name in names:
            learner = LEARNERS[name]
            margins = [
                np.concatenate([self._margins(learner, point, *fold) for fold in inner])
                for point in learner.grid
            ]
            (best,), intercept, slope, _ = best_calibrated(np.array(margins), outcomes)
            found[name] = expit(
                intercept + slope * self._margins(learner, learner.grid[best], *whole)
            )
        return found

    def untuned(self, name: str, unseen: np.ndarray) -> np.ndarray:
        """Uncalibrated margins of the grid's most flexible point, which is its last."""
        return self._margins(
            LEARNERS[name],
            LEARNERS[name].grid[-1],
            *self._prepared(np.arange(len(self.event)), unseen),
        )

    def _prepared(self, rows: np.ndarray, unseen: np.ndarray) -> tuple[np.ndarray, ...]:
        own = self.columns[rows]
        real, unseen = (completed(each, self.categorical, own) for each in (own, unseen))
        training, event = real, self.event[rows]
        if self.sampler is not None:
            training, event = self.sampler(training, event, self.categorical, self.seed)
        training, unseen = (
            design_matrix(each, self.categorical, real) for each in (training, unseen)
        )
        return training, event, unseen

    def _margins(self, learner: Learner, point: Any, *prepared: np.ndarray) -> np.ndarray:
        training, event, unseen = prepared
        rows = _at_most(learner.most_rows or len(event), event, self.seed)
        if not training.std(axis=0).any():
            return np.zeros(len(unseen))
        model = learner.build(point, training.shape[1], self.seed)
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early regularises
            model.fit(training[rows], event[rows].astype(int))
        if hasattr(model, "decision_function"):
            return model.decision_function(unseen)
        is_classifier = hasattr(model, "predict_proba")
        share = model.predict_proba(unseen)[:, 1] if is_classifier else model.predict(unseen)
        return logit(share.astype(np.float64).clip(0.001, 0.999))


def _at_most(count: int, event: np.ndarray, seed: int) -> np.ndarray:
    """Rows in their order, sparing the rarer class. Calibration restores the true share."""
    random = np.random.default_rng(seed)
    rarer, commoner = sorted((np.flatnonzero(event), np.flatnonzero(~event)), key=len)
    rarer = random.permutation(rarer)[: count // 2]
    return np.sort(np.append(rarer, random.permutation(commoner)[: count - len(rarer)]))
