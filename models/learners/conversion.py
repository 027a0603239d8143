"""Any library's trees as one XGBoost booster, so all are stored, checked and explained alike."""

import json
from typing import Any, NamedTuple

import numpy as np
import xgboost

from models.design import Design
from models.trees import as_matrix

_NO_PARENT = 2**31 - 1
_LEAST_COVER = 1e-6  # TreeSHAP divides by it


class Tree(NamedTuple):
    """By node, with the root first. A row goes `left` if its value, in single precision, is below
    the threshold. In a leaf, `left` is -1. `cover` is the training rows in a leaf."""

    left: np.ndarray
    right: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    cover: np.ndarray
    gaps_go_left: np.ndarray | None = None


def just_above(thresholds: Any) -> np.ndarray:
    """For libraries that go left at or below a threshold."""
    exact = np.asarray(thresholds, np.float64)
    single = exact.astype(np.float32)
    return np.where(single > exact, single, np.nextafter(single, np.float32(np.inf)))


def as_booster(trees: list[Tree], design: Design, categorical: tuple[bool, ...]) -> str:
    """The trees test a design's columns, and the booster their sources, a category by its level."""
    blank = as_matrix(np.zeros((2, len(categorical))), categorical, np.array([0, 1]))
    empty = xgboost.train(
        {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1}, blank, 1
    )
    whole = json.loads(empty.save_raw("json"))
    model = whole["learner"]["gradient_booster"]["model"]
    model["gbtree_model_param"]["num_trees"] = str(len(trees))
    model["tree_info"], model["iteration_indptr"] = [0] * len(trees), list(range(len(trees) + 1))
    model["trees"] = [
        _written(tree, design, len(categorical)) | {"id": number}
        for number, tree in enumerate(trees)
    ]
    return json.dumps(whole, separators=(",", ":"))


def _written(tree: Tree, design: Design, width: int) -> dict[str, Any]:
    order, parents = [0], [_NO_PARENT]  # breadth first, so that children are neighbours
    for place, node in enumerate(order):
        if tree.left[node] >= 0:
            order += [tree.left[node], tree.right[node]]
            parents += [place, place]
    splits = tree.left[order] >= 0
    left = np.where(splits, 2 * np.cumsum(splits) - 1, -1)
    covers = np.where(splits, 0.0, np.maximum(tree.cover[order], _LEAST_COVER))
    for place in range(len(order) - 1, 0, -1):
        covers[parents[place]] += covers[place]
    columns = np.where(splits, tree.column[order], 0)
    levels = np.where(splits, np.take(design.levels, columns), -1)
    by_level = np.flatnonzero(levels >= 0)
    return {
        "tree_param": {
            "num_deleted": "0",
            "num_feature": str(width),
            "num_nodes": str(len(order)),
            "size_leaf_vector": "1",
        },
        "left_children": left.tolist(),
        "right_children": (left + splits).tolist(),
        "parents": parents,
        "split_indices": (np.take(design.sources, columns) * splits).tolist(),
        "split_conditions": np.where(splits, tree.threshold[order], tree.value[order])
        .astype(float)
        .tolist(),
        "split_type": (levels >= 0).astype(int).tolist(),
        "sum_hessian": covers.tolist(),
        "default_left": [0] * len(order)
        if tree.gaps_go_left is None
        else tree.gaps_go_left[order].tolist(),
        **{name: [0.0] * len(order) for name in ("base_weights", "loss_changes")},
        "categories": levels[by_level].tolist(),
        "categories_nodes": by_level.tolist(),
        "categories_segments": list(range(len(by_level))),
        "categories_sizes": [1] * len(by_level),
    }
