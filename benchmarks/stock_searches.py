"""The thrombosis recipes' searches, written plainly with scikit-learn, on the same grids."""

import numpy as np
import pandas as pd
from imblearn.combine import SMOTEENN
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from models.genetic import evolve


def _chain(sampler, learner):
    return Pipeline([("scale", StandardScaler()), ("resample", sampler), ("model", learner)])


def genetic_svm(study, data):
    forest = RandomForestRegressor(
        study.learner.imputer_trees, max_depth=10, min_samples_leaf=5, max_features="sqrt"
    )
    imputer = IterativeImputer(forest, max_iter=2, skip_complete=True)
    columns = imputer.fit_transform(pd.get_dummies(data.table).astype(float))

    def fitness(genes):
        chain = _chain(
            SMOTE(random_state=0), SVC(C=2 ** genes[0], gamma=2 ** genes[1] / columns.shape[1])
        )
        return cross_val_score(
            chain, columns, data.event, scoring="roc_auc", cv=study.learner.tuning_folds
        ).mean()

    evolve(fitness, [(-5, 10), (-7, 5)], study.learner.population, study.learner.generations, 0)


def eight_learners(study, data):
    from catboost import CatBoostClassifier
    from lightgbm import LGBMClassifier

    boosting = {"rounds": "n_estimators", "depth": "max_depth", "learning_rate": "learning_rate"}
    learners = {
        "logistic": (LogisticRegression(solver="liblinear"), {"cost": "C"}),
        "random_forest": (
            RandomForestClassifier(100),
            {"depth": "max_depth", "leaf": "min_samples_leaf"},
        ),
        "lightgbm": (LGBMClassifier(min_child_samples=30, n_jobs=1, verbose=-1), boosting),
        "gradient_boosting": (GradientBoostingClassifier(min_samples_leaf=4), boosting),
        "neighbours": (
            KNeighborsClassifier(),
            {"neighbours": "n_neighbors", "metric": "metric", "weights": "weights"},
        ),
        "xgboost": (XGBClassifier(subsample=0.8, colsample_bytree=0.8, n_jobs=1), boosting),
        "catboost": (
            CatBoostClassifier(
                border_count=32, thread_count=1, silent=True, allow_writing_files=False
            ),
            boosting,
        ),
        "network": (MLPClassifier((128, 32), batch_size=32, early_stopping=True), {}),
    }
    columns = pd.get_dummies(data.table).to_numpy(np.float64)
    for name, (learner, names) in learners.items():
        grid = {
            f"model__{theirs}": study.learner.candidates[name][ours]
            for ours, theirs in names.items()
        }
        grid |= {"model__l1_ratio": (0, 1)} if name == "logistic" else {}
        search = GridSearchCV(
            _chain(SMOTEENN(random_state=0), learner),
            grid,
            scoring="roc_auc",
            cv=study.learner.tuning_folds,
        )
        search.fit(columns, data.event.astype(int))


SEARCHES = {"picc-thrombosis": genetic_svm, "dvt": eight_learners}
