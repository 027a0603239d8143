"""Growing random forests for one or several numbers, with out-of-bag predictions.

A category's indicators give a probability forest, since their squared error is Gini's rule.
On a few hundred rows this takes milliseconds, and imputation needs a forest for every column.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from models.forests.forest import Forest
from selection.forest import partition

BINS = 64
_MOST_ROWS = 5000  # in each tree's bag, so that a large table costs no more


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


class Patients(NamedTuple):
    """Each tree takes a `share` of the patients whole, whose rows begin at the `starts`."""

    starts: np.ndarray
    share: float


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
    tried: int | None = None,
    weights: np.ndarray | None = None,
    patients: Patients | None = None,
) -> Grown:
    """`targets` are (rows, numbers). Each split has `tried` inputs, or their number's square root.

    A `leaf` is the least weight in one. Without `patients`, rows are drawn with replacement.
    """
    weighted = np.column_stack([np.ones(len(targets)), targets])
    if weights is not None:
        weighted *= weights[:, None]
    roots, nodes, leaves, sums = _grow(
        np.ascontiguousarray(binned),
        np.ascontiguousarray(weighted),
        inputs.copy(),
        np.append(patients.starts, len(targets)) if patients else np.arange(0),
        patients.share if patients else 1.0,
        trees,
        depth,
        leaf,
        int(len(inputs) ** 0.5) if tried is None else min(tried, len(inputs)),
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
    borders: np.ndarray,
    share: float,
    trees: int,
    depth: int,
    leaf: int,
    tried: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each node's column, last bin on the left, link and rows; and each row's out-of-bag sums.

    A row of `targets` is its weight, and then its numbers times that.
    """
    np.random.seed(seed)  # noqa: NPY002  (Numba's own generator, not NumPy's)
    rows, width = targets.shape
    room = rows if len(borders) else min(rows, _MOST_ROWS)
    weight = targets[:, 0].sum() if len(borders) else room * targets[:, 0].max()
    roots, most = np.empty(trees, np.int32), trees * (int(2 * weight / leaf) + 1)
    nodes, leaves = np.empty((most, 4), np.int32), np.empty((most, width - 1))
    places = np.empty((2 * room + 1, 2), np.int64)  # of one tree's nodes: start in the bag, depth
    bag, last_drawn, gathered = np.empty(room, np.int64), np.full(rows, -1), np.empty((room, width))
    sums, totals, scratch = np.zeros((rows, width)), np.empty(width), np.zeros((BINS + 1, width))
    count = leaf_count = 0
    for tree in range(trees):
        drawn = _draw(bag, rows, borders, share)
        for row in bag[:drawn]:
            last_drawn[row] = tree
        root = node = roots[tree] = count
        nodes[root, 3], places[0, 0], places[0, 1], count = drawn, 0, 0, count + 1
        while node < count:
            start, level = places[node - root, 0], places[node - root, 1]
            own = bag[start : start + nodes[node, 3]]
            is_pure = _gather(targets, own, gathered, totals)
            column = cut = -1
            if level < depth and totals[0] >= 2 * leaf and not is_pure:
                column, cut = _best_split(
                    binned, gathered, own, totals, inputs, tried, leaf, scratch
                )
            nodes[node, 0], nodes[node, 1] = column, cut
            nodes[node, 2] = count if column >= 0 else leaf_count
            if column < 0:
                for k in range(1, width):
                    leaves[leaf_count, k - 1] = totals[k] / totals[0]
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
                for k in range(1, width):
                    sums[row, k] += leaves[nodes[node, 2], k - 1]
    return roots, nodes[:count], leaves[:leaf_count], sums


@njit(cache=True, nogil=True)
def _draw(bag: np.ndarray, rows: int, borders: np.ndarray, share: float) -> int:
    """Fill the bag from its front, and count its rows."""
    if len(borders) == 0:
        for i in range(len(bag)):
            bag[i] = np.random.randint(rows)  # noqa: NPY002
        return len(bag)
    drawn, patients = 0, len(borders) - 1
    wanted = max(round(share * patients), 1)
    for patient in range(patients):
        if np.random.randint(patients - patient) < wanted:  # noqa: NPY002
            wanted -= 1
            for row in range(borders[patient], borders[patient + 1]):
                bag[drawn], drawn = row, drawn + 1
    return drawn


@njit(cache=True, nogil=True)
def _gather(
    targets: np.ndarray, rows: np.ndarray, gathered: np.ndarray, totals: np.ndarray
) -> bool:
    """Copy the rows' targets side by side, and add them up. Returns whether all are the same."""
    is_pure, totals[:] = True, 0
    for i, row in enumerate(rows):
        for k in range(len(totals)):
            gathered[i, k] = targets[row, k]
            totals[k] += targets[row, k]
            is_pure &= targets[row, k] == gathered[0, k]
    return is_pure


@njit(cache=True, nogil=True, error_model="numpy")
def _best_split(
    binned: np.ndarray,
    gathered: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
    inputs: np.ndarray,
    tried: int,
    leaf: int,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """`scratch` holds each bin's sums, and last those to the left. It is left at zero."""
    best, best_column, best_cut, width, left = 0.0, -1, -1, len(totals), scratch[BINS]
    for turn in range(tried):
        pick = np.random.randint(turn, len(inputs))  # noqa: NPY002
        inputs[turn], inputs[pick] = inputs[pick], inputs[turn]
        values, lowest, highest = binned[inputs[turn]], BINS, 0
        for i, row in enumerate(rows):
            value = values[row]
            lowest, highest = min(lowest, value), max(highest, value)
            for k in range(width):
                scratch[value, k] += gathered[i, k]
        for cut in range(lowest, highest + 1):
            if scratch[cut, 0] == 0:
                continue
            for k in range(width):
                left[k], scratch[cut, k] = left[k] + scratch[cut, k], 0
            gain, right = 0.0, totals[0] - left[0]
            for k in range(1, width):
                gain += (left[k] * totals[0] - totals[k] * left[0]) ** 2
            if min(left[0], right) >= leaf and gain > best * left[0] * right:
                best, best_column, best_cut = gain / (left[0] * right), inputs[turn], cut
        left[:] = 0
    return best_column, best_cut
