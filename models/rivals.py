"""The models that ours is compared with, each fitted to the same rows of the same fold."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from models.calibration import prevalence_shift
from models.dataset import Dataset
from models.learners.catalogue import COMPARATORS, LEARNERS
from models.learners.grids import grid_of
from models.pipeline import Fitted, fit_learner, fit_pipeline
from models.resampling import sampler_for
from models.search import Search
from models.settings import LearnerSettings, Recipe
from selection.linear import SCORE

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
        without_boruta = recipe.with_selection(boruta=False, selector=None)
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
        found |= _other_learners(recipe, fitted, training, new)
    if training.added is not None and (recipe.analyses.alternatives or recipe.analyses.comparators):
        found[f"With {', '.join(training.added).replace('_', ' ')}"] = _with_added(
            recipe, fitted, training, unseen
        )
    if recipe.risk.prevalence is None:
        return found
    shift = prevalence_shift(training.event.mean(), recipe.risk.prevalence)
    return {name: expit(logit(risks) + shift) for name, risks in found.items()}


def _with_added(recipe: Recipe, fitted: Fitted, training: Dataset, unseen: Dataset) -> np.ndarray:
    """Of several candidates, only the one that this fold chose."""
    winner = getattr(fitted.pipeline["model"], "winner_", None)
    grids = recipe.learner.candidates.items()
    chosen = {name: grid for name, grid in grids if winner and LEARNERS[name] is winner.learner}
    recipe = recipe.model_copy(
        update={"learner": recipe.learner.model_copy(update={"candidates": chosen})}
    )
    table, new = (pd.concat([it.table, it.added], axis=1) for it in (training, unseen))
    return fit_pipeline(recipe, replace(training, table=table)).pipeline.predict_proba(new)[:, 1]


def _other_learners(
    recipe: Recipe, fitted: Fitted, training: Dataset, new: pd.DataFrame
) -> dict[str, np.ndarray]:
    """The candidates, if the recipe has several; or else some familiar learners."""
    pipeline, model = fitted.pipeline, fitted.pipeline["model"]
    offered, new = (each[model.feature_names_in_] for each in (fitted.offered.table, new))
    if "impute" in pipeline.named_steps:
        offered, new = map(pipeline["impute"].transform, (offered, new))
    own = [each.learner for each in getattr(model, "tuned_", ())]
    if len(own) > 1:
        return model.risks_of_each(new)
    columns, unseen = (each.to_numpy(np.float64)[:, model.order_] for each in (offered, new))
    sampler, categorical = (
        sampler_for(recipe.learner.smote, recipe.learner.enn),
        np.array(model.learner_.categorical),
    )
    search = Search(columns, categorical, training.event, training.patients, sampler, recipe.seed)
    tuned = (
        search.on_grid(LEARNERS[name], grid_of(name))
        for name in COMPARATORS
        if LEARNERS[name] not in own
    )
    return {each.learner.title: search.refitted(each).risks(unseen) for each in tuned}
