"""Checking a stored booster before XGBoost sees it: its C++ trusts every index in the file."""

import json

import numpy as np

_MAX_DEPTH = 32
_NO_PARENT = 2**31 - 1
_PER_NODE = (
    *("left_children", "right_children", "parents", "split_indices", "split_conditions"),
    *("split_type", "default_left", "base_weights", "loss_changes", "sum_hessian"),
)


def check_booster(text: str, columns: int) -> None:
    """Raise ValueError unless `text` holds well-formed trees over `columns` columns."""
    try:
        learner = json.loads(text)["learner"]
        shape, model = learner["learner_model_param"], learner["gradient_booster"]["model"]
        trees = model["trees"]
        sound = (
            learner["gradient_booster"]["name"] == "gbtree"
            and learner["objective"]["name"] == "binary:logistic"
            and [int(shape[key]) for key in ("num_feature", "num_class", "num_target")]
            == [columns, 0, 1]
            and int(model["gbtree_model_param"]["num_trees"]) == len(trees)
            and model["tree_info"] == [0] * len(trees)
            and model["iteration_indptr"] == list(range(len(trees) + 1))
            and not any(model.get("cats", {}).values())
            and all(_is_sound(tree, index, columns) for index, tree in enumerate(trees))
        )
    except (KeyError, TypeError, IndexError, AttributeError, OverflowError):
        sound = False
    if not sound:
        raise ValueError("its trees are malformed")


def _is_sound(tree: dict, index: int, columns: int) -> bool:
    nodes = int(tree["tree_param"]["num_nodes"])
    if tree["id"] != index or int(tree["tree_param"]["size_leaf_vector"]) > 1:
        return False
    if nodes < 1 or any(len(tree[key]) != nodes for key in _PER_NODE):
        return False

    depths = {0: 0}
    for node, children in enumerate(
        zip(tree["left_children"], tree["right_children"], strict=True)
    ):
        if children == (-1, -1):
            continue
        if children[1] != children[0] + 1 or not 0 <= tree["split_indices"][node] < columns:
            return False
        for child in children:
            if child <= node or child in depths or tree["parents"][child] != node:
                return False
            depths[child] = depths[node] + 1

    # Each split on a category tests one level.
    by_category = np.flatnonzero(tree["split_type"]).tolist()
    return (
        len(depths) == nodes
        and max(depths.values()) <= _MAX_DEPTH
        and tree["parents"][0] in (_NO_PARENT, -1)
        and tree["categories_nodes"] == by_category
        and tree["categories_segments"] == list(range(len(by_category)))
        and tree["categories_sizes"] == [1] * len(by_category)
        and len(tree["categories"]) == len(by_category)
        and all(0 <= level < 2**16 for level in tree["categories"])
    )
