"""A forest as plain arrays. Numba is loaded only once one is used."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array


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
        from models.forests import walks

        return walks.predict(_single(rows), *self._parts)

    def along(self, starts: np.ndarray, end: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """The first number, as each of the `starts` becomes `end`: (ways, steps + 1).

        After `step` steps, a way has the end's value in the columns whose turn is below that.
        """
        from models.forests import walks

        rows = _single(starts), _single(end), np.ascontiguousarray(turns, np.int64)
        changes = walks.along(*rows, int(turns.max()) + 1, *self._parts)
        return changes.cumsum(axis=1)[:, :-1] / len(self.roots)

    @property
    def _parts(self) -> tuple[np.ndarray, ...]:
        return self.roots, self.columns, self.thresholds, self.links, self.leaves


def _single(rows: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(rows, np.float32)
