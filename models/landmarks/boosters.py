"""Multinomial XGBoost, tuned by held-out log loss, and stored as plain forests."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy.special import softmax

from models.forests.forest import Forest
from models.landmarks.tuning import Budget, Labelled, Searched, search
from selection.folds import patient_folds

if TYPE_CHECKING:  # scoring needs neither
    import xgboost
    from optuna import Trial

_INNER_FOLDS = 5
_FIXED = {
    "objective": "multi:softprob",
    "tree_method": "hist",
    "max_bin": 64,
    "max_leaves": 64,  # so that the model file stays small
    "nthread": 1,
}


@dataclass(frozen=True)
class Boosted:
    """A class's margin is its start plus its forest's mean. The first class is no event."""

    forests: tuple[Forest, ...]
    starts: tuple[float, ...]
    kind: Literal["boosted"] = "boosted"

    def check(self, width: int) -> None:
        for forest in self.forests:
            forest.check(width)

    def risks(self, rows: np.ndarray) -> np.ndarray:
        return self._of_margins([forest(rows)[:, 0] for forest in self.forests])

    def along(self, starts: np.ndarray, end: np.ndarray, turns: np.ndarray) -> np.ndarray:
        return self._of_margins([forest.along(starts, end, turns) for forest in self.forests])

    def _of_margins(self, margins: list[np.ndarray]) -> np.ndarray:
        return softmax(np.stack(margins, axis=-1) + self.starts, axis=-1)[..., 1]


def tuned_booster(
    data: Labelled, sample: Labelled, inputs: np.ndarray, budget: Budget, device: str, seed: int
) -> tuple[Boosted, Searched]:
    """Early stopping on the `sample`'s inner folds gives the rounds."""
    import xgboost

    weights = np.bincount(data.classes, data.weights, data.class_count) + 0.5
    starts = np.log(weights / weights.sum())
    fixed = _FIXED | {"num_class": data.class_count, "device": device, "seed": seed}

    def matrix(rows: Labelled, like: Any = None) -> "xgboost.DMatrix":
        whole = len(inputs) == rows.design.shape[1]
        return xgboost.QuantileDMatrix(
            rows.design if whole else rows.design[:, inputs],
            rows.classes,
            weight=rows.weights,
            base_margin=np.tile(starts, (len(rows.classes), 1)),
            max_bin=_FIXED["max_bin"],
            ref=like,
            nthread=1,
        )

    splits = patient_folds(sample.classes == 1, sample.patients, _INNER_FOLDS, seed)
    folds = [
        (training := matrix(sample.rows(rows)), matrix(sample.rows(held_out), training))
        for rows, held_out in splits[: budget.folds]
    ]

    def loss(trial: "Trial") -> float:
        trial.suggest_float("eta", *budget.learning_rates, log=True)
        trial.suggest_float("gamma", 0.5, 5)
        trial.suggest_int("max_depth", 1, budget.deepest)
        trial.suggest_float("min_child_weight", *budget.child_weights, log=True)
        trial.suggest_float("subsample", 0.3, 1)
        trial.suggest_float("colsample_bytree", 0.2, 1)
        trial.suggest_float("alpha", 0.5, 10)
        fits = [
            xgboost.train(
                fixed | trial.params,
                training,
                budget.rounds,
                evals=[(held_out, "held_out")],
                early_stopping_rounds=budget.patience,
                verbose_eval=False,
            )
            for training, held_out in folds
        ]
        trial.set_user_attr("rounds", 1 + int(np.mean([it.best_iteration for it in fits])))
        return float(np.mean([it.best_score for it in fits]))

    found = search(loss, budget.boosting_trials, seed)
    point = {name: value for name, value in found.point.items() if name != "rounds"}
    booster = xgboost.train(fixed | point, matrix(data), found.point["rounds"])
    return Boosted(as_forests(booster, inputs), tuple(starts.tolist())), found


def as_forests(booster: "xgboost.Booster", inputs: np.ndarray) -> tuple[Forest, ...]:
    """One for each class. The booster's columns were these `inputs`, and had no gaps."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    classes = max(model["tree_info"]) + 1
    return tuple(_forest(model["trees"][it::classes], inputs) for it in range(classes))


def _forest(trees: list[dict[str, Any]], inputs: np.ndarray) -> Forest:
    sizes = [len(tree["left_children"]) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    left, columns, values = (
        np.concatenate([tree[name] for tree in trees])
        for name in ("left_children", "split_indices", "split_conditions")
    )
    splits = left >= 0
    return Forest(
        roots.astype(np.int32),
        np.where(splits, inputs[columns * splits], -1).astype(np.int16),
        (values * splits).astype(np.float32),
        np.where(splits, left + roots.repeat(sizes), (~splits).cumsum() - 1).astype(np.int32),
        (len(trees) * values[~splits, None]).astype(np.float32),
    )


def has_cuda() -> bool:
    import xgboost

    return bool(xgboost.build_info()["USE_CUDA"])
