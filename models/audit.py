"""A recipe in the leaky orders that papers use. Nothing here is ever used to make a model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from models.dataset import BATCH, Dataset
from models.learners.catalogue import LEARNERS
from models.pipeline import fit_pipeline, radiomics_score, score_of
from models.predictors import ClinicalEncoder, completed, is_category
from models.resampling import Sampler, smote, smote_enn, uncontradicted
from models.search import Search, Tuned
from models.settings import Recipe
from models.statistics.bootstrap import resample
from models.statistics.metrics import auc
from models.validation import Mapper, outer_folds, try_on
from selection.agreement import AgreementFilter
from selection.folds import patient_codes
from selection.linear import SCORE
from selection.stability import StabilityFilter

RIGHT = "Every step inside the folds"
RECIPE = "The recipe"
REAL = "real"
# What tuning on resampled rows rewards.
_CLOSE_FITS: dict[str, dict[str, float]] = {
    "svm": {"cost": 3, "gamma": 1},
    "random_forest": {"trees": 200, "depth": 12, "leaf": 1},
}

# A step done too early: it gives the recipe and data that are then cross-validated.
Leak = Callable[[Recipe, Dataset], tuple[Recipe, Dataset]]


class Order(NamedTuple):
    method: str
    name: str
    leaks: tuple[Leak, ...]
    scorer: Callable[[Recipe, Dataset, Dataset], np.ndarray]


def audit(recipe: Recipe, data: Dataset, shuffles: int, mapper: Mapper = map) -> pd.DataFrame:
    """The AUC of each order on each outcome, and its `inflation` over the method's right order."""
    once = recipe.validation.model_copy(update={"repeats": 1})
    # The leaky orders have no copies and no batches, so the right one must do without them too.
    plain = recipe.stability.model_copy(update={"train_on_copies": False})
    recipe = recipe.without_analyses().model_copy(update={"validation": once, "stability": plain})
    data = replace(data, table=data.table.drop(columns=BATCH, errors="ignore"), centres=None)
    runs = [(order, shuffle) for order in _orders(recipe, data) for shuffle in range(shuffles + 1)]
    table = pd.DataFrame(mapper(partial(_run, recipe, data), runs))
    right = table[table["order"] == RIGHT].set_index(["method", "outcome"])["value"]
    return table.assign(
        inflation=table["value"] - table.join(right.rename("right"), on=right.index.names)["right"]
    )


def _orders(recipe: Recipe, data: Dataset) -> list[Order]:
    leaks: dict[str, Leak] = {}
    if recipe.selection.boruta or not recipe.learner.is_contest:
        leaks["Selection before the split"] = _select_first
    if data.radiomics:
        leaks["Score fitted before the split"] = _score_first
    own = ("SMOTEENN", smote_enn) if recipe.learner.enn else ("SMOTE", smote)
    leaks[f"{own[0]} before the split"] = partial(_resample_first, own[1])
    if len(set(data.patients)) < len(data.patients):
        leaks["A patient's rows on both sides"] = _split_by_row
    orders = [Order(RECIPE, RIGHT, (), _by_recipe)]
    orders += [Order(RECIPE, name, (leak,), _by_recipe) for name, leak in leaks.items()]
    orders += [Order(RECIPE, "All of these", tuple(leaks.values()), _by_recipe)] * (len(leaks) > 1)
    for name, sampler, learner in (
        ("SMOTE", smote, "svm"),
        ("SMOTEENN", smote_enn, "random_forest"),
    ):
        method, early = (
            f"{LEARNERS[learner].title} with {name}",
            (partial(_resample_first, sampler),),
        )
        orders += [
            Order(method, RIGHT, (_unlearned,), partial(_by_learner, learner, sampler)),
            Order(method, f"{name} before the split", early, partial(_by_learner, learner, None)),
        ]
    return orders


def _run(recipe: Recipe, data: Dataset, run: tuple[Order, int]) -> dict[str, object]:
    order, shuffle = run
    data = _shuffled(data, np.random.default_rng([recipe.seed, shuffle])) if shuffle else data
    for leak in order.leaks:
        recipe, data = leak(recipe, data)
    risks = np.zeros(len(data.event))
    for fold in outer_folds(recipe, data):
        risks[fold.held_out] = order.scorer(
            recipe, data.rows(fold.training), data.rows(fold.held_out)
        )
    found = resample(lambda it: auc(risks, data.event, it)[:, None], data.patients, recipe.seed)
    outcome = f"shuffle {shuffle}" if shuffle else REAL
    return {
        "method": order.method,
        "order": order.name,
        "outcome": outcome,
        **found.frame().iloc[0],
    }


def _shuffled(data: Dataset, random: np.random.Generator) -> Dataset:
    """All of a patient's rows get another patient's outcome, so that they stay alike."""
    codes = patient_codes(data.patients, len(data.event))
    outcomes = np.bincount(codes, weights=data.event) / np.bincount(codes)
    return replace(data, event=random.permutation(random.random(len(outcomes)) < outcomes)[codes])


def _by_recipe(recipe: Recipe, training: Dataset, unseen: Dataset) -> np.ndarray:
    return try_on(recipe, training, unseen).scored["risks"]


def _by_learner(
    name: str, sampler: Sampler | None, recipe: Recipe, training: Dataset, unseen: Dataset
) -> np.ndarray:
    """As the papers that resample do it: every column goes straight to the learner."""
    encoder, columns, categorical = _encoded(training.table)
    search = Search(columns, categorical, training.event, training.patients, sampler, recipe.seed)
    untuned = Tuned(LEARNERS[name], _CLOSE_FITS[name], np.empty(0), 0, 1, np.nan, np.nan)
    return search.refitted(untuned).margins(_finite(encoder.transform(unseen.table)))


def _select_first(recipe: Recipe, data: Dataset) -> tuple[Recipe, Dataset]:
    fitted = fit_pipeline(recipe.with_selection(boruta=True), data)
    score, kept = score_of(fitted.pipeline), set(fitted.pipeline["model"].feature_names_in_)
    features = score.formula_.features or data.radiomics if score else ()
    table = data.table[[*features, *(name for name in data.direct if name in kept)]]
    return recipe.with_selection(boruta=False), data.with_columns(table, features)


def _score_first(recipe: Recipe, data: Dataset) -> tuple[Recipe, Dataset]:
    features, repeats = data.table[list(data.radiomics)], data.radiomics_repeats
    score = radiomics_score(recipe, data).fit(features, data.event, data.patients, **repeats)
    table = data.table[data.direct].assign(**{SCORE: score.transform(features)[:, 0]})
    return recipe, data.with_columns(table)


def _resample_first(sampler: Sampler, recipe: Recipe, data: Dataset) -> tuple[Recipe, Dataset]:
    data = _only_reliable(recipe, data)
    _, columns, categorical = _encoded(data.table)
    columns = completed(columns, categorical, columns)
    more, event = smote(columns, data.event, categorical, recipe.seed)
    # A real row keeps its patient, and a synthetic one counts as a new patient.
    patients = np.append(patient_codes(data.patients, len(columns)), range(len(columns), len(more)))
    table = pd.DataFrame(more, columns=data.table.columns)
    table = table.astype(dict.fromkeys(table.columns[categorical], str))
    resampled = Dataset(table, data.radiomics, event, patients.astype(int), data.descriptors)
    if sampler is smote_enn:
        resampled = resampled.rows(uncontradicted(more, event, categorical))
    learner = recipe.learner.model_copy(update={"smote": False})
    return recipe.model_copy(update={"learner": learner}), resampled


def _only_reliable(recipe: Recipe, data: Dataset) -> Dataset:
    """Synthetic rows were not measured twice, so these filters go first. They see no outcome."""
    features = data.table[list(data.radiomics)].replace([np.inf, -np.inf], np.nan).fillna(0)
    kept, repeats = np.ones(len(data.radiomics), bool), data.radiomics_repeats
    for name, step in (
        ("copies", StabilityFilter(threshold=recipe.stability.threshold)),
        ("second_reading", AgreementFilter(threshold=recipe.selection.icc_threshold)),
    ):
        if name in repeats and kept.any():
            kept[kept] = step.fit(features.loc[:, kept], None, repeats[name][..., kept]).support_
    names = tuple(features.columns[kept])
    return data.with_columns(data.table[[*names, *data.direct]], names)


def _unlearned(recipe: Recipe, data: Dataset) -> tuple[Recipe, Dataset]:
    """No leak: the same columns as the learner gets after early resampling."""
    return recipe, _only_reliable(recipe, data)


def _split_by_row(recipe: Recipe, data: Dataset) -> tuple[Recipe, Dataset]:
    return recipe, replace(data, patients=np.arange(len(data.event)))


def _encoded(table: pd.DataFrame) -> tuple[ClinicalEncoder, np.ndarray, np.ndarray]:
    encoder = ClinicalEncoder().fit(table)
    categorical = np.array([is_category(column) for _, column in table.items()])
    return encoder, _finite(encoder.transform(table)), categorical


def _finite(columns: np.ndarray) -> np.ndarray:
    return np.where(np.isinf(columns), np.nan, columns)
