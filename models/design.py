"""Numbers and category codes as the plain numbers that most learners need."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from selection.linear import moments

_LARGEST = 1e30  # so that single precision, and squares, stay finite


@dataclass(frozen=True)
class Design:
    """Each of its columns is `(source - mean) * factor`, or tells whether a source has one level.

    Numbers come first, and have the level -1.
    """

    sources: tuple[int, ...]
    levels: tuple[int, ...]
    means: tuple[float, ...]
    factors: tuple[float, ...]

    @classmethod
    def of(cls, training: np.ndarray, categorical: np.ndarray, *, scaled: bool = True) -> Self:
        """From rows without gaps. Numbers become z-scores, or else stay as they are."""
        places = [(index, -1) for index in np.flatnonzero(~categorical).tolist()]
        means, scales = moments(training[:, ~categorical])
        if not scaled:
            means, scales = np.zeros_like(means), np.ones_like(scales)
        for index in np.flatnonzero(categorical).tolist():
            places += [(index, int(level)) for level in np.unique(training[:, index])]
        sources, levels = zip(*places, strict=True)
        return cls(sources, levels, tuple(means.tolist()), tuple((1 / scales).tolist()))

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        design, numbers = columns[:, list(self.sources)], len(self.means)
        design[:, :numbers] = (
            design[:, :numbers].clip(-_LARGEST, _LARGEST) - self.means
        ) * self.factors
        design[:, numbers:] = design[:, numbers:] == self.levels[numbers:]
        return design
