"""What happened after each landmark, up to the horizon."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np


@dataclass(frozen=True)
class FollowUp:
    """Times are in days from the episode's start. A row is at risk after its `landmark`.

    Attributes
    ----------
    end, cause
        When the episode ended, and why: 0 if it was censored, and 1 for the predicted cause.
    causes
        How many there are.
    """

    landmark: np.ndarray
    end: np.ndarray
    cause: np.ndarray
    causes: int
    horizon: float

    def rows(self, chosen: np.ndarray) -> Self:
        return replace(
            self, landmark=self.landmark[chosen], end=self.end[chosen], cause=self.cause[chosen]
        )

    @cached_property
    def exit(self) -> np.ndarray:
        return np.minimum(self.end, window_end(self.landmark, self.horizon))

    @cached_property
    def classes(self) -> np.ndarray:
        """The cause within the horizon, or 0."""
        return np.where(self.end <= self.exit, self.cause, 0)

    @property
    def event(self) -> np.ndarray:
        return self.classes == 1

    @cached_property
    def is_censored(self) -> np.ndarray:
        """Before the horizon, so that the row's outcome is unknown."""
        return (self.cause == 0) & (self.end < window_end(self.landmark, self.horizon))

    @cached_property
    def weights(self) -> np.ndarray:
        """0 if censored; or else one over the chance of staying uncensored that long.

        That chance is Kaplan and Meier's, among the rows of the same landmark.
        """
        weights = np.ones(len(self.end))
        for landmark in np.unique(self.landmark[self.is_censored]):
            rows = np.flatnonzero(self.landmark == landmark)
            exits = self.exit[rows]
            times, lost = np.unique(exits[self.is_censored[rows]], return_counts=True)
            # At a tie, an event comes first.
            exposed = len(rows) - np.searchsorted(np.sort(exits), times, "right") + lost
            staying = np.append(1, np.cumprod(1 - lost / exposed))
            weights[rows] = 1 / staying[np.searchsorted(times, exits, "left")]
        return np.where(self.is_censored, 0, weights)


def window_end(landmark: np.ndarray, horizon: float) -> np.ndarray:
    return in_days(np.rint(86400 * (landmark + horizon)))


def in_days(seconds: np.ndarray) -> np.ndarray:
    """Every time comes from whole seconds this way, so that equal ones compare as equal."""
    return seconds / 86400
