"""Tuning and calibrating any learner on inner folds. Only training parts are resampled."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from models.black_box import BlackBox, reference_rows
from models.calibration import best_calibrated
from models.design import Design
from models.functions import Network
from models.genetic import evolve
from models.learners.base import Learner, Part, Point, Tried
from models.learners.conversion import as_booster
from models.predictors import typical
from models.resampling import Sampler
from models.statistics.metrics import area
from models.trees import Trees, filled
from selection.folds import patient_folds

INNER_FOLDS = 3
# What the genetic search may try, as powers of two.
_GENES = {"cost": (-5.0, 10.0), "gamma": (-7.0, 5.0)}


class Tuned(NamedTuple):
    """A learner's best point, with its inner held-out `margins` and their calibration."""

    learner: Learner
    point: Point
    margins: np.ndarray
    intercept: float
    slope: float
    auc: float
    loss: float
    fitness: pd.DataFrame | None = None


class _Rows(NamedTuple):
    columns: np.ndarray  # without gaps, and resampled
    event: np.ndarray
    real: np.ndarray
    fills: tuple[float, ...]
    given: np.ndarray  # with its gaps

    def for_learner(self, learner: Learner) -> tuple[np.ndarray, tuple[float | None, ...]]:
        """Columns and fills. One that takes gaps keeps those of numbers, unless resampled."""
        if not learner.takes_gaps or self.columns is not self.real:
            return self.columns, self.fills
        gappy = np.isnan(self.given).any(axis=0)
        fills = tuple(None if it else fill for it, fill in zip(gappy, self.fills, strict=True))
        return filled(self.given, fills), fills


@dataclass(frozen=True)
class Refitted:
    """A tuned learner, fitted to all of the training rows."""

    tuned: Tuned
    fitted: Any
    design: Design
    fills: tuple[float | None, ...]

    def margins(self, columns: np.ndarray) -> np.ndarray:
        if self.fitted is None:
            return np.zeros(len(columns))
        rows = _designed(self.tuned.learner, self.design, filled(columns, self.fills))
        return self.tuned.learner.margins(self.fitted, rows)

    def risks(self, columns: np.ndarray) -> np.ndarray:
        return expit(self.tuned.intercept + self.tuned.slope * self.margins(columns))


@dataclass(frozen=True)
class Search:
    """Training rows as codes and numbers, with gaps. The best point has the least log loss once
    calibrated or, if `by_auc`, the highest mean AUC over the folds."""

    columns: np.ndarray
    categorical: np.ndarray
    event: np.ndarray
    patients: np.ndarray | None
    sampler: Sampler | None
    seed: int
    folds: int = INNER_FOLDS
    by_auc: bool = False
    _parts: dict[tuple[bool, bool, int | None], list[Part]] = field(default_factory=dict)

    def merit(self, tuned: Tuned) -> float:
        return round(tuned.auc if self.by_auc else -tuned.loss, 10)

    @property
    def outcomes(self) -> np.ndarray:
        """In the order of a `Tuned`'s margins."""
        return np.concatenate([self.event[held_out] for _, held_out in self._splits])

    def without_parts(self) -> "Search":
        """Which can be large, and serve only to tune."""
        return replace(self, _parts={})

    def on_grid(self, learner: Learner, grid: Mapping[str, Sequence[Any]]) -> Tuned:
        rounds = sorted(set(grid["rounds"])) if "rounds" in grid else [None]
        others = {name: values for name, values in grid.items() if name != "rounds"}
        points = (dict(zip(others, values, strict=True)) for values in product(*others.values()))
        return max(
            (it for point in points for it in self._tried(learner, point, rounds)), key=self.merit
        )

    def by_evolution(self, learner: Learner, population: int, generations: int) -> Tuned:
        """Half powers of two are fine enough, and let a point that recurs be scored once."""
        seen: dict[tuple[float, ...], Tuned] = {}

        def fitness(genes: np.ndarray) -> float:
            if (key := tuple((2 ** (np.rint(2 * genes) / 2)).tolist())) not in seen:
                seen[key] = self._tried(learner, dict(zip(_GENES, key, strict=True)), [None])[0]
            return self.merit(seen[key])

        history = evolve(fitness, list(_GENES.values()), population, generations, self.seed)
        return max(seen.values(), key=self.merit)._replace(fitness=history)

    def refitted(self, tuned: Tuned) -> Refitted:
        design, part = self._part(tuned.learner, self._whole, np.arange(0))
        with _quietly():
            is_flat = not np.ptp(part.design, axis=0).any()
            fitted = (
                None
                if is_flat
                else tuned.learner.fit(part.design, part.event, tuned.point, self.seed)
            )
        return Refitted(tuned, fitted, design, self._whole.for_learner(tuned.learner)[1])

    def stored(self, model: Refitted) -> Trees | BlackBox:
        tuned, categorical = model.tuned, tuple(self.categorical.tolist())
        nothing = Network((np.zeros((len(model.design.sources), 1)),), (np.zeros(1),))
        form = nothing if model.fitted is None else tuned.learner.stored(model.fitted)
        if not isinstance(form, list):
            reference = reference_rows(self._whole.real, self.seed)
            return BlackBox(
                form,
                model.design,
                reference,
                categorical,
                model.fills,
                tuned.intercept,
                tuned.slope,
            )
        trees = Trees(
            as_booster(form, model.design, categorical), categorical, model.fills, 0, 1, 1, ()
        )
        start = (model.margins(self.columns[:1]) - trees.log_odds(self.columns[:1])).item()
        return replace(trees, intercept=tuned.intercept + tuned.slope * start, slope=tuned.slope)

    @cached_property
    def _splits(self) -> list[tuple[_Rows, np.ndarray]]:
        splits = patient_folds(self.event, self.patients, self.folds, self.seed)
        return [(self._prepared(training), held_out) for training, held_out in splits]

    @cached_property
    def _whole(self) -> _Rows:
        return self._prepared(np.arange(len(self.event)))

    def _prepared(self, rows: np.ndarray) -> _Rows:
        fills = tuple(map(typical, self.columns[rows].T, self.categorical))
        real, event = filled(self.columns[rows], fills), self.event[rows]
        given = np.where(self.categorical, real, self.columns[rows])
        resampled = (
            self.sampler(real, event, self.categorical, self.seed)
            if self.sampler
            else (real, event)
        )
        return _Rows(resampled[0], resampled[1], real, fills, given)

    def _part(self, learner: Learner, rows: _Rows, held_out: np.ndarray) -> tuple[Design, Part]:
        design = Design.of(rows.real, self.categorical, scaled=not learner.is_trees)
        kept = _at_most(learner.most_rows or len(rows.event), rows.event, self.seed)
        columns, fills = rows.for_learner(learner)
        training, unseen = (
            _designed(learner, design, it)
            for it in (columns[kept], filled(self.columns[held_out], fills))
        )
        return design, Part(training, rows.event[kept], unseen, self.event[held_out])

    def _tried(self, learner: Learner, point: Point, rounds: Sequence[int | None]) -> list[Tuned]:
        if (key := (learner.is_trees, learner.takes_gaps, learner.most_rows)) not in self._parts:
            self._parts[key] = [self._part(learner, *split)[1] for split in self._splits]
        parts = self._parts[key]
        with _quietly():
            folds = [
                learner.tried(part, point, rounds, self.seed)
                if np.ptp(part.design, axis=0).any()
                else Tried([np.zeros(len(part.unseen))] * len(rounds))
                for part in parts
            ]
        if stops := [it.epochs for it in folds if it.epochs]:
            point = point | {"epochs": int(np.median(stops))}
        found = []
        for index, count in enumerate(rounds):
            scored = [
                (it.margins[index], part.outcome) for it, part in zip(folds, parts, strict=True)
            ]
            margins, outcomes = map(np.concatenate, zip(*scored, strict=True))
            areas = [area(own, outcome) for own, outcome in scored if 0 < outcome.mean() < 1]
            _, intercept, slope, losses = best_calibrated(margins[None], outcomes)
            own = point if count is None else point | {"rounds": count}
            found.append(
                Tuned(
                    learner,
                    own,
                    margins,
                    intercept,
                    slope,
                    float(np.mean(areas or 0.5)),
                    losses.item(),
                )
            )
        return found


def _designed(learner: Learner, design: Design, columns: np.ndarray) -> np.ndarray:
    """Every library's trees get single precision, which is what the stored booster will see."""
    return design(columns).astype(np.float32 if learner.is_trees else np.float64, order="C")


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # stopping early regularises
        yield


def _at_most(count: int, event: np.ndarray, seed: int) -> np.ndarray:
    """Rows in their order, sparing the rarer class. Calibration restores the true share."""
    random = np.random.default_rng(seed)
    rarer, commoner = sorted((np.flatnonzero(event), np.flatnonzero(~event)), key=len)
    rarer = random.permutation(rarer)[: count // 2]
    return np.sort(np.append(rarer, random.permutation(commoner)[: count - len(rarer)]))
