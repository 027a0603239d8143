"""Recalibrating a frozen model on a new cohort."""

import numpy as np

from models.calibration import prevalence_shift, recalibrate
from models.dataset import Dataset
from models.risk_model import RiskModel
from models.settings import Recipe
from models.statistics.metrics import log_odds_of_risk
from models.statistics.sample import Sample
from models.validation import held_out_sample, outer_folds, scored_by


def recalibrated(recipe: Recipe, model: RiskModel, data: Dataset) -> tuple[RiskModel, Sample]:
    """The model with a new intercept and slope, and the cross-validated risks of doing that."""
    log_odds = log_odds_of_risk(model.risks(data.table))

    def refitted(rows: np.ndarray) -> RiskModel:
        event = data.event[rows]
        intercept, slope = map(float, recalibrate(log_odds[rows], event))
        shift = prevalence_shift(event.mean(), recipe.risk.prevalence)
        return model.recalibrated(intercept + shift, slope)

    folds = outer_folds(recipe, data)
    scored = [scored_by(refitted(fold.training), data.rows(fold.held_out)) for fold in folds]
    return refitted(np.arange(len(log_odds))), held_out_sample(recipe, data, folds, scored)
