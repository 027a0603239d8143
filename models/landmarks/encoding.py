"""A table of landmarks as numbers without gaps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from models.design import Design
from models.imputation import Imputation
from models.landmarks.follow_up import FollowUp
from models.predictors import Predictor

LANDMARK = "landmark"
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Landmarks:
    """Rows in order of patient, episode and time. `patients` and `episodes` are whole numbers.

    The `table` starts with the landmark. `logged` names its skewed columns.
    """

    table: pd.DataFrame
    follow_up: FollowUp
    patients: np.ndarray
    episodes: np.ndarray
    logged: tuple[str, ...] = ()

    def rows(self, chosen: np.ndarray) -> Self:
        return replace(
            self,
            table=self.table.iloc[chosen],
            follow_up=self.follow_up.rows(chosen),
            patients=self.patients[chosen],
            episodes=self.episodes[chosen],
        )


@dataclass(frozen=True)
class Encoding:
    """Codes for categories, then imputation, and then a column for each level."""

    predictors: tuple[Predictor, ...]
    imputation: Imputation
    design: Design

    def __post_init__(self) -> None:
        width = len(self.predictors)
        if len(self.imputation.starts) != width or set(self.design.sources) != set(range(width)):
            raise ValueError("its predictors, imputation and design differ")

    def __call__(self, table: pd.DataFrame, episodes: np.ndarray) -> np.ndarray:
        """The landmark stays the first column."""
        rows = np.empty((len(table), len(self.design.sources)), np.float32)
        for piece in _whole_episodes(episodes):
            values = encoded(self.predictors, table.iloc[piece])
            rows[piece] = self.design(self.imputation(values, carried(values, episodes[piece])))
        return rows

    @property
    def names(self) -> list[str]:
        """Of the design's columns."""
        places = zip(self.design.sources, self.design.levels, strict=True)
        return [
            each.name if each.levels is None else f"{each.name} = {each.levels[level]}"
            for each, level in ((self.predictors[source], level) for source, level in places)
        ]

    def marks(self, names: tuple[str, ...]) -> np.ndarray:
        """The design's columns that come from these predictors."""
        return np.array([self.predictors[it].name in names for it in self.design.sources])


def encoded(predictors: tuple[Predictor, ...], table: pd.DataFrame) -> np.ndarray:
    values = np.empty((len(table), len(predictors)), np.float32)
    for index, each in enumerate(predictors):
        values[:, index] = each.encode(table[each.name])
    return values


def carried(values: np.ndarray, episodes: np.ndarray) -> np.ndarray:
    """With each gap filled by the episode's latest value, if it has had one."""
    return pd.DataFrame(values).groupby(episodes).ffill().to_numpy()


def _whole_episodes(episodes: np.ndarray) -> Iterator[slice]:
    starts = np.flatnonzero(np.append(True, episodes[1:] != episodes[:-1]))
    borders = starts[np.unique(starts // _ROWS_AT_ONCE, return_index=True)[1]]
    return map(slice, borders, [*borders[1:], len(episodes)])
