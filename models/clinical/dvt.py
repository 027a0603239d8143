"""Deep vein thrombosis after fractures: eight learners, on grids that hold the paper's winners."""

from typing import Any

RECIPE: dict[str, Any] = {
    "test": {"share": 0.3},
    "selection": {"boruta": False},
    "learner": {
        "smote": True,
        "enn": True,
        "criterion": "auc",
        "tuning_folds": 3,
        "candidates": {
            "logistic": {"cost": (0.01, 0.1, 1, 10), "penalty": ("l1", "l2")},
            "random_forest": {"trees": 100, "depth": (5, 30), "leaf": (1, 4)},
            "lightgbm": {"rounds": (50, 100, 200), "depth": (3, 10), "leaves": 31, "leaf": 30},
            "gradient_boosting": {"rounds": (25, 50, 100, 200, 300), "depth": 3, "leaf": 4},
            "neighbours": {
                "neighbours": (3, 7, 15),
                "metric": ("manhattan", "euclidean"),
                "weights": ("uniform", "distance"),
            },
            "xgboost": {
                "rounds": (50, 100, 200),
                "depth": (3, 5),
                "subsample": 0.8,
                "column_share": 0.8,
            },
            "catboost": {"rounds": (25, 50, 100), "learning_rate": 0.2, "depth": (2, 4), "l2": 1},
            "network": {},
        },
    },
    "analyses": {"correlation": True},
}
