"""A recipe as one scikit-learn pipeline: score -> selection -> imputation -> learner."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from models.boosting import TunedXGBoost
from models.contest import TunedLearners
from models.dataset import BATCH, Dataset
from models.imputer import ForestImputer
from models.predictors import ClinicalEncoder, is_category
from models.settings import Recipe
from models.supplied_selector import SuppliedSelector, seeded
from selection.agreement import AgreementFilter
from selection.boruta import BorutaSelector
from selection.combat import ComBat
from selection.lasso import LassoScore
from selection.linear import SCORE
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.score import RadiomicsScore
from selection.stability import StabilityFilter

# The best of twenty shuffled copies is a bar that drops weak descriptors, which help together.
_AMONG_DESCRIPTORS = 75


class Offered(NamedTuple):
    """The predictors that Boruta chooses from, with the score cross-fitted.

    `copies` holds the (rows, changes) values of those that a change of the image moves.
    """

    table: pd.DataFrame
    copies: dict[str, np.ndarray]

    def of_only(self, names: list[str]) -> "Offered":
        return Offered(
            self.table[names], {it: self.copies[it] for it in names if it in self.copies}
        )

    def stacked_copies(self) -> np.ndarray | None:
        if not self.copies:
            return None
        columns = (self.copies.get(name, it.to_numpy()[:, None]) for name, it in self.table.items())
        return np.dstack(np.broadcast_arrays(*columns))


class Fitted(NamedTuple):
    """A pipeline; its `front`, the steps before Boruta; and what they offered in training."""

    pipeline: Pipeline
    front: Pipeline
    offered: Offered


def fit_pipeline(recipe: Recipe, data: Dataset) -> Fitted:
    """Build a fresh pipeline and fit every step of it to `data`, and to nothing else."""
    steps: list[tuple[str, Any]] = []
    if BATCH in data.table:
        combat = ComBat(BATCH, columns=data.radiomics).fit(data.table)
        steps, data = [("harmonise", combat)], _harmonised(combat, data)
    predictors = _predictors(recipe, data).set_output(transform="pandas")
    steps.append(("predictors", predictors))
    metadata = {"groups": data.patients, **data.radiomics_repeats} if data.radiomics else {}
    with config_context(enable_metadata_routing=True):
        table = predictors.fit_transform(data.table, data.event, **metadata)

    copies = {}
    if data.changes and recipe.trains_on_copies:
        own = data.repeats["copies"][..., len(data.radiomics) :]
        copies = dict(zip(data.descriptors, np.moveaxis(own, -1, 0), strict=True))
        copies |= (
            {SCORE: predictors.named_transformers_["score"].copy_scores_} if data.radiomics else {}
        )
    offered = Offered(table, copies)
    return Fitted(
        Pipeline(steps + fit_learner(recipe, data, offered).steps), Pipeline(steps), offered
    )


def fit_learner(recipe: Recipe, data: Dataset, offered: Offered) -> Pipeline:
    """Selection, imputation and the learner, fitted to some of the predictors."""
    learner, steps = recipe.learner, []
    if (selector := _fitted_selector(recipe, data, offered.table)) is not None:
        name = "boruta" if isinstance(selector, BorutaSelector) else "selector"
        steps.append((name, selector.set_output(transform="pandas")))
        offered = offered.of_only(selector.get_feature_names_out().tolist())
    categorical = [name for name in data.clinical if is_category(data.table[name])]
    if learner.imputer == "forest":
        imputer = ForestImputer(
            trees=learner.imputer_trees, categorical=categorical, random_state=recipe.seed
        )
        steps.append(("impute", imputer.set_output(transform="pandas")))
        offered = offered._replace(table=imputer.fit_transform(offered.table))
    shared: dict[str, Any] = {
        "cv": learner.tuning_folds,
        "smote": learner.smote,
        "enn": learner.enn,
    }
    shared |= {"categorical": categorical, "random_state": recipe.seed}
    if learner.is_contest:
        contest = TunedLearners(
            learner.candidates,
            estimator=learner.estimator,
            by_auc=learner.criterion == "auc",
            genetic=(learner.population, learner.generations) if learner.genetic else None,
            **shared,
        )
        return Pipeline([*steps, ("model", contest.fit(offered.table, data.event, data.patients))])
    model = TunedXGBoost(
        depths=learner.depths,
        rounds=learner.rounds,
        learning_rate=learner.learning_rate,
        linear_share=learner.linear_share,
        for_tables=learner.for_tables,
        increasing=[SCORE] if data.radiomics else [],
        one_way=data.descriptors,
        **shared,
    )
    model.fit(offered.table, data.event, data.patients, offered.stacked_copies())
    return Pipeline([*steps, ("model", model)])


def _fitted_selector(recipe: Recipe, data: Dataset, table: pd.DataFrame) -> Any:
    selection = recipe.selection
    if selection.selector is not None:
        categorical = [name in data.clinical and is_category(data.table[name]) for name in table]
        return SuppliedSelector(
            seeded(selection.selector, recipe.seed), categorical=categorical
        ).fit(table, data.event)
    if not selection.boruta:
        return None
    crowded = not table.columns.intersection(data.descriptors).empty
    percentile = selection.boruta_percentile or (_AMONG_DESCRIPTORS if crowded else 100)
    return BorutaSelector(percentile=percentile, random_state=recipe.seed).fit(
        table, data.event, data.patients
    )


def radiomics_score(recipe: Recipe, data: Dataset) -> RadiomicsScore:
    selection, seed = recipe.selection, recipe.seed
    stability = StabilityFilter(threshold=recipe.stability.threshold)
    agreement = AgreementFilter(threshold=selection.icc_threshold)
    return RadiomicsScore(
        selectors=(
            *([stability] if "copies" in data.repeats else []),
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
        ("clinical", ClinicalEncoder(), data.direct),
    ]
    return ColumnTransformer(
        [branch for branch in branches if branch[2]], verbose_feature_names_out=False
    )


def _harmonised(combat: ComBat, data: Dataset) -> Dataset:
    """A row's further measurements come from the same scanner as it does."""
    repeats = {}
    for name, values in data.radiomics_repeats.items():
        adjusted = combat.harmonisation_.apply(values, data.table[BATCH])
        repeats[name] = np.concatenate(
            [adjusted, data.repeats[name][..., len(data.radiomics) :]], -1
        )
    return replace(data, table=combat.transform(data.table), repeats=repeats)
