"""Random forests for one or several numbers, with out-of-bag predictions.

A category's indicators give a probability forest, since their squared error is Gini's rule.
On a few hundred rows this takes milliseconds, and imputation needs a forest for every column.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit

from models.arrays import Array
from selection.forest import partition

BINS = 64
_MOST_ROWS = 5000  # in each tree's bag, so that a large table costs no more


@dataclass(frozen=True, eq=False)
class Forest:
    """A node with a column goes to its `link` if the value is below its threshold, or else to the
    node after that. In a leaf the column is -1, and the link is a row of `leaves`."""

    roots: Array
    columns: Array
    thresholds: Array
    links: Array
    leaves: Array

    def check(self, width: int) -> None:
        """The kernel trusts every index."""
        nodes, splits = len(self.columns), self.columns >= 0
        parts = (self.roots, self.columns, self.thresholds, self.links)
        sound = (
            [it.dtype.str for it in (*parts, self.leaves)] == ["<i4", "<i2", "<f4", "<i4", "<f4"]
            and [it.shape for it in parts[1:]] == [(nodes,)] * 3
            and (self.roots.ndim, self.leaves.ndim) == (1, 2)
            and 0 <= self.roots.min() <= self.roots.max() < nodes
            and self.columns.max() < width
            and (self.links > np.where(splits, np.arange(nodes), -1)).all()
            and (self.links < np.where(splits, nodes - 1, len(self.leaves))).all()
        )
        if not sound:
            raise ValueError("a forest is malformed")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        parts = (self.roots, self.columns, self.thresholds, self.links, self.leaves)
        with np.errstate(over="ignore"):
            return _predict(np.ascontiguousarray(rows, np.float32), *parts)


class Bins:
    """Thresholds between each column's quantiles, or between its few values."""

    def __init__(self, columns: np.ndarray) -> None:
        self.edges = np.full((columns.shape[1], BINS - 1), np.inf, np.float32)
        for edges, column in zip(self.edges, columns.T, strict=True):
            known = column[np.isfinite(column)]
            values = np.unique(known)
            if len(values) > BINS:
                values = np.unique(np.quantile(known, np.linspace(0, 1, BINS), method="nearest"))
            edges[: max(len(values) - 1, 0)] = ((values[1:] + values[:-1]) / 2).clip(-1e38, 1e38)

    def of_column(self, index: int, values: np.ndarray) -> np.ndarray:
        single = values.clip(-1e38, 1e38).astype(np.float32)
        return np.searchsorted(self.edges[index], single, "right").astype(np.uint8)

    def of(self, columns: np.ndarray) -> np.ndarray:
        """(columns, rows)."""
        return np.array([self.of_column(index, it) for index, it in enumerate(columns.T)])


class Grown(NamedTuple):
    forest: Forest
    covers: np.ndarray  # the bag's rows in each node
    out_of_bag: np.ndarray  # NaN for a row that every tree drew


def grow_forest(
    bins: Bins,
    binned: np.ndarray,
    targets: np.ndarray,
    inputs: np.ndarray,
    *,
    trees: int,
    depth: int,
    leaf: int,
    seed: int,
) -> Grown:
    """`targets` are (rows, numbers). Each split tries the square root of the `inputs`' number."""
    roots, nodes, leaves, sums = _grow(
        np.ascontiguousarray(binned),
        np.ascontiguousarray(targets, np.float64),
        inputs.copy(),
        trees,
        depth,
        leaf,
        seed,
    )
    columns, cuts, links, covers = nodes.T
    thresholds = np.where(columns >= 0, bins.edges[columns, cuts], np.float32(0))
    forest = Forest(
        roots, columns.astype(np.int16), thresholds, links.copy(), leaves.astype(np.float32)
    )
    return Grown(forest, covers, sums[:, 1:] / np.where(sums[:, :1], sums[:, :1], np.nan))


@njit(cache=True, nogil=True)
def _grow(
    binned: np.ndarray,
    targets: np.ndarray,
    inputs: np.ndarray,
    trees: int,
    depth: int,
    leaf: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each node's column, last bin on the left, link and rows; and each row's out-of-bag sums."""
    np.random.seed(seed)  # noqa: NPY002  (Numba's own generator, not NumPy's)
    (rows, width), drawn = targets.shape, min(len(targets), _MOST_ROWS)
    roots, most = np.empty(trees, np.int32), trees * (2 * drawn // leaf + 1)
    nodes, leaves = np.empty((most, 4), np.int32), np.empty((most, width))
    places = np.empty((2 * drawn + 1, 2), np.int64)  # of one tree's nodes: start in the bag, depth
    bag, last_drawn = np.empty(drawn, np.int64), np.full(rows, -1)
    sums, totals, scratch = (
        np.zeros((rows, width + 1)),
        np.empty(width),
        np.zeros((BINS + 1, width + 1)),
    )
    count = leaf_count = 0
    for tree in range(trees):
        for i in range(drawn):
            bag[i] = np.random.randint(rows)  # noqa: NPY002
            last_drawn[bag[i]] = tree
        root = node = roots[tree] = count
        nodes[root, 3], places[0, 0], places[0, 1], count = drawn, 0, 0, count + 1
        while node < count:
            start, level = places[node - root, 0], places[node - root, 1]
            own = bag[start : start + nodes[node, 3]]
            is_pure = _add_up(targets, own, totals)
            column = cut = -1
            if level < depth and len(own) >= 2 * leaf and not is_pure:
                column, cut = _best_split(binned, targets, own, totals, inputs, leaf, scratch)
            nodes[node, 0], nodes[node, 1], nodes[node, 2] = (
                column,
                cut,
                count if column >= 0 else leaf_count,
            )
            if column < 0:
                for k in range(width):
                    leaves[leaf_count, k] = totals[k] / len(own)
                leaf_count += 1
            else:
                left = partition(binned[column], cut, own)
                for offset, size in ((0, left), (left, len(own) - left)):
                    places[count - root, 0], places[count - root, 1] = start + offset, level + 1
                    nodes[count, 3], count = size, count + 1
            node += 1
        for row in range(rows):
            if last_drawn[row] != tree:
                node = root
                while nodes[node, 0] >= 0:
                    node = nodes[node, 2] + (binned[nodes[node, 0], row] > nodes[node, 1])
                sums[row, 0] += 1
                for k in range(width):
                    sums[row, k + 1] += leaves[nodes[node, 2], k]
    return roots, nodes[:count], leaves[:leaf_count], sums


@njit(cache=True, nogil=True)
def _add_up(targets: np.ndarray, rows: np.ndarray, totals: np.ndarray) -> bool:
    """Returns whether the rows' targets are all the same."""
    is_pure = True
    for k in range(len(totals)):
        totals[k] = 0
        for row in rows:
            totals[k] += targets[row, k]
            is_pure &= targets[row, k] == targets[rows[0], k]
    return is_pure


@njit(cache=True, nogil=True, error_model="numpy")
def _best_split(
    binned: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
    inputs: np.ndarray,
    leaf: int,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """`scratch` holds each bin's count and sums, and last those to the left. It is left at zero."""
    best, best_column, best_cut, width, left = 0.0, -1, -1, len(totals), scratch[BINS]
    for tried in range(int(len(inputs) ** 0.5)):
        pick = np.random.randint(tried, len(inputs))  # noqa: NPY002
        inputs[tried], inputs[pick] = inputs[pick], inputs[tried]
        values, lowest, highest = binned[inputs[tried]], BINS, 0
        for row in rows:
            lowest, highest = min(lowest, values[row]), max(highest, values[row])
            scratch[values[row], 0] += 1
            for k in range(width):
                scratch[values[row], k + 1] += targets[row, k]
        for cut in range(lowest, highest + 1):
            if scratch[cut, 0] == 0:
                continue
            for k in range(width + 1):
                left[k], scratch[cut, k] = left[k] + scratch[cut, k], 0
            gain, right = 0.0, len(rows) - left[0]
            for k in range(width):
                gain += (left[k + 1] * len(rows) - totals[k] * left[0]) ** 2
            if min(left[0], right) >= leaf and gain > best * left[0] * right:
                best, best_column, best_cut = gain / (left[0] * right), inputs[tried], cut
        left[:] = 0
    return best_column, best_cut


@njit(cache=True, nogil=True)
def _predict(
    rows: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    thresholds: np.ndarray,
    links: np.ndarray,
    leaves: np.ndarray,
) -> np.ndarray:
    means = np.zeros((len(rows), leaves.shape[1]))
    for root in roots:
        for row in range(len(rows)):
            node = np.int64(root)
            while columns[node] >= 0:
                node = links[node] + (rows[row, columns[node]] >= thresholds[node])
            for k in range(leaves.shape[1]):
                means[row, k] += leaves[links[node], k] / len(roots)
    return means
