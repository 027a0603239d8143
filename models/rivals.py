"""The models that ours is compared with, each fitted to the same rows of the same fold."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from models.calibration import prevalence_shift
from models.comparators import LEARNERS, Comparison
from models.dataset import Dataset
from models.pipeline import Fitted, fit_learner, fit_pipeline
from models.resampling import smote
from models.settings import LearnerSettings, Recipe
from selection.lasso import SCORE

CLINICAL, RADIOMICS = "Clinical only", "Radiomics only"
SIZE, ACQUISITION = "Size only", "Acquisition only"
SCORE_ALONE = "Radiomics score alone"
ALTERNATIVES = (CLINICAL, RADIOMICS, SCORE_ALONE, SIZE, ACQUISITION)


def rival_risks(
    recipe: Recipe, fitted: Fitted, training: Dataset, unseen: Dataset, new: pd.DataFrame
) -> dict[str, np.ndarray]:
    """Our learner on fewer predictors, and other learners on the predictors that Boruta kept.

    `new` is what the pipeline's front makes of the `unseen` rows.
    """
    offered = fitted.offered
    found = {}
    if recipe.analyses.alternatives:
        without_boruta = recipe.with_selection(boruta=False)
        if training.measured and (clinical := training.clinical):
            of_image = [name for name in new if name not in clinical]
            for name, own, names in (
                (CLINICAL, recipe, clinical),
                (RADIOMICS, without_boruta, of_image),
            ):
                learner = fit_learner(own, training, offered.of_only(names))
                found[name] = learner.predict_proba(new[names])[:, 1]
        if training.radiomics:
            found[SCORE_ALONE] = expit(new[SCORE].to_numpy())
        # A few columns have no use for a paper's large grid.
        plain = without_boruta.model_copy(update={"learner": LearnerSettings()})
        for name, table in training.simple.items():
            pipeline = fit_pipeline(plain, training.with_columns(table)).pipeline
            found[name] = pipeline.predict_proba(unseen.simple[name])[:, 1]
    if recipe.analyses.comparators:
        model = fitted.pipeline["model"]
        kept = model.feature_names_in_[model.order_]
        comparison = Comparison(
            offered.table[kept].to_numpy(np.float64),
            np.array(model.trees_.categorical),
            training.event,
            training.patients,
            smote if recipe.learner.smote else None,
            recipe.seed,
        )
        found |= comparison.risks(LEARNERS, new[kept].to_numpy(np.float64))
    if recipe.risk.prevalence is None:
        return found
    shift = prevalence_shift(training.event.mean(), recipe.risk.prevalence)
    return {name: expit(logit(risks) + shift) for name, risks in found.items()}
