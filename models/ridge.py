"""A model's linear part: ridge logistic regression, as one additive term for each column."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from models.trees import Term

STRENGTHS = (100.0, 30.0, 10.0, 3.0, 1.0)
_TAIL = 1  # percent: beyond it a value counts no further, so a strange image cannot run away


def ridge_terms(
    columns: np.ndarray,
    event: np.ndarray,
    weight: float,
    directions: Sequence[int],
    categorical: Sequence[bool],
    strengths: Sequence[float],
) -> list[tuple[Term, ...]]:
    """The terms at each strength of penalty. Every row has the same `weight`.

    A column whose direction is 1 or -1 may only raise, or only lower, the risk.
    """
    blocks = [_unit_terms(*each) for each in zip(columns.T, categorical, strict=True)]
    terms = (term(column) for own, column in zip(blocks, columns.T, strict=True) for term in own)
    design, sizes = np.array([*terms, np.ones(len(event))]), [len(own) for own in blocks]
    signs = np.append(np.repeat(directions, sizes), 0)
    bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))

    def loss(weights: np.ndarray, strength: float) -> tuple[float, np.ndarray]:
        log_odds, penalised = weights @ design, np.append(weights[:-1], 0) * strength
        value = (
            weight * (np.logaddexp(0, log_odds).sum() - log_odds @ event) + weights @ penalised / 2
        )
        return value, weight * design @ (expit(log_odds) - event) + penalised

    weights, found = np.zeros(len(design)), []
    for strength in strengths:
        weights = minimize(loss, weights, strength, "L-BFGS-B", jac=True, bounds=bounds, tol=1e-7).x
        found.append(tuple(map(_combined, blocks, np.split(weights, np.cumsum(sizes)))))
    return found


def _unit_terms(column: np.ndarray, categorical: bool) -> list[Term]:
    """Centred columns of the design: a z-score, or an indicator for each level."""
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
    limits = np.percentile(known, [_TAIL, 100 - _TAIL])
    limits = limits if limits[0] < limits[1] else np.array([known.min(), known.max()])
    clipped = known.clip(*limits)
    return [
        Term(tuple(limits.tolist()), tuple(((limits - clipped.mean()) / clipped.std()).tolist()))
    ]


def _combined(terms: list[Term], weights: np.ndarray) -> Term:
    return Term(terms[0].knots, tuple((weights @ [each.effects for each in terms]).tolist()))
