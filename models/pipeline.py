"""A recipe as one scikit-learn pipeline: score -> Boruta -> XGBoost."""

from sklearn import config_context
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from models.boosting import TunedXGBoost
from models.dataset import Dataset
from models.predictors import ClinicalEncoder, is_category
from models.settings import Recipe
from selection.boruta import BorutaSelector
from selection.lasso import SCORE, LassoScore
from selection.moderated_t import ModeratedTTest
from selection.mrmr import MRMRSelector
from selection.score import RadiomicsScore


def fit_pipeline(recipe: Recipe, data: Dataset) -> Pipeline:
    """Build a fresh pipeline and fit every step of it to `data`, and to nothing else."""
    with config_context(enable_metadata_routing=True):
        return _build(recipe, data).fit(data.table, data.event, groups=data.patients)


def _build(recipe: Recipe, data: Dataset) -> Pipeline:
    selection, learner, seed = recipe.selection, recipe.learner, recipe.seed
    score = RadiomicsScore(
        selectors=(
            ModeratedTTest(alpha=selection.t_test_alpha),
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
    branches = [
        ("score", score, list(data.radiomics)),
        ("clinical", ClinicalEncoder(), data.clinical),
    ]
    predictors = ColumnTransformer(
        [branch for branch in branches if branch[2]], verbose_feature_names_out=False
    )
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
    boruta = [("boruta", BorutaSelector(random_state=seed))] if selection.boruta else []
    steps = [("predictors", predictors), *boruta, ("model", model)]
    return Pipeline(steps).set_output(transform="pandas")
