"""Outer cross-validation and the test set: each fit sees none of the patients that it scores."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.pipeline import Pipeline

from models.calibration import prevalence_shift
from models.classifier import RiskClassifier
from models.dataset import Dataset
from models.pipeline import fit_pipeline, score_of
from models.risk_groups import cutoff_for, group_of
from models.risk_model import RiskModel
from models.rivals import rival_risks
from models.settings import Recipe, RiskSettings
from models.statistics.metrics import area
from models.statistics.sample import Sample, weights_for
from selection.folds import centre_folds, patient_folds
from selection.linear import SCORE, Formula

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]

_CALLED = "positive by "


class Fold(NamedTuple):
    repeat: int
    number: int
    training: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Trial:
    """One fit, and what it made of the rows that it had not seen.

    `formula` is the radiomics score's, whether or not Boruta kept the score.
    """

    predictors: tuple[str, ...]
    winner: str | None  # among the candidates
    formula: Formula | None
    apparent_auc: float
    scored: dict[str, np.ndarray]
    rivals: dict[str, np.ndarray]
    changed: dict[str, np.ndarray]
    kept: tuple[Pipeline, RiskModel] | None


@dataclass(frozen=True)
class Validated:
    """The pipeline fitted to every training row, and what the recipe did on rows that it never saw.

    `scores` are the training rows' held-out radiomics scores, as (repeats, rows); `changed`, their
    held-out risks under each change of the images.
    """

    pipeline: Pipeline
    model: RiskModel
    folds: list[Fold]
    trials: list[Trial]
    extra: list[tuple[Fold, Trial]]
    held_out: Sample
    scores: np.ndarray | None
    changed: dict[str, np.ndarray]
    test: Sample | None
    test_scores: np.ndarray | None


def outer_folds(recipe: Recipe, data: Dataset) -> list[Fold]:
    if data.centres is not None:
        splits = centre_folds(data.centres, data.patients)
        return [Fold(1, number, *split) for number, split in enumerate(splits, start=1)]
    seeds = np.random.SeedSequence(recipe.seed).generate_state(recipe.validation.repeats)
    return [
        Fold(repeat, number, *split)
        for repeat, seed in enumerate(seeds.tolist(), start=1)
        for number, split in enumerate(
            patient_folds(data.event, data.patients, recipe.validation.folds, seed), start=1
        )
    ]


def validate(
    recipe: Recipe,
    data: Dataset,
    test: Dataset | None = None,
    mapper: Mapper = map,
    extra: Sequence[Fold] = (),
) -> Validated:
    """Fit the final pipeline and every fold. `mapper` is an ordered, perhaps parallel, `map`.

    The `extra` folds count in no figure. They come along so that no core waits for the last fit.
    """
    folds, plain = outer_folds(recipe, data), recipe.without_analyses()
    fits = [(recipe, None), *((recipe, it) for it in folds), *((plain, it) for it in extra)]
    final, *trials = mapper(partial(_try_fold, data, test), fits)
    trials, others = trials[: len(folds)], list(zip(extra, trials[len(folds) :], strict=True))
    held_out = replace(
        held_out_sample(recipe, data, folds, [each.scored for each in trials]),
        rivals=_by_repeat(folds, [each.rivals for each in trials]),
    )
    scores = _by_repeat(folds, [each.scored for each in trials]).get("scores")
    tested = _sample(recipe, test, final.scored, final.rivals) if test else None
    changed = _by_repeat(folds, [each.changed for each in trials])
    pipeline, model = final.kept
    return Validated(
        pipeline,
        model,
        folds,
        trials,
        others,
        held_out,
        scores,
        changed,
        tested,
        final.scored.get("scores"),
    )


def try_on(
    recipe: Recipe, training: Dataset, unseen: Dataset | None, *, keep: bool = False
) -> Trial:
    """Fit to `training` alone and score `unseen`. Only with `keep` does the model come back."""
    fitted = fit_pipeline(recipe, training)
    model, score = RiskModel.of(fitted.pipeline).under(recipe.risk), score_of(fitted.pipeline)
    cutoffs = _at_the_sensitivity(recipe.risk, fitted.pipeline["model"])
    model = replace(model, threshold=cutoffs.get("", model.threshold))
    scored, rivals, changed = {}, {}, {}
    if unseen is not None:
        new = fitted.front.transform(unseen.table)
        scored, rivals = (
            scored_by(model, unseen),
            rival_risks(recipe, fitted, training, unseen, new),
        )
        scored |= {_CALLED + it: rivals[it] >= cutoffs[it] for it in cutoffs.keys() & rivals.keys()}
        if score is not None:
            scored["scores"] = new[SCORE].to_numpy()
        if unseen.changes and recipe.analyses.robustness:
            risks = model.risks_of_each(map(unseen.changed, unseen.changes))
            changed = dict(zip(unseen.changes, risks, strict=True))
    apparent = area(model.risks_of_each([training.table])[0], training.event)
    winner, kept = getattr(fitted.pipeline["model"], "winner_", None), (fitted.pipeline, model)
    names, formula = tuple(each.name for each in model.predictors), score and score.formula_
    return Trial(
        names,
        winner and winner.learner.title,
        formula,
        apparent,
        scored,
        rivals,
        changed,
        kept if keep else None,
    )


def _at_the_sensitivity(risk: RiskSettings, learner: RiskClassifier) -> dict[str, float]:
    """Each candidate's own cut-off, from inner held-out rows; unless one is fixed for all."""
    if risk.sensitivity is None or risk.cutoff:
        return {}
    shift = prevalence_shift(learner.event_share_, risk.prevalence)
    return {
        name: cutoff_for(risk.sensitivity, expit(logit(risks) + shift))
        for name, risks in learner.event_risks_.items()
    }


def sample_of(recipe: Recipe, model: RiskModel, data: Dataset) -> Sample:
    """What one frozen model makes of some rows."""
    return _sample(recipe, data, scored_by(model, data), {})


def held_out_sample(
    recipe: Recipe, data: Dataset, folds: list[Fold], scored: list[dict[str, np.ndarray]]
) -> Sample:
    return _sample(recipe, data, _by_repeat(folds, scored), {})


def _by_repeat(folds: list[Fold], parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Each fold's values for its held-out rows, gathered as (repeats, rows)."""
    places = np.hstack([np.broadcast_arrays(fold.held_out, fold.repeat) for fold in folds])
    order, repeats = np.lexsort(places), folds[-1].repeat
    return {
        name: np.concatenate([part[name] for part in parts])[order].reshape(repeats, -1)
        for name in parts[0]
    }


def _try_fold(data: Dataset, test: Dataset | None, fit: tuple[Recipe, Fold | None]) -> Trial:
    recipe, fold = fit
    if fold is None:
        return try_on(recipe, data, test, keep=True)
    return try_on(recipe, data.rows(fold.training), data.rows(fold.held_out))


def scored_by(model: RiskModel, data: Dataset) -> dict[str, np.ndarray]:
    risks = model.risks(data.table)
    return {
        "risks": risks,
        "positive": risks >= model.threshold,
        "groups": group_of(risks, model.cutoffs),
    }


def _sample(
    recipe: Recipe, data: Dataset, scored: dict[str, np.ndarray], rivals: dict[str, np.ndarray]
) -> Sample:
    risks, positive, groups = (np.atleast_2d(scored[it]) for it in ("risks", "positive", "groups"))
    weights = weights_for(data.event, recipe.risk.prevalence)
    rivals = {name: np.atleast_2d(each) for name, each in rivals.items()}
    calls = {
        name.removeprefix(_CALLED): np.atleast_2d(it)
        for name, it in scored.items()
        if name.startswith(_CALLED)
    }
    return Sample(
        data.event, data.patients, risks, positive, groups, weights, recipe.seed, rivals, calls
    )
