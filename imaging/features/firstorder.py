"""First-order statistics."""

import math

import numpy as np

from imaging.compiled import lean_kernel, summing_kernel
from imaging.features.entropy import EPSILON_BITS, entropy
from imaging.settings import Setting


def first_order(
    values: np.ndarray,
    counts: np.ndarray,
    level_counts: np.ndarray,
    setting: Setting,
    volume: float,
) -> tuple[float, ...]:
    """Statistics of ascending `values`, each of which stands for `counts` voxels of `volume`.

    If every count is 1, they need be in order only at the `ranks.QUANTILES`.
    """
    is_flat = values[0] == values[-1] and not setting.ibsi
    flat_skewness = _flat_skewness(values[0], int(counts.sum())) if is_flat else 0.0
    shift = float(setting.voxel_array_shift)
    return statistics(values, counts, level_counts, shift, volume, flat_skewness, setting.ibsi)


def _flat_skewness(value: float, voxels: int) -> float:
    """What pyradiomics gives for equal values: the sign of its mean's rounding error.

    NumPy 1.26, under which it is the reference, sums in blocks of 8192.
    """
    same = np.full(voxels, value)
    total = sum(same[start : start + 8192].sum() for start in range(0, voxels, 8192))
    return float(np.sign(value - total / voxels))


@summing_kernel
def statistics(
    values: np.ndarray,
    counts: np.ndarray,
    level_counts: np.ndarray,
    shift: float,
    volume: float,
    flat_skewness: float,
    excess_kurtosis: bool,
) -> tuple[float, ...]:
    minimum, maximum = values[0], values[-1]
    voxels = above_minimum = energy = 0.0
    for i in range(len(values)):
        voxels += counts[i]
        above_minimum += counts[i] * (values[i] - minimum)
        energy += counts[i] * (values[i] + shift) ** 2
    mean = minimum + above_minimum / voxels

    median = _quantile(values, counts, voxels, 0.5)
    absolute_deviation = from_median = second = third = fourth = 0.0
    for i in range(len(values)):
        deviation = values[i] - mean
        absolute_deviation += counts[i] * abs(deviation)
        from_median += counts[i] * abs(values[i] - median)
        second += counts[i] * deviation**2
        third += counts[i] * deviation**3
        fourth += counts[i] * deviation**4
    flat = minimum == maximum
    variance = 0.0 if flat else second / voxels
    skewness = flat_skewness if flat else third / voxels / (variance * math.sqrt(variance))
    kurtosis = abs(flat_skewness) if flat else fourth / voxels / variance**2 - 3 * excess_kurtosis

    uniformity = 0.0
    for count in level_counts:
        uniformity += (count / voxels) ** 2

    tenth = _quantile(values, counts, voxels, 0.1)
    ninetieth = _quantile(values, counts, voxels, 0.9)
    lower, upper = _quantile(values, counts, voxels, 0.25), _quantile(values, counts, voxels, 0.75)
    return (
        tenth,
        ninetieth,
        energy,
        entropy(level_counts, voxels) - EPSILON_BITS,
        upper - lower,
        kurtosis,
        maximum,
        absolute_deviation / voxels,
        mean,
        median,
        minimum,
        maximum - minimum,
        _mean_deviation_between(values, counts, tenth, ninetieth),
        math.sqrt(energy / voxels),
        skewness,
        energy * volume,
        uniformity,
        variance,
        math.sqrt(variance) / mean if variance else 0.0,
        from_median / voxels,
        (upper - lower) / (upper + lower) if upper > lower else 0.0,
        math.sqrt(variance),
    )


@lean_kernel
def _quantile(values: np.ndarray, counts: np.ndarray, voxels: float, share: float) -> float:
    """NumPy's default, linear quantile."""
    rank = share * (voxels - 1)
    below = int(rank)
    if len(values) == voxels:
        lower, upper = values[below], values[min(below + 1, len(values) - 1)]
    else:
        i, passed = 0, counts[0]
        while passed <= below:
            i += 1
            passed += counts[i]
        lower = values[i]
        upper = lower if passed > below + 1 else values[min(i + 1, len(values) - 1)]
    return lower + (upper - lower) * (rank - below)


@summing_kernel
def _mean_deviation_between(
    values: np.ndarray, counts: np.ndarray, low: float, high: float
) -> float:
    voxels = total = deviation = 0.0
    for i in range(len(values)):
        weight = counts[i] * ((values[i] >= low) & (values[i] <= high))
        voxels += weight
        total += weight * values[i]
    mean = total / voxels
    for i in range(len(values)):
        weight = counts[i] * ((values[i] >= low) & (values[i] <= high))
        deviation += weight * abs(values[i] - mean)
    return deviation / voxels
