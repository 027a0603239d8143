"""How many patients a model of this size needs, by the criteria of Riley et al.
(doi:10.1002/sim.7992)."""

import math

import numpy as np
from scipy.special import xlogy

from models.statistics.bootstrap import Z_95

EVENTS_TO_VALIDATE = 100  # and as many without
_SHRINKAGE, _OPTIMISM, _MARGIN = 0.9, 0.05, 0.05
_LEAST_SHARE_EXPLAINED = 0.15  # of the largest R², or a useless model would need no end of patients


def patients_needed(parameters: int, prevalence: float, r_squared: float) -> dict[str, int]:
    """For each criterion. `r_squared` is Cox and Snell's."""

    def for_shrinkage(shrinkage: float) -> float:
        return parameters / ((shrinkage - 1) * math.log(1 - r_squared / shrinkage))

    optimism = _OPTIMISM * _largest_r_squared(prevalence)
    needed = {
        "Coefficients shrink by at most 10%": for_shrinkage(_SHRINKAGE),
        "R² is at most 0.05 optimistic": for_shrinkage(r_squared / (r_squared + optimism)),
        "The overall risk is known within 5 points": (
            (Z_95 / _MARGIN) ** 2 * prevalence * (1 - prevalence)
        ),
    }
    return {criterion: math.ceil(count) for criterion, count in needed.items()}


def cox_snell(risks: np.ndarray, event: np.ndarray, weights: np.ndarray) -> float:
    """R² of (repeats, rows) held-out risks, but no less than that of a modest model."""
    likelihood = np.log(np.where(event, risks, 1 - risks).clip(1e-12)).mean(axis=0)
    prevalence = float(np.average(event, weights=weights))
    found = 1 - math.exp(
        2 * (_null_likelihood(prevalence) - np.average(likelihood, weights=weights))
    )
    return max(found, _LEAST_SHARE_EXPLAINED * _largest_r_squared(prevalence))


def _null_likelihood(prevalence: float) -> float:
    return xlogy(prevalence, prevalence) + xlogy(1 - prevalence, 1 - prevalence)


def _largest_r_squared(prevalence: float) -> float:
    return 1 - math.exp(2 * _null_likelihood(prevalence))
