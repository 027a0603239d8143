"""One outer fold of the thyroid recipe on stock libraries, with each step's time on one core."""

import time
import warnings
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
from boruta import BorutaPy
from imblearn.over_sampling import SMOTENC
from imblearn.pipeline import make_pipeline
from scipy.stats import ttest_ind
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from xgboost import XGBClassifier

from tests.oracles.ask import ask


def one_fold(study, features, clinical, event):
    seconds = Counter()

    @contextmanager
    def timed(step):
        start = time.perf_counter()
        yield
        seconds[step] += time.perf_counter() - start

    def score(training, unseen):
        valid = features.columns[features.iloc[training].std() > 1e-9]
        own = features[valid].iloc[training]
        z = ((features[valid] - own.mean()) / own.std()).to_numpy()
        y = event[training]
        z = z[:, ttest_ind(z[training][y], z[training][~y]).pvalue < 0.05]
        job = {"criterion": "MID", "count": min(study.selection.mrmr_features, z.shape[1])}
        answer = ask("pymrmr", job, states=np.digitize(z[training], [-1, 1]), outcome=y.astype(int))
        seconds["pymrmr"] += answer["seconds"]
        z = z[:, answer["chosen"]]
        with timed("LASSO"):
            strengths = np.geomspace(0.02, 2, 100)  # the range of glmnet's path
            lasso = LogisticRegressionCV(
                Cs=strengths, cv=10, l1_ratios=[1], solver="liblinear", scoring="neg_log_loss"
            )
            return lasso.fit(z[training], y).decision_function(z[unseen])

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        rows, scores = np.arange(len(event)), np.zeros(len(event))
        score(rows, rows)
        for training, held_out in StratifiedKFold(study.selection.cross_fitting_folds).split(
            rows, event
        ):
            scores[held_out] = score(training, held_out)
        codes = {
            name: pd.factorize(it)[0]
            for name, it in clinical.select_dtypes(exclude="number").items()
        }
        table = clinical.assign(score=scores, **codes)
        table = table.fillna(table.median())
        with timed("BorutaPy"):
            boruta = BorutaPy(
                RandomForestClassifier(max_depth=7), 200, alpha=0.01, max_iter=51, random_state=0
            )
            boruta.fit(table.to_numpy(), event)
        table = table.loc[:, boruta.support_ | boruta.support_weak_]
        with timed("GridSearchCV"):
            steps = make_pipeline(
                SMOTENC([name for name in table if name in codes], random_state=0),
                XGBClassifier(learning_rate=study.learner.learning_rate, n_jobs=1),
            )
            grid = {
                "xgbclassifier__max_depth": study.learner.depths,
                "xgbclassifier__n_estimators": study.learner.rounds,
            }
            GridSearchCV(steps, grid, cv=10, scoring="neg_log_loss").fit(table, event.astype(int))
    return seconds
