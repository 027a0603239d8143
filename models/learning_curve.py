"""How the AUC grows with the patients: the whole pipeline, refitted to parts of each fold."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.settings import Recipe
from models.statistics.metrics import auc_interval
from models.validation import Fold, Mapper, Trial, Validated, try_on
from selection.folds import patient_folds

_QUARTERS = (1, 2)
_FEWEST_PER_CLASS = 6


def learning_curve(
    recipe: Recipe, data: Dataset, validated: Validated, mapper: Mapper = map
) -> pd.DataFrame:
    """For each number of training patients, the mean `apparent` AUC and the held-out one."""
    folds = [fold for fold in validated.folds if fold.repeat == 1]
    sizes = [[_part_of(fold, quarters, recipe, data) for fold in folds] for quarters in _QUARTERS]
    sizes = [parts for parts in sizes if all(_is_enough(part, data) for part in parts)]
    fit = partial(_fit_part, recipe.without_analyses(), data)
    trials = iter(list(mapper(fit, [part for parts in sizes for part in parts])))

    records = []
    for parts in [*sizes, folds]:
        risks, apparent = np.zeros((1, len(data.event))), []
        for part, trial in zip(parts, validated.trials if parts is folds else trials, strict=False):
            risks[0, part.held_out] = trial.scored["risks"]
            apparent.append(trial.apparent_auc)
        patients = np.mean([len(set(data.patients[part.training])) for part in parts])
        held_out = auc_interval(replace(validated.held_out, risks=risks)).to_dict()
        records.append({"patients": patients, "apparent": np.mean(apparent)} | held_out)
    return pd.DataFrame(records)


def _part_of(fold: Fold, quarters: int, recipe: Recipe, data: Dataset) -> Fold:
    rows = fold.training
    splits = patient_folds(data.event[rows], data.patients[rows], 4, recipe.seed)
    chosen = np.concatenate([quarter for _, quarter in splits[:quarters]])
    return fold._replace(training=rows[np.sort(chosen)])


def _is_enough(fold: Fold, data: Dataset) -> bool:
    event, patients = data.event[fold.training], data.patients[fold.training]
    return min(len(set(patients[side])) for side in (event, ~event)) >= _FEWEST_PER_CLASS


def _fit_part(recipe: Recipe, data: Dataset, fold: Fold) -> Trial:
    return try_on(recipe, data.rows(fold.training), data.rows(fold.held_out))
