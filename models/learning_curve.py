"""How the AUC grows with the patients: the whole pipeline, refitted to parts of each fold."""

from dataclasses import replace

import numpy as np
import pandas as pd

from models.dataset import Dataset
from models.settings import Recipe
from models.statistics.metrics import auc_interval
from models.validation import Fold, Validated, outer_folds
from selection.folds import patient_folds

_QUARTERS = (1, 2)
_FEWEST_PER_CLASS = 6


def smaller_folds(recipe: Recipe, data: Dataset) -> list[Fold]:
    """The first repeat's folds with a quarter of their training patients, and then with half."""
    folds = [fold for fold in outer_folds(recipe, data) if fold.repeat == 1]
    sizes = [[_part_of(fold, quarters, recipe, data) for fold in folds] for quarters in _QUARTERS]
    return [part for parts in sizes if all(_is_enough(it, data) for it in parts) for part in parts]


def learning_curve(data: Dataset, validated: Validated) -> pd.DataFrame:
    """For each number of training patients, the mean `apparent` AUC and the held-out one."""
    whole = [
        each for each in zip(validated.folds, validated.trials, strict=True) if each[0].repeat == 1
    ]
    fits, records = [*validated.extra, *whole], []
    for start in range(0, len(fits), len(whole)):
        risks, sizes, apparent = np.zeros((1, len(data.event))), [], []
        for fold, trial in fits[start : start + len(whole)]:
            risks[0, fold.held_out] = trial.scored["risks"]
            sizes.append(len(set(data.patients[fold.training])))
            apparent.append(trial.apparent_auc)
        held_out = auc_interval(replace(validated.held_out, risks=risks)).to_dict()
        records.append({"patients": np.mean(sizes), "apparent": np.mean(apparent)} | held_out)
    return pd.DataFrame(records)


def _part_of(fold: Fold, quarters: int, recipe: Recipe, data: Dataset) -> Fold:
    rows = fold.training
    splits = patient_folds(data.event[rows], data.patients[rows], 4, recipe.seed)
    chosen = np.concatenate([quarter for _, quarter in splits[:quarters]])
    return fold._replace(training=rows[np.sort(chosen)])


def _is_enough(fold: Fold, data: Dataset) -> bool:
    event, patients = data.event[fold.training], data.patients[fold.training]
    return min(len(set(patients[side])) for side in (event, ~event)) >= _FEWEST_PER_CLASS
