"""Simulated studies whose true AUC is known: that of the final model on 5,000 new patients."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.statistics.metrics import area, auc_interval
from models.validation import validate

# The whole chain, on small grids so that hundreds of studies can be run.
RECIPE = {
    "selection": {"mrmr_features": 8, "lasso_folds": 3, "cross_fitting_folds": 3, "boruta": False},
    "learner": {"depths": [2], "rounds": [20, 50], "tuning_folds": 3},
    "analyses": {"alternatives": False, "comparators": False, "learning_curve": False},
}


class Design(NamedTuple):
    patients: int
    most_images: int
    effect: float
    features: int = 20


DESIGNS = {
    "200 patients": Design(200, 1, 0.7),
    "200 patients with 1 to 5 images": Design(200, 5, 0.7),
    "100 patients": Design(100, 1, 0.7),
    "200 patients, a strong signal": Design(200, 1, 1.2),
    "200 patients, a weak signal": Design(200, 1, 0.35),
    "200 patients, no signal": Design(200, 1, 0),
}


def cohort(rng, design):
    event = rng.permutation(design.patients) < 0.3 * design.patients
    values = rng.standard_normal((design.patients, 4 + design.features))
    values[:, [0, 1, -1, -2]] += design.effect * event[:, None]
    patients = np.repeat(
        np.arange(design.patients), rng.integers(1, design.most_images + 1, design.patients)
    )
    values = values[patients] + 0.4 * rng.standard_normal((len(patients), values.shape[1]))
    table = pd.DataFrame(values).add_prefix("x")
    return Dataset(table, tuple(table.columns[4:]), event[patients], patients)


def covers(study):
    """Whether the intervals of cross-validation and of a test on 50 patients hold the truth."""
    recipe, design, seed = study
    rng = np.random.default_rng(seed)
    training, test, everyone = (
        cohort(rng, design._replace(patients=it)) for it in (design.patients, 50, 5000)
    )
    found = validate(recipe, training, test)
    truth = area(found.model.explain(everyone.table).risk, everyone.event)
    intervals = (auc_interval(each) for each in (found.held_out, found.test))
    return [each["low"] <= truth <= each["high"] for each in intervals]
