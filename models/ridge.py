"""A model's linear part: ridge logistic regression, as one additive term for each column."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit, ndtri

from models.trees import Term

STRENGTHS = (100.0, 30.0, 10.0, 3.0, 1.0)
TABLE_STRENGTHS = (3000.0, 1000.0, 300.0, *STRENGTHS)  # for many columns, or rare events
_TAIL = 1  # percent: beyond it a value counts no further, so a strange image cannot run away
_RANK_KNOTS = np.array([0.01, *np.arange(1, 10) / 10, 0.99])


class Ridge:
    """The fits at each strength of penalty. Every row has the same `weight`.

    A column whose direction is 1 or -1 may only raise, or only lower, the risk.
    """

    def __init__(
        self,
        columns: np.ndarray,
        event: np.ndarray,
        weight: float,
        directions: Sequence[int],
        categorical: Sequence[bool],
        strengths: Sequence[float],
        by_rank: bool,
    ) -> None:
        self._blocks = [
            _unit_terms(*each, by_rank) for each in zip(columns.T, categorical, strict=True)
        ]
        design, self._sizes = self._design(columns), [len(own) for own in self._blocks]
        signs = np.append(np.repeat(directions, self._sizes), 0)
        bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))

        def loss(weights: np.ndarray, strength: float) -> tuple[float, np.ndarray]:
            log_odds, penalised = weights @ design, np.append(weights[:-1], 0) * strength
            value = (
                weight * (np.logaddexp(0, log_odds).sum() - log_odds @ event)
                + weights @ penalised / 2
            )
            return value, weight * design @ (expit(log_odds) - event) + penalised

        weights, self._weights = np.zeros(len(design)), []
        for strength in strengths:
            weights = minimize(
                loss, weights, strength, "L-BFGS-B", jac=True, bounds=bounds, tol=1e-7
            ).x
            self._weights.append(weights[:-1])

    def margins(self, columns: np.ndarray) -> np.ndarray:
        """(strengths, rows), without the intercept."""
        return np.array(self._weights) @ self._design(columns)[:-1]

    def terms(self) -> tuple[Term, ...]:
        """At the last strength."""
        return tuple(
            map(_combined, self._blocks, np.split(self._weights[-1], np.cumsum(self._sizes)))
        )

    def _design(self, columns: np.ndarray) -> np.ndarray:
        terms = (
            term(column)
            for own, column in zip(self._blocks, columns.T, strict=True)
            for term in own
        )
        return np.array([*terms, np.ones(len(columns))])


def _unit_terms(column: np.ndarray, categorical: bool, by_rank: bool) -> list[Term]:
    """Centred columns of the design: a z-score or normal score, or an indicator for each level."""
    known = column[np.isfinite(column)]
    if len(known) == 0 or np.ptp(known) == 0:
        return [Term((0.0,), (0.0,))]
    if categorical:
        # The knot after the last level is for a category that training lacked.
        shares = np.bincount(known.astype(int)) / len(known)
        codes = tuple(map(float, range(len(shares) + 1)))
        # Doubled, so that a yes/no finding is shrunk about as much as a z-score.
        effects = 2 * (np.eye(len(shares)) - shares[:, None]) * (shares > 0)
        return [Term(codes, (*each, 0.0)) for each in effects[shares > 0].tolist()]
    if by_rank:
        return [_rank_term(np.sort(known))]
    limits = np.percentile(known, [_TAIL, 100 - _TAIL])
    limits = limits if limits[0] < limits[1] else np.array([known.min(), known.max()])
    clipped = known.clip(*limits)
    return [
        Term(tuple(limits.tolist()), tuple(((limits - clipped.mean()) / clipped.std()).tolist()))
    ]


def _rank_term(ordered: np.ndarray) -> Term:
    """Normal scores, straight between the deciles: skew goes, and a normal column stays linear."""
    knots = np.unique(ordered[np.rint(_RANK_KNOTS * (len(ordered) - 1)).astype(int)])
    knots = knots if len(knots) > 1 else ordered[[0, -1]]
    ranks = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (
        2 * len(ordered)
    )
    scores = ndtri(ranks)
    effects = scores - np.interp(ordered, knots, scores).mean()
    return Term(tuple(knots.tolist()), tuple(effects.tolist()))


def _combined(terms: list[Term], weights: np.ndarray) -> Term:
    return Term(terms[0].knots, tuple((weights @ [each.effects for each in terms]).tolist()))
