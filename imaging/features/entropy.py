"""Entropy as pyradiomics defines it."""

import math

import numpy as np
from numba import njit

EPSILON = float(np.spacing(1))


@njit(cache=True, nogil=True)
def entropy_term(probability: float) -> float:
    return -probability * math.log2(probability + EPSILON) if probability > 0 else 0.0


@njit(cache=True, nogil=True)
def entropy(probabilities: np.ndarray) -> float:
    total = 0.0
    for probability in probabilities:
        total += entropy_term(probability)
    return total
