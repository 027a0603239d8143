"""Learners that are no trees, save the large network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from models import functions
from models.functions import Gaussians, Network, SupportVectors, squared_distances
from models.learners.base import Learner, Part, Point, Tried
from models.supplied_selector import seeded


class Logistic(Learner):
    title = "Logistic regression"

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Network:
        sparse = {"l1_ratio": 1, "solver": "liblinear"} if point["penalty"] == "l1" else {}
        model = LogisticRegression(C=point["cost"], max_iter=200, random_state=seed, **sparse).fit(
            design, event
        )
        return Network((model.coef_.T,), (model.intercept_,))


class SmallNetwork(Learner):
    title = "Neural network"
    most_rows = 2000

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Network:
        model = MLPClassifier(
            (16,), solver="lbfgs", alpha=point["penalty"], max_iter=60, random_state=seed
        )
        return Network(tuple(model.fit(design, event).coefs_), tuple(model.intercepts_))


class Perceptron(Learner):
    """The pulmonary embolism study's network: one hidden layer, trained by Adam."""

    title = "Multilayer perceptron"
    most_rows = 20_000

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Network:
        model = MLPClassifier((point["units"],), max_iter=300, tol=1e-3, random_state=seed)
        return Network(tuple(model.fit(design, event).coefs_), tuple(model.intercepts_))


class NaiveBayes(Learner):
    title = "Naive Bayes"

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Gaussians:
        model = GaussianNB(var_smoothing=point["smoothing"]).fit(design, event)
        return Gaussians(model.theta_, model.var_, float(logit(event.mean())))


class Neighbours(Learner):
    title = "Nearest neighbours"
    most_rows = 2000

    def fit(
        self, design: np.ndarray, event: np.ndarray, point: Point, seed: int
    ) -> functions.Neighbours:
        by_distance = point["weights"] == "distance"
        return functions.Neighbours(
            design, event.astype(np.uint8), point["neighbours"], point["metric"], by_distance
        )


class SVM(Learner):
    """With an RBF kernel. A fold's distances are found once, for every cost and gamma."""

    title = "SVM"
    most_rows = 1500

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> SupportVectors:
        gamma = point["gamma"] / design.var(axis=0).sum()
        model = _solved(np.exp(-gamma * squared_distances(design, design)), event, point)
        return SupportVectors(
            design[model.support_], model.dual_coef_[0], float(model.intercept_[0]), gamma
        )

    def tried(self, part: Part, point: Point, rounds: Sequence[int | None], seed: int) -> Tried:
        if "distances" not in part.shared:
            squares = squared_distances(np.vstack([part.design, part.unseen]), part.design)
            part.shared["distances"] = squares / -part.design.var(axis=0).sum()
        among, unseen = np.split(part.shared["distances"], [len(part.design)])
        model = _solved(np.exp(point["gamma"] * among), part.event, point)
        similar = np.exp(point["gamma"] * unseen[:, model.support_])
        return Tried([similar @ model.dual_coef_[0] + model.intercept_[0]])


def _solved(kernel: np.ndarray, event: np.ndarray, point: Point) -> SVC:
    return SVC(C=point["cost"], kernel="precomputed", class_weight="balanced").fit(kernel, event)


class Supplied(Learner):
    """A user's own scikit-learn classifier, or pipeline."""

    def __init__(self, estimator: Any) -> None:
        last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
        self.title, self._estimator = type(last).__name__, estimator

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        return seeded(self._estimator, seed).fit(design, event.astype(int))

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return functions.margins_of(fitted, rows)

    def stored(self, fitted: Any) -> functions.Supplied:
        return functions.Supplied.of(fitted)
