"""Learners made of trees. A forest's or a single tree's margin is its share of events."""

import json
import tempfile
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xgboost
from sklearn.tree import DecisionTreeRegressor

from models.forests.growing import Bins, Grown, grow_forest
from models.learners.base import Learner, Part, Point, Tried
from models.learners.conversion import Tree, just_above


class _Trees(Learner):
    is_trees = True


class RandomForest(_Trees):
    title = "Random forest"

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Grown:
        bins, inputs = Bins(design), np.arange(design.shape[1])
        sizes = {name: point[name] for name in ("trees", "depth", "leaf")}
        return grow_forest(bins, bins.of(design), event[:, None], inputs, seed=seed, **sizes)

    def margins(self, fitted: Grown, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.forest(rows)[:, 0]

    def stored(self, fitted: Grown) -> list[Tree]:
        forest, splits = fitted.forest, fitted.forest.columns >= 0
        values = forest.leaves[np.where(splits, 0, forest.links), 0] / len(forest.roots)
        trees = []
        for start, stop in pairwise([*forest.roots, len(splits)]):
            left = np.where(splits[start:stop], forest.links[start:stop] - start, -1)
            parts = (forest.columns, forest.thresholds, values, fitted.covers)
            trees.append(Tree(left, left + 1, *(each[start:stop] for each in parts)))
        return trees


class DecisionTree(_Trees):
    title = "Decision tree"

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        tree = DecisionTreeRegressor(
            max_depth=point["depth"], min_samples_leaf=5, random_state=seed
        )
        return tree.fit(design, event)

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.predict(rows)

    def stored(self, fitted: Any) -> list[Tree]:
        return [_of_scikit_learn(fitted.tree_, 1)]


class GradientBoosting(_Trees):
    title = "Gradient boosting"
    most_rows = 4000

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier

        return GradientBoostingClassifier(
            n_estimators=point["rounds"],
            learning_rate=point["learning_rate"],
            max_depth=point["depth"],
            min_samples_leaf=point["leaf"],
            subsample=point["subsample"],
            random_state=seed,
        ).fit(design, event)

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.decision_function(rows)

    def tried(self, part: Part, point: Point, rounds: Sequence[Any], seed: int) -> Tried:
        fitted = self.fit(part.design, part.event, point | {"rounds": rounds[-1]}, seed)
        staged = enumerate(fitted.staged_decision_function(part.unseen), 1)
        return Tried([margins[:, 0] for done, margins in staged if done in rounds])

    def stored(self, fitted: Any) -> list[Tree]:
        return [_of_scikit_learn(it.tree_, fitted.learning_rate) for it in fitted.estimators_[:, 0]]


def _of_scikit_learn(tree: Any, scale: float) -> Tree:
    children = tree.children_left, tree.children_right
    return Tree(
        *children,
        tree.feature,
        just_above(tree.threshold),
        scale * tree.value[:, 0, 0],
        tree.n_node_samples,
    )


class XGBoost(_Trees):
    title = "XGBoost"

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        settings = {
            "objective": "binary:logistic",
            "eta": point["learning_rate"],
            "max_depth": point["depth"],
            "min_child_weight": point["child_weight"],
            "subsample": point["subsample"],
            "colsample_bytree": point["column_share"],
            "gamma": point["least_gain"],
            "lambda": point["l2"],
            "scale_pos_weight": point["event_weight"],
            "max_bin": 64,
            "nthread": 1,
            "seed": seed,
        }
        return xgboost.train(settings, xgboost.DMatrix(design, event, nthread=1), point["rounds"])

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.inplace_predict(
            rows, iteration_range=(0, rounds or 0), predict_type="margin"
        ).astype(np.float64)

    def stored(self, fitted: Any) -> list[Tree]:
        trees = json.loads(fitted.save_raw("json"))["learner"]["gradient_booster"]["model"]["trees"]
        names = (
            "left_children",
            "right_children",
            "split_indices",
            *["split_conditions"] * 2,
            "sum_hessian",
            *["default_left"] * self.takes_gaps,
        )
        return [Tree(*(np.array(tree[name]) for name in names)) for tree in trees]


class XGBoostWithGaps(XGBoost):
    title = "XGBoost, gaps kept"
    takes_gaps = True


class LightGBM(_Trees):
    title = "LightGBM"
    extra = ("lightgbm", "boosting")

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        import lightgbm

        settings = {
            "objective": "binary",
            "learning_rate": point["learning_rate"],
            "max_depth": point["depth"],
            "num_leaves": point["leaves"],
            "min_data_in_leaf": point["leaf"],
            "bagging_fraction": point["subsample"],
            "bagging_freq": 1,
            "max_bin": 63,
            "num_threads": 1,
            "force_col_wise": True,
            "seed": seed,
            "verbosity": -1,
        }
        return lightgbm.train(
            settings, lightgbm.Dataset(design, event.astype(int)), point["rounds"]
        )

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.predict(rows, num_iteration=rounds, raw_score=True, num_threads=1)

    def stored(self, fitted: Any) -> list[Tree]:
        trees = []
        for tree in fitted.dump_model()["tree_info"]:
            nodes, left = [tree["tree_structure"]], []
            for node in nodes:
                left.append(len(nodes) if "left_child" in node else -1)
                nodes += [node[side] for side in ("left_child", "right_child") if side in node]
            column, threshold, value, cover = (
                np.array([node.get(name, 0) for node in nodes])
                for name in ("split_feature", "threshold", "leaf_value", "leaf_count")
            )
            trees.append(
                Tree(np.array(left), np.add(left, 1), column, just_above(threshold), value, cover)
            )
        return trees


class CatBoost(_Trees):
    title = "CatBoost"
    extra = ("catboost", "boosting")

    def fit(self, design: np.ndarray, event: np.ndarray, point: Point, seed: int) -> Any:
        from catboost import CatBoostClassifier

        return CatBoostClassifier(
            iterations=point["rounds"],
            learning_rate=point["learning_rate"],
            depth=point["depth"],
            l2_leaf_reg=point["l2"],
            border_count=point["borders"],
            subsample=point["subsample"],
            random_seed=seed,
            thread_count=1,
            allow_writing_files=False,
            logging_level="Silent",
        ).fit(design, event.astype(int))

    def margins(self, fitted: Any, rows: np.ndarray, rounds: int | None = None) -> np.ndarray:
        return fitted.predict(rows, "RawFormulaVal", ntree_end=rounds or 0, thread_count=1)

    def stored(self, fitted: Any) -> list[Tree]:
        with tempfile.TemporaryDirectory() as folder:  # it writes only to a path
            fitted.save_model(str(path := Path(folder, "trees.json")), format="json")
            return list(map(_of_catboost, json.loads(path.read_bytes())["oblivious_trees"]))


def _of_catboost(tree: dict[str, Any]) -> Tree:
    """A whole level shares one split. The last gives a leaf's highest bit, so it is the root."""
    splits = [it for level, it in enumerate((tree["splits"] or [])[::-1]) for _ in range(2**level)]
    inner, leaves = np.zeros(len(splits)), np.zeros(len(splits) + 1, int)
    left = np.append(2 * np.arange(len(splits)) + 1, leaves - 1)
    column = np.array([*(it["float_feature_index"] for it in splits), *leaves])
    threshold = just_above([*(it["border"] for it in splits), *leaves])
    value, cover = (np.append(inner, tree[name]) for name in ("leaf_values", "leaf_weights"))
    return Tree(left, left + 1, column, threshold, value, cover)
