"""The learners by name."""

from collections.abc import Iterable

from models.learners import ensembles, others
from models.learners.base import Learner
from models.learners.network import DeepNetwork

LEARNERS: dict[str, Learner] = {
    "logistic": others.Logistic(),
    "random_forest": ensembles.RandomForest(),
    "gradient_boosting": ensembles.GradientBoosting(),
    "lightgbm": ensembles.LightGBM(),
    "xgboost": ensembles.XGBoost(),
    "xgboost_with_gaps": ensembles.XGBoostWithGaps(),
    "catboost": ensembles.CatBoost(),
    "neighbours": others.Neighbours(),
    "svm": others.SVM(),
    "network": DeepNetwork(),
    "small_network": others.SmallNetwork(),
    "perceptron": others.Perceptron(),
    "decision_tree": ensembles.DecisionTree(),
    "naive_bayes": others.NaiveBayes(),
}

# What every model is compared with.
COMPARATORS = ("random_forest", "small_network", "svm", "decision_tree", "naive_bayes", "logistic")


def not_installed(names: Iterable[str]) -> list[Learner]:
    return [LEARNERS[name] for name in names if not LEARNERS[name].is_installed]
