"""A fitted imputer as plain data."""

from dataclasses import dataclass

import numpy as np

from models.forests.forest import Forest


@dataclass(frozen=True)
class Step:
    """The forest that predicts one column from the others."""

    column: int
    forest: Forest

    def fill(self, rows: np.ndarray, gaps: np.ndarray, is_category: bool) -> None:
        found = self.forest(rows[gaps])
        rows[gaps, self.column] = found.argmax(axis=1) if is_category else found[:, 0]


@dataclass(frozen=True)
class Imputation:
    """Gaps get the `starts`, and then each sweep's forests in turn. Rows do not interact.

    A column that training found `complete`, or any if no sweep helped, may have one forest, which
    goes before every sweep.
    """

    names: tuple[str, ...]
    categorical: tuple[bool, ...]
    starts: tuple[float, ...]
    complete: tuple[Step, ...]
    sweeps: tuple[tuple[Step, ...], ...]

    def __post_init__(self) -> None:
        for step in (*self.complete, *(it for sweep in self.sweeps for it in sweep)):
            step.forest.check(len(self.starts))

    def __call__(self, columns: np.ndarray, carried: np.ndarray | None = None) -> np.ndarray:
        """`carried` are the columns with earlier values in their gaps, to start from instead."""
        gaps = np.isnan(columns)
        rows, has_gaps = started(columns, carried, self.starts), gaps.any(axis=0)
        for sweep in self.sweeps or [()]:
            for step in (*self.complete, *sweep):
                if has_gaps[step.column]:
                    step.fill(rows, gaps[:, step.column], self.categorical[step.column])
        return rows


def started(
    columns: np.ndarray, carried: np.ndarray | None, starts: tuple[float, ...]
) -> np.ndarray:
    known = columns if carried is None else carried
    return np.where(np.isnan(known), np.array(starts, columns.dtype), known)
