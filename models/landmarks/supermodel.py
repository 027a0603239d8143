"""The cause-specific landmark supermodel: a Cox model for each cause, over all landmarks."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
from numba import njit

from models.arrays import Array
from models.landmarks.cox import Cox, fit_cox
from models.landmarks.follow_up import FollowUp, window_end

_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Terms:
    """The z-scores of some `columns`, of the landmark, of its square, and of it times some.

    A value is first held within the training range, since an analyser that reads higher than
    before would else multiply a hazard without limit.

    Attributes
    ----------
    interacting
        Places among the `columns`.
    """

    columns: tuple[int, ...]
    logged: tuple[bool, ...]
    interacting: tuple[int, ...]
    lows: Array
    highs: Array
    means: Array
    scales: Array

    @classmethod
    def of(
        cls,
        rows: np.ndarray,
        landmark: np.ndarray,
        columns: np.ndarray,
        logged: np.ndarray,
        interacting: np.ndarray,
    ) -> Self:
        """`logged` and `interacting` mark the columns of `rows`."""
        values = rows[:, columns]
        highs = values.max(axis=0)
        logs = logged[columns] & (highs > 0)
        lows = values.min(axis=0, where=(values > 0) | ~logs, initial=np.inf)
        plain = cls(
            tuple(columns.tolist()),
            tuple(logs.tolist()),
            tuple(np.flatnonzero(interacting[columns]).tolist()),
            *(lows.astype(np.float64), highs.astype(np.float64)),
            *(np.zeros(1), np.ones(1)),
        )
        terms = plain(values, landmark)
        means = terms.mean(axis=0)
        terms -= means
        scales = np.sqrt(np.einsum("ij,ij->j", terms, terms) / len(terms))
        return replace(plain, means=means, scales=np.where(scales > 1e-9, scales, np.inf))

    def __call__(self, values: np.ndarray, landmark: np.ndarray) -> np.ndarray:
        """`values` are those of the `columns` alone."""
        width, logs = len(self.columns), np.flatnonzero(self.logged)
        terms = np.empty((len(values), width + 2 + len(self.interacting)))
        np.clip(values, self.lows, self.highs, out=terms[:, :width])
        terms[:, logs] = np.log(terms[:, logs])
        terms[:, width], terms[:, width + 1] = landmark, landmark**2
        terms[:, width + 2 :] = terms[:, list(self.interacting)] * landmark[:, None]
        terms -= self.means
        terms /= self.scales
        return terms

    def names(self, of_columns: list[str]) -> list[str]:
        own = [
            f"log {of_columns[column]}" if is_logged else of_columns[column]
            for column, is_logged in zip(self.columns, self.logged, strict=True)
        ]
        products = (f"{own[it]} \N{MULTIPLICATION SIGN} landmark" for it in self.interacting)
        return [*own, "landmark", "landmark²", *products]


@dataclass(frozen=True, eq=False)
class Supermodel:
    """The first cause's cumulative incidence within the horizon. Rows start with the landmark.

    Attributes
    ----------
    coefficients
        (causes, terms).
    times, increments
        Of the first cause's baseline hazard.
    before, at_landmarks
        (causes, times) and (causes, landmarks): the cumulative baseline hazards just before each
        of the `times`, and up to each of the `landmarks`.
    landmarks
        Those with an event in their window. Any other would have no risk at all, so a row takes
        the nearest of these.
    """

    terms: Terms
    coefficients: Array
    horizon: float
    times: Array
    increments: Array
    before: Array
    landmarks: Array
    at_landmarks: Array
    kind: Literal["supermodel"] = "supermodel"

    def check(self, width: int) -> None:
        """The kernel trusts these shapes."""
        causes, times = len(self.coefficients), len(self.times)
        shapes = [it.shape for it in (self.times, self.increments, self.before, self.at_landmarks)]
        if shapes != [(times,), (times,), (causes, times), (causes, len(self.landmarks))] or not (
            causes and all(0 <= it < width for it in self.terms.columns)
        ):
            raise ValueError("the supermodel is malformed")

    def risks(self, rows: np.ndarray) -> np.ndarray:
        pieces = (slice(it, it + _ROWS_AT_ONCE) for it in range(0, len(rows), _ROWS_AT_ONCE))
        own = list(self.terms.columns)
        return np.concatenate([self._risks(rows[it, own], rows[it, 0]) for it in pieces])

    def along(self, starts: np.ndarray, end: np.ndarray, turns: np.ndarray) -> np.ndarray:
        """As `Forest.along`."""
        own = [0, *self.terms.columns]
        taken = turns[:, None, own] < np.arange(turns.max() + 2)[:, None]
        ways = np.where(taken, end[own], starts[:, None, own]).reshape(-1, len(own))
        is_new = np.append(True, (ways[1:] != ways[:-1]).any(axis=1))
        risks = self._risks(ways[is_new, 1:], ways[is_new, 0])
        return risks[is_new.cumsum() - 1].reshape(len(turns), -1)

    def _risks(self, values: np.ndarray, landmark: np.ndarray) -> np.ndarray:
        places = np.searchsorted((self.landmarks[1:] + self.landmarks[:-1]) / 2, landmark)
        landmark = self.landmarks[places]
        # Unlike a matrix product, it gives a row the same last digit in any batch.
        linear = np.einsum("ij,kj->ik", self.terms(values, landmark), self.coefficients)
        first, after = (
            np.searchsorted(self.times, it, "right")
            for it in (landmark, window_end(landmark, self.horizon))
        )
        hazards, so_far = np.exp(linear.clip(max=300)), self.at_landmarks.T[places]
        before = np.ascontiguousarray(self.before.T)
        return _incidence(hazards, so_far, first, after, self.increments, before).clip(max=1)


class FittedSupermodel(NamedTuple):
    model: Supermodel
    causes: list[Cox]


def fit_supermodel(
    rows: np.ndarray,
    follow_up: FollowUp,
    terms: Terms,
    penalty: float,
    clusters: np.ndarray | None = None,
) -> FittedSupermodel:
    design = terms(rows[:, list(terms.columns)], follow_up.landmark)
    fits = [
        fit_cox(
            design,
            follow_up.landmark,
            follow_up.exit,
            follow_up.classes == cause,
            penalty=penalty,
            clusters=clusters,
        )
        for cause in range(1, follow_up.causes + 1)
    ]

    def cumulative(times: np.ndarray, side: Literal["left", "right"]) -> np.ndarray:
        return np.array(
            [
                np.append(0, it.increments.cumsum())[it.times.searchsorted(times, side)]
                for it in fits
            ]
        )

    landmarks, first = np.unique(follow_up.landmark[follow_up.event]), fits[0]
    model = Supermodel(
        terms,
        np.array([it.coefficients for it in fits]),
        follow_up.horizon,
        first.times,
        first.increments,
        cumulative(first.times, "left"),
        landmarks,
        cumulative(landmarks, "right"),
    )
    return FittedSupermodel(model, fits)


@njit(cache=True, nogil=True)
def _incidence(
    hazards: np.ndarray,
    at_landmark: np.ndarray,
    first: np.ndarray,
    after: np.ndarray,
    increments: np.ndarray,
    before: np.ndarray,
) -> np.ndarray:
    """Each of the first cause's hazards in the window, times the chance of lasting until then."""
    risks = np.zeros(len(hazards))
    for row in range(len(hazards)):
        for time in range(first[row], after[row]):
            lived = 0.0
            for cause in range(hazards.shape[1]):
                lived += (before[time, cause] - at_landmark[row, cause]) * hazards[row, cause]
            risks[row] += increments[time] * hazards[row, 0] * np.exp(-lived)
    return risks
