"""A recipe as one scikit-learn pipeline: score -> Boruta -> XGBoost."""

from typing import NamedTuple

import pandas as pd
from sklearn import config_context
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from models.boosting import TunedXGBoost
from models.dataset import Dataset
from models.predictors import ClinicalEncoder, is_category
from models.settings import Recipe
from selection.agreement import AgreementFilter
from selection.boruta import BorutaSelector
from selection.lasso import SCORE, LassoScore
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.score import RadiomicsScore


class Fitted(NamedTuple):
    """A pipeline, and the predictors that its first step offered: the score is cross-fitted."""

    pipeline: Pipeline
    offered: pd.DataFrame


def fit_pipeline(recipe: Recipe, data: Dataset) -> Fitted:
    """Build a fresh pipeline and fit every step of it to `data`, and to nothing else."""
    predictors = _predictors(recipe, data).set_output(transform="pandas")
    metadata = {"groups": data.patients, **data.repeats} if data.radiomics else {}
    with config_context(enable_metadata_routing=True):
        offered = predictors.fit_transform(data.table, data.event, **metadata)
    learner = fit_learner(recipe, data, offered)
    return Fitted(Pipeline([("predictors", predictors), *learner.steps]), offered)


def fit_learner(recipe: Recipe, data: Dataset, offered: pd.DataFrame) -> Pipeline:
    """The steps after the first, fitted to some of the predictors that it offered."""
    learner, seed = recipe.learner, recipe.seed
    model = TunedXGBoost(
        depths=learner.depths,
        rounds=learner.rounds,
        learning_rate=learner.learning_rate,
        cv=learner.tuning_folds,
        smote=learner.smote,
        categorical=[name for name in data.clinical if is_category(data.table[name])],
        increasing=[SCORE] if data.radiomics else [],
        random_state=seed,
    )
    boruta = [("boruta", BorutaSelector(random_state=seed))] if recipe.selection.boruta else []
    with config_context(enable_metadata_routing=True):
        steps = Pipeline([*boruta, ("model", model)]).set_output(transform="pandas")
        return steps.fit(offered, data.event, groups=data.patients)


def radiomics_score(recipe: Recipe, data: Dataset) -> RadiomicsScore:
    selection, seed = recipe.selection, recipe.seed
    agreement = AgreementFilter(threshold=selection.icc_threshold)
    return RadiomicsScore(
        selectors=(
            ModeratedTTest(alpha=selection.t_test_alpha),
            *([agreement] if "second_reading" in data.repeats else []),
            MRMRSelector(
                n_features=selection.mrmr_features,
                criterion=selection.mrmr_criterion,
                engine=selection.mrmr_engine,
            ),
        ),
        lasso=LassoScore(cv=selection.lasso_folds, rule=selection.lasso_rule, random_state=seed),
        cv=selection.cross_fitting_folds,
        random_state=seed,
    )


def score_of(pipeline: Pipeline) -> RadiomicsScore | None:
    return pipeline["predictors"].named_transformers_.get("score")


def _predictors(recipe: Recipe, data: Dataset) -> ColumnTransformer:
    branches = [
        ("score", radiomics_score(recipe, data), list(data.radiomics)),
        ("clinical", ClinicalEncoder(), data.clinical),
    ]
    return ColumnTransformer(
        [branch for branch in branches if branch[2]], verbose_feature_names_out=False
    )
