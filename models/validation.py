"""Outer cross-validation: each fold refits the whole pipeline without its patients."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from models.dataset import Dataset
from models.pipeline import fit_pipeline
from models.risk_model import RiskModel
from models.settings import Recipe
from selection.folds import patient_folds

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


class Fold(NamedTuple):
    repeat: int
    number: int
    training: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Validated:
    """The pipeline fitted to every row, and what the same recipe did on rows that it never saw.

    `held_out` has `row, repeat, fold, risk, risk_group`, ordered by repeat and row.
    """

    pipeline: Pipeline
    fold_models: list[RiskModel]
    held_out: pd.DataFrame

    def risks(self) -> np.ndarray:
        """(repeats, rows) held-out risks."""
        return self.held_out.pivot(index="repeat", columns="row", values="risk").to_numpy()


def outer_folds(recipe: Recipe, data: Dataset) -> list[Fold]:
    seeds = np.random.SeedSequence(recipe.seed).generate_state(recipe.validation.repeats)
    return [
        Fold(repeat, number, *split)
        for repeat, seed in enumerate(seeds.tolist(), start=1)
        for number, split in enumerate(
            patient_folds(data.event, data.patients, recipe.validation.folds, seed), start=1
        )
    ]


def validate(recipe: Recipe, data: Dataset, mapper: Mapper = map) -> Validated:
    """Fit the final pipeline and every fold. `mapper` is an ordered, perhaps parallel, `map`."""
    folds = outer_folds(recipe, data)
    samples = [np.arange(len(data.event)), *(fold.training for fold in folds)]
    final, *fitted = mapper(partial(_fit_rows, recipe, data), samples)
    models = [RiskModel.of(pipeline) for pipeline in fitted]
    parts = []
    for fold, model in zip(folds, models, strict=True):
        scored = model.explain(data.table.iloc[fold.held_out])
        place = {"row": fold.held_out, "repeat": fold.repeat, "fold": fold.number}
        parts.append(pd.DataFrame(place | {"risk": scored.risk, "risk_group": scored.group}))
    return Validated(
        final, models, pd.concat(parts).sort_values(["repeat", "row"], ignore_index=True)
    )


def _fit_rows(recipe: Recipe, data: Dataset, rows: np.ndarray) -> Pipeline:
    return fit_pipeline(recipe, data.rows(rows))
