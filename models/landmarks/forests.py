"""Multinomial random forests, tuned by the out-of-bag log loss of the first cause."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from models.forests.forest import Forest
from models.forests.growing import Bins, Grown, Patients, grow_forest
from models.landmarks.tuning import Budget, Labelled, Searched, log_losses, search

if TYPE_CHECKING:
    from optuna import Trial

_DEPTH = 40
_MOST_LEAVES = 1_000_000  # in a forest, so that the model file stays small
_FEWEST_KEPT = 15


@dataclass(frozen=True)
class RiskForest:
    """Its leaves keep only the first cause's share."""

    forest: Forest
    kind: Literal["forest"] = "forest"

    def check(self, width: int) -> None:
        self.forest.check(width)

    def risks(self, rows: np.ndarray) -> np.ndarray:
        return self.forest(rows)[:, 0]

    def along(self, starts: np.ndarray, end: np.ndarray, turns: np.ndarray) -> np.ndarray:
        return self.forest.along(starts, end, turns)


class Forests:
    """Grows forests on the training rows, or on the `sample` of them that tunes."""

    def __init__(self, data: Labelled, sample: Labelled, budget: Budget, seed: int) -> None:
        self._bins, self._budget, self._seed = Bins(sample.design), budget, seed
        self._data, self._sample = ((it, self._bins.of(it.design)) for it in (data, sample))

    def tuned(self, inputs: np.ndarray, *, selects: bool) -> tuple[RiskForest, Searched]:
        """If it `selects`, the search also says how many inputs to keep, by minimal depth."""
        sample, trees = self._sample[0], self._budget.tuning_trees
        if selects := selects and len(inputs) > _FEWEST_KEPT:
            first = self._grow(
                self._sample, inputs, trees, {"share": 0.6, "leaf": 30, "tried": 0.3}
            )
            depths = minimal_depths(first.forest, sample.design.shape[1])
            inputs = inputs[np.argsort(depths[inputs], kind="stable")]

        def loss(trial: "Trial") -> float:
            trial.suggest_float("share", 0.3, 0.8)
            trial.suggest_int(
                "leaf", 10, int(np.clip(len(sample.classes) // 20, 10, 4000)), log=True
            )
            trial.suggest_float(
                "tried", min(2 / len(inputs), 0.75), 0.9 if selects else 0.75, log=True
            )
            if selects:
                trial.suggest_int("kept", _FEWEST_KEPT, max(3 * len(inputs) // 4, _FEWEST_KEPT))
            risks = self._grow(self._sample, inputs, trees, trial.params).out_of_bag[:, 1]
            scored, losses = ~np.isnan(risks), log_losses(risks, sample.classes == 1)
            return float(np.average(losses[scored], weights=sample.weights[scored]))

        point, least = search(loss, self._budget.forest_trials, self._seed)
        drawn = point["share"] * len(self._data[0].classes) * self._budget.trees
        point["leaf"] = max(point["leaf"], int(drawn / _MOST_LEAVES))
        forest = self._grow(self._data, inputs, self._budget.trees, point).forest
        return RiskForest(replace(forest, leaves=forest.leaves[:, 1:2].copy())), Searched(
            point, least
        )

    def _grow(
        self, on: tuple[Labelled, np.ndarray], inputs: np.ndarray, trees: int, point: dict[str, Any]
    ) -> Grown:
        (data, binned), inputs = on, inputs[: point.get("kept")]
        starts = np.flatnonzero(np.append(True, data.patients[1:] != data.patients[:-1]))
        return grow_forest(
            self._bins,
            binned,
            data.classes[:, None] == np.arange(data.class_count),
            inputs,
            trees=trees,
            depth=_DEPTH,
            leaf=point["leaf"],
            seed=self._seed,
            tried=max(round(point["tried"] * len(inputs)), 1),
            weights=data.weights,
            patients=Patients(starts, point["share"]),
        )


def minimal_depths(forest: Forest, width: int) -> np.ndarray:
    """How near the root each column first splits, on average. Unused, it is below every leaf."""
    nodes, trees, levels = forest.roots, np.arange(len(forest.roots)), []
    while len(nodes):
        splits = forest.columns[nodes] >= 0
        nodes, trees = nodes[splits], trees[splits]
        levels.append((trees, forest.columns[nodes]))
        nodes, trees = np.append(forest.links[nodes], forest.links[nodes] + 1), np.tile(trees, 2)
    depths = np.full((len(forest.roots), width), len(levels))
    for depth, places in reversed(list(enumerate(levels))):
        depths[places] = depth
    return depths.mean(axis=0)
