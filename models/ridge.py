"""A model's linear part: ridge logistic regression, as one additive term for each column."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn import config_context
from sklearn.linear_model import LogisticRegression

from models.trees import Term

STRENGTHS = (100.0, 30.0, 10.0, 3.0, 1.0)
_TAIL = 1  # percent: beyond it a value counts no further, so a strange image cannot run away


def ridge_terms(
    columns: np.ndarray,
    event: np.ndarray,
    weight: float,
    categorical: Sequence[bool],
    increasing: Sequence[int],
    strengths: Sequence[float],
) -> list[tuple[Term, ...]]:
    """The terms at each strength of penalty. Every row has the same `weight`."""
    blocks = [_unit_terms(*each) for each in zip(columns.T, categorical, strict=True)]
    design = np.column_stack(
        [term(column) for own, column in zip(blocks, columns.T, strict=True) for term in own]
    )
    ends = np.cumsum([len(own) for own in blocks])
    model, found = LogisticRegression(solver="newton-cholesky", warm_start=True), []
    for strength in strengths:
        with (
            warnings.catch_warnings(),
            config_context(assume_finite=True, skip_parameter_validation=True),
        ):
            warnings.simplefilter("ignore")  # of constant columns, which the penalty settles
            weights = model.set_params(C=weight / strength).fit(design, event).coef_[0]
        parts = np.split(weights, ends[:-1])
        found.append(
            tuple(
                _combined(own, part.clip(min=0) if rises else part)
                for own, part, rises in zip(blocks, parts, increasing, strict=True)
            )
        )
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
