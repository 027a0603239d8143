"""Features of a grey-level co-occurrence matrix."""

import math

import numpy as np
from numba import njit

from imaging.features.entropy import EPSILON, entropy, entropy_term


@njit(cache=True, nogil=True)
def glcm_features(pairs: np.ndarray, levels: np.ndarray) -> tuple[float, ...]:
    """Features of one symmetric, non-empty matrix of counts. Overwrites `pairs`."""
    count, top = len(levels), levels[-1]
    marginal = np.zeros(count)
    total = 0.0
    for i in range(count):
        for j in range(count):
            marginal[i] += pairs[i, j]
        total += marginal[i]
    mean = sum_squares = 0.0
    for i in range(count):
        mean += marginal[i] * levels[i]
        marginal[i] /= total
    mean /= total
    for i in range(count):
        sum_squares += marginal[i] * (levels[i] - mean) ** 2

    by_sum, by_difference = np.zeros(2 * top + 1), np.zeros(top)
    autocorrelation = covariance = joint_energy = maximum_probability = 0.0
    joint_entropy = cross_entropy = independent_entropy = 0.0
    for i in range(count):
        for j in range(i + 1):
            cells = 1.0 if i == j else 2.0
            independent = marginal[i] * marginal[j]
            surprise = -math.log2(independent + EPSILON)
            independent_entropy += cells * independent * surprise
            if pairs[i, j] == 0:
                continue
            probability = pairs[i, j] / total
            both = cells * probability
            by_sum[levels[i] + levels[j]] += both
            by_difference[levels[i] - levels[j]] += both
            autocorrelation += both * levels[i] * levels[j]
            covariance += both * (levels[i] - mean) * (levels[j] - mean)
            joint_energy += both * probability
            maximum_probability = max(maximum_probability, probability)
            joint_entropy += cells * entropy_term(probability)
            cross_entropy += both * surprise
            pairs[i, j] = pairs[j, i] = probability / math.sqrt(independent + EPSILON)

    cluster_tendency = cluster_shade = cluster_prominence = 0.0
    for level_sum, probability in enumerate(by_sum):
        deviation = level_sum - 2 * mean
        cluster_tendency += probability * deviation**2
        cluster_shade += probability * deviation**3
        cluster_prominence += probability * deviation**4

    contrast = difference_average = difference_variance = inverse_variance = 0.0
    inverse_difference = inverse_difference_normalised = moment = moment_normalised = 0.0
    for difference, probability in enumerate(by_difference):
        contrast += probability * difference**2
        difference_average += probability * difference
        inverse_difference += probability / (1 + difference)
        inverse_difference_normalised += probability / (1 + difference / top)
        moment += probability / (1 + difference**2)
        moment_normalised += probability / (1 + (difference / top) ** 2)
        inverse_variance += probability / difference**2 if difference else 0.0
    for difference, probability in enumerate(by_difference):
        difference_variance += probability * (difference - difference_average) ** 2

    correlation = covariance / (sum_squares + EPSILON) if sum_squares else 1.0
    marginal_entropy = entropy(marginal)
    imc1 = (joint_entropy - cross_entropy) / marginal_entropy if marginal_entropy else 0.0
    imc2 = math.sqrt(max(1 - math.exp(-2 * (independent_entropy - joint_entropy)), 0.0))
    return (
        autocorrelation,
        cluster_prominence,
        cluster_shade,
        cluster_tendency,
        contrast,
        correlation,
        difference_average,
        entropy(by_difference),
        difference_variance,
        inverse_difference,
        moment,
        moment_normalised,
        inverse_difference_normalised,
        imc1,
        imc2,
        inverse_variance,
        mean,
        joint_energy,
        joint_entropy,
        _maximal_correlation(pairs),
        maximum_probability,
        2 * mean,
        entropy(by_sum),
        sum_squares,
    )


@njit(cache=True, nogil=True)
def _maximal_correlation(scaled: np.ndarray) -> float:
    """From p(i,j) / sqrt(p(i) p(j)), whose square is similar to the usual Q, and is symmetric."""
    if len(scaled) == 1:
        return 1.0
    eigenvalues = np.linalg.eigvalsh(scaled)
    return max(abs(eigenvalues[0]), abs(eigenvalues[-2]))
