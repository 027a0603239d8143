"""Fitting the five models to some rows and to nothing else; and cross-validating all six."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from models.black_box import reference_rows
from models.design import Design
from models.imputer import ForestImputer
from models.landmarks.boosters import tuned_booster
from models.landmarks.cox import Cox
from models.landmarks.encoding import Encoding, Landmarks, carried, encoded
from models.landmarks.follow_up import FollowUp
from models.landmarks.forests import Forests
from models.landmarks.superlearner import MEMBERS, SUPERLEARNER, Member, Superlearner, weighted
from models.landmarks.supermodel import Terms, fit_supermodel
from models.landmarks.tuning import BUDGETS, Budget, Labelled, Searched, log_losses, some_patients
from models.predictors import Predictor
from models.settings import LandmarkSettings, Recipe
from models.validation import Mapper
from selection.folds import patient_codes, patient_folds

_REFERENCE_ROWS = 8
_PENALTIES, _PENALTY_FOLDS = (1, 10, 30, 100, 300, 1000, 3000), 3


class Fitted(NamedTuple):
    """`model` has equal weights until the held-out risks have set them."""

    model: Superlearner
    causes: list[Cox]
    penalty: float
    searches: dict[str, Searched]


@dataclass(frozen=True)
class Validated:
    """The fit to every training row; and each row's held-out `risks` by model, and its fold."""

    final: Fitted
    risks: dict[str, np.ndarray]
    folds: np.ndarray


def validate(recipe: Recipe, data: Landmarks, mapper: Mapper = map) -> Validated:
    """A fold's superlearner is weighted by the other folds' held-out risks alone."""
    follow_up = data.follow_up
    splits = patient_folds(follow_up.event, data.patients, recipe.validation.folds, recipe.seed)
    final, *parts = mapper(partial(_try_fold, recipe, data), [None, *splits])
    risks, folds = np.empty((len(MEMBERS) + 1, len(data.patients))), np.zeros_like(data.patients)
    for number, ((_, held_out), part) in enumerate(zip(splits, parts, strict=True), start=1):
        risks[:-1, held_out], folds[held_out] = part, number
    for training, held_out in splits:
        weights = stack(risks[:-1, training], follow_up.rows(training))
        risks[-1, held_out] = weighted(weights, list(risks[:-1, held_out]))
    final = final._replace(model=replace(final.model, weights=stack(risks[:-1], follow_up)))
    return Validated(final, dict(zip((*MEMBERS, SUPERLEARNER), risks, strict=True)), folds)


def stack(risks: np.ndarray, follow_up: FollowUp) -> tuple[float, ...]:
    """Non-negative least squares on (models, rows) risks, scaled to add up to one."""
    roots = np.sqrt(follow_up.weights)
    weights = nnls((risks * roots).T, follow_up.event * roots)[0]
    weights = weights if weights.any() else np.ones(len(risks))
    return tuple((weights / weights.sum()).tolist())


def _try_fold(
    recipe: Recipe, data: Landmarks, split: tuple[np.ndarray, np.ndarray] | None
) -> Fitted | np.ndarray:
    if split is None:
        return fit_models(recipe, data)
    model, unseen = fit_models(recipe, data.rows(split[0])).model, data.rows(split[1])
    risks = model.risks_of_each(model.encoding(unseen.table, unseen.episodes))
    return np.array([risks[name] for name in MEMBERS])


def fit_models(recipe: Recipe, data: Landmarks) -> Fitted:
    settings, seed, follow_up = recipe.landmarks, recipe.seed, data.follow_up
    budget = BUDGETS[settings.budget]
    encoding = _fit_encoding(data, budget, seed)
    rows = encoding(data.table, data.episodes)
    known = Labelled(
        rows, follow_up.classes, follow_up.causes + 1, follow_up.weights, data.patients
    )
    known = known.rows(~follow_up.is_censored) if follow_up.is_censored.any() else known
    sample, everything = known.at_most(budget.rows, seed), np.arange(rows.shape[1])
    limited = _limited(settings, encoding, sample)

    logged, interacting = encoding.marks(data.logged), encoding.marks(settings.interactions)
    # A category's first level is what the others are set against.
    columns = limited[(limited > 0) & (np.take(encoding.design.levels, limited) != 0)]
    terms = Terms.of(rows, follow_up.landmark, columns, logged, interacting)
    clusters = patient_codes(data.patients, len(rows))
    if (penalty := settings.penalty) is None:
        some = np.flatnonzero(some_patients(follow_up.event, data.patients, budget.rows, seed))
        penalty = _best_penalty(rows[some], follow_up.rows(some), data.patients[some], terms, seed)
    supermodel, causes = fit_supermodel(rows, follow_up, terms, penalty, clusters)

    forests = Forests(known, sample, budget, seed)
    boost = partial(tuned_booster, known, sample, budget=budget, device=settings.device, seed=seed)
    tuned: list[tuple[Member, Searched]] = [
        forests.tuned(limited, selects=False),
        forests.tuned(everything, selects=True),
        boost(limited),
    ]
    tuned.append(tuned[-1] if len(limited) == len(everything) else boost(everything))
    members = dict(zip(MEMBERS, [supermodel, *(member for member, _ in tuned)], strict=True))
    searches = dict(zip(MEMBERS[1:], (found for _, found in tuned), strict=True))

    values = encoded(encoding.predictors, data.table.iloc[:: len(rows) // budget.rows + 1])
    reference = encoding.design(reference_rows(encoding.imputation(values), seed, _REFERENCE_ROWS))
    equal = (1 / len(members),) * len(members)
    return Fitted(Superlearner(encoding, members, equal, reference), causes, penalty, searches)


def _best_penalty(
    rows: np.ndarray, follow_up: FollowUp, patients: np.ndarray, terms: Terms, seed: int
) -> float:
    """An event is in the rows of several landmarks, so without one few events seem to be many."""
    losses = np.zeros(len(_PENALTIES))
    for training, held_out in patient_folds(follow_up.event, patients, _PENALTY_FOLDS, seed):
        own, unseen = follow_up.rows(training), follow_up.rows(held_out)
        for turn, penalty in enumerate(_PENALTIES):
            risks = fit_supermodel(rows[training], own, terms, penalty).model.risks(rows[held_out])
            losses[turn] += follow_up.weights[held_out] @ log_losses(risks, unseen.event)
    return _PENALTIES[losses.argmin()]


def _fit_encoding(data: Landmarks, budget: Budget, seed: int) -> Encoding:
    predictors = tuple(Predictor.of(column) for _, column in data.table.items())
    predictors = tuple(it if it.levels != () else replace(it, levels=("",)) for it in predictors)
    sample = data.rows(some_patients(data.follow_up.event, data.patients, budget.rows, seed))
    values = encoded(predictors, sample.table)
    imputer = ForestImputer(
        trees=budget.imputer_trees,
        most_sweeps=budget.imputer_sweeps,
        categorical=[each.name for each in predictors if each.levels],
        random_state=seed,
    )
    imputer.fit(
        pd.DataFrame(values, columns=list(data.table)), None, carried(values, sample.episodes)
    )
    numbers = [(index, -1) for index, each in enumerate(predictors) if each.levels is None]
    levels = [
        (index, it) for index, each in enumerate(predictors) for it in range(len(each.levels or ()))
    ]
    sources, codes = zip(*numbers, *levels, strict=True)
    design = Design(sources, codes, (0.0,) * len(numbers), (1.0,) * len(numbers))
    return Encoding(predictors, imputer.imputation_, design)


def _limited(settings: LandmarkSettings, encoding: Encoding, sample: Labelled) -> np.ndarray:
    """The design's columns of the named predictors, or of those that go most with the event."""
    names, predictors = settings.limited, encoding.predictors
    if names is None:
        event = sample.classes == 1
        gaps = sample.design[event].mean(axis=0) - sample.design[~event].mean(axis=0)
        strengths = np.zeros(len(predictors))
        np.maximum.at(
            strengths,
            list(encoding.design.sources),
            np.abs(gaps) / np.maximum(sample.design.std(axis=0), 1e-9),
        )
        strongest = np.argsort(-strengths, kind="stable")[: settings.limited_count]
        names = tuple(predictors[it].name for it in strongest)
    return np.flatnonzero(encoding.marks((predictors[0].name, *names, *settings.interactions)))
