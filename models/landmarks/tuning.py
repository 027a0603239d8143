"""Tuning budgets, the rows that a search sees, and the search."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from selection.folds import patient_share

if TYPE_CHECKING:
    from optuna import Trial


@dataclass(frozen=True)
class Budget:
    """What one fit of the five models may spend. A search has (random, model-based) trials.

    Attributes
    ----------
    rows
        About how many rows, of whole patients, the searches and the imputer see.
    folds
        How many of five inner folds score a booster.
    """

    rows: int
    imputer_trees: int
    imputer_sweeps: int
    forest_trials: tuple[int, int]
    tuning_trees: int
    trees: int
    boosting_trials: tuple[int, int]
    folds: int
    rounds: int
    patience: int
    learning_rates: tuple[float, float]
    child_weights: tuple[float, float]
    deepest: int


BUDGETS = {
    "quick": Budget(8_000, 5, 1, (2, 1), 15, 50, (2, 1), 1, 60, 5, (0.15, 0.3), (5, 60), 4),
    "usual": Budget(40_000, 10, 3, (4, 4), 30, 100, (4, 4), 1, 250, 10, (0.08, 0.3), (5, 200), 6),
    "paper": Budget(
        10**9, 100, 10, (30, 70), 1000, 1000, (20, 30), 5, 5000, 30, (0.001, 0.01), (60, 200), 18
    ),
}


@dataclass(frozen=True)
class Labelled:
    """Rows whose outcome is known, a patient's side by side. The landmark is the first column."""

    design: np.ndarray
    classes: np.ndarray
    class_count: int
    weights: np.ndarray
    patients: np.ndarray

    def rows(self, chosen: np.ndarray) -> Self:
        names = ("design", "classes", "weights", "patients")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def at_most(self, count: int, seed: int) -> Self:
        if len(self.classes) <= count:
            return self
        return self.rows(some_patients(self.classes == 1, self.patients, count, seed))


def some_patients(event: np.ndarray, patients: np.ndarray, rows: int, seed: int) -> np.ndarray:
    """Mark about that many rows. However rare the event, some who had it are among them."""
    return patient_share(~event, patients, min(rows / len(event), 1), seed)


def log_losses(risks: np.ndarray, event: np.ndarray) -> np.ndarray:
    return -np.log(np.where(event, risks, 1 - risks).clip(1e-4))


class Searched(NamedTuple):
    point: dict[str, Any]
    loss: float


def search(loss: Callable[["Trial"], float], trials: tuple[int, int], seed: int) -> Searched:
    """By Optuna's tree-structured Parzen estimator. A trial's own attributes join its point."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=trials[0], seed=seed)
    study = optuna.create_study(sampler=sampler)
    study.optimize(loss, sum(trials))
    return Searched(study.best_params | study.best_trial.user_attrs, study.best_value)
