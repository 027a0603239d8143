"""PICC-related thrombosis: an RBF SVM that a genetic algorithm tunes."""

from typing import Any

RECIPE: dict[str, Any] = {
    "test": {"share": 0.3},
    "selection": {"boruta": False},
    "learner": {
        "imputer": "forest",
        "smote": True,
        "candidates": ["svm"],
        "genetic": True,
        "criterion": "auc",
        "tuning_folds": 3,
    },
}
