"""A random forest that yields only what Boruta needs: out-of-bag permutation importance.

Impurity importance, which scikit-learn's forests give, is biased against binary columns. This is
the importance that R's Boruta uses: the mean loss of accuracy over its standard error.
"""

from typing import Self

import numpy as np
from numba import njit
from sklearn.base import BaseEstimator

BINS = 32
_MAX_DEPTH = 6
_MAX_ROWS = 2000  # in and out of each tree's bag, so that a large table costs no more
_NODES = 2 ** (_MAX_DEPTH + 1)  # node n has the children 2n and 2n + 1; the root is 1


def bin_columns(columns: np.ndarray) -> np.ndarray:
    """Replace values by quantile bins from 1, and missing values by 0."""
    binned = np.zeros(columns.shape, np.uint8)
    for index, column in enumerate(columns.T):
        known = ~np.isnan(column)
        _, ranks, counts = np.unique(column[known], return_inverse=True, return_counts=True)
        if len(counts) >= BINS:
            ranks = ((np.cumsum(counts) - counts) * (BINS - 1) // known.sum())[ranks]
        binned[known, index] = ranks + 1
    return binned


class ImportanceForest(BaseEstimator):
    """Takes binned columns. Each tree draws whole `patients` into its bag.

    `history_` holds the importances of every fit, because BorutaPy forgets the shadows'.
    """

    def __init__(
        self,
        patients: np.ndarray,
        *,
        n_estimators: int = 100,
        random_state: np.random.RandomState | None = None,
    ) -> None:
        self.patients = patients
        self.n_estimators = n_estimators
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        seed = (self.random_state or np.random.RandomState()).randint(1, 2**31)
        losses = _accuracy_losses(
            np.ascontiguousarray(X.T, np.uint8),
            y.astype(np.uint8),
            np.argsort(self.patients, kind="stable"),
            np.append(0, np.cumsum(np.bincount(self.patients))),
            self.n_estimators,
            np.array([seed], np.uint64),
        )
        error = losses.std(axis=0) / np.sqrt(self.n_estimators)
        self.feature_importances_ = losses.mean(axis=0) / np.where(error > 0, error, np.inf)
        self.history_ = [*getattr(self, "history_", ()), self.feature_importances_]
        return self


@njit(cache=True, nogil=True)
def _accuracy_losses(
    columns: np.ndarray,
    event: np.ndarray,
    rows_by_patient: np.ndarray,
    patient_starts: np.ndarray,
    trees: int,
    state: np.ndarray,
) -> np.ndarray:
    """Return (trees, columns): the out-of-bag accuracy lost when a column is shuffled."""
    patients = len(patient_starts) - 1
    losses = np.zeros((trees, len(columns)))
    bag, out_of_bag = np.zeros(_MAX_ROWS, np.int64), np.zeros(_MAX_ROWS, np.int64)
    drawn_by_tree = np.zeros(patients, np.int64)
    for tree in range(trees):
        bagged = left_out = 0
        for _ in range(min(patients, _MAX_ROWS)):
            patient = _draw(state, patients)
            drawn_by_tree[patient] = tree + 1
            for index in range(patient_starts[patient], patient_starts[patient + 1]):
                if bagged < _MAX_ROWS:
                    bag[bagged] = rows_by_patient[index]
                    bagged += 1
        for turn in range(min(patients, _MAX_ROWS)):
            patient = np.int64(turn) if patients <= _MAX_ROWS else _draw(state, patients)
            for index in range(patient_starts[patient], patient_starts[patient + 1]):
                if drawn_by_tree[patient] != tree + 1 and left_out < _MAX_ROWS:
                    out_of_bag[left_out] = rows_by_patient[index]
                    left_out += 1
        nodes = _grow(columns, event, bag[:bagged], state)
        _shuffle_each_column(columns, event, out_of_bag[:left_out], nodes, state, losses[tree])
    return losses


@njit(cache=True, nogil=True)
def _grow(columns: np.ndarray, event: np.ndarray, bag: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Return each node's column (-1 in a leaf), last bin on the left, and majority class."""
    nodes, spans = np.zeros((_NODES, 3), np.int64), np.zeros((_NODES, 2), np.int64)
    spans[1, 1] = len(bag)
    counts = np.zeros((BINS, 2), np.int64)
    candidates = np.arange(len(columns))
    for node in range(1, _NODES):
        start, stop = spans[node, 0], spans[node, 1]
        rows = bag[start:stop]
        events = 0
        for row in rows:
            events += event[row]
        nodes[node, 0], nodes[node, 2] = -1, 2 * events > len(rows)
        if events == 0 or events == len(rows) or 2 * node >= _NODES:
            continue

        best = events**2 / len(rows) + 1e-9
        for tried in range(int(len(columns) ** 0.5)):
            pick = tried + _draw(state, len(columns) - tried)
            column = candidates[pick]
            candidates[pick], candidates[tried] = candidates[tried], column
            purity, cut = _best_cut(columns[column], event, rows, events, counts)
            if purity > best:
                best, nodes[node, 0], nodes[node, 1] = purity, column, cut
        if nodes[node, 0] < 0:
            continue

        middle = start + partition(columns[nodes[node, 0]], nodes[node, 1], rows)
        spans[2 * node, 0], spans[2 * node, 1] = start, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, stop
    return nodes


@njit(cache=True, nogil=True, inline="always")
def partition(values: np.ndarray, cut: int, rows: np.ndarray) -> int:
    """Move the `rows` whose value is at most `cut` to the front, and count them."""
    left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[i], rows[left] = rows[left], row
        left += values[row] <= cut
    return left


@njit(cache=True, nogil=True, inline="always", error_model="numpy")
def _best_cut(
    values: np.ndarray, event: np.ndarray, rows: np.ndarray, events: int, counts: np.ndarray
) -> tuple[float, int]:
    """The cut with the least Gini impurity. `counts` is scratch space, left at zero."""
    lowest = highest = values[rows[0]]
    for row in rows:
        counts[values[row], event[row]] += 1
        lowest, highest = min(lowest, values[row]), max(highest, values[row])
    best, best_cut, left, left_events = 0.0, 0, 0, 0
    for cut in range(lowest, highest):
        left += counts[cut, 0] + counts[cut, 1]
        left_events += counts[cut, 1]
        counts[cut, 0] = counts[cut, 1] = 0
        purity = left_events**2 / left + (events - left_events) ** 2 / (len(rows) - left)
        if purity > best:
            best, best_cut = purity, cut
    counts[highest, 0] = counts[highest, 1] = 0
    return best, best_cut


@njit(cache=True, nogil=True)
def _shuffle_each_column(
    columns: np.ndarray,
    event: np.ndarray,
    rows: np.ndarray,
    nodes: np.ndarray,
    state: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Only a column on a row's path can change its class, and only from its first node down."""
    last_row_of = np.zeros(len(columns), np.int64)
    for turn, row in enumerate(rows):
        correct = _classify(columns, row, nodes, 1, -1, row) == event[row]
        node = 1
        while nodes[node, 0] >= 0:
            column = nodes[node, 0]
            if last_row_of[column] != turn + 1:
                last_row_of[column] = turn + 1
                donor = rows[_draw(state, len(rows))]
                still_correct = _classify(columns, row, nodes, node, column, donor) == event[row]
                losses[column] += (np.int64(correct) - np.int64(still_correct)) / len(rows)
            node = 2 * node + (columns[column, row] > nodes[node, 1])


@njit(cache=True, nogil=True, inline="always")
def _classify(
    columns: np.ndarray, row: int, nodes: np.ndarray, node: int, swapped: int, donor: np.int64
) -> int:
    while nodes[node, 0] >= 0:
        column = nodes[node, 0]
        node = 2 * node + (columns[column, donor if column == swapped else row] > nodes[node, 1])
    return nodes[node, 2]


@njit(cache=True, nogil=True)
def _draw(state: np.ndarray, bound: int) -> np.int64:
    """A number below `bound`, from Knuth's 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state[0] >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))
