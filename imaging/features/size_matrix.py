"""Features of GLRLM, GLSZM and GLDM: one set of formulas for counts by grey level and size."""

import numpy as np
from numba import njit

from imaging.catalogue import FEATURES
from imaging.features.entropy import entropy_term

# Each class's name for the values of `size_features`, in their order.
_NAMES = (
    "{Small}Emphasis",
    "{Large}Emphasis",
    "LowGrayLevel{unit}Emphasis",
    "HighGrayLevel{unit}Emphasis",
    "{Small}LowGrayLevelEmphasis",
    "{Small}HighGrayLevelEmphasis",
    "{Large}LowGrayLevelEmphasis",
    "{Large}HighGrayLevelEmphasis",
    "GrayLevelNonUniformity",
    "GrayLevelNonUniformityNormalized",
    "{Size}NonUniformity",
    "{Size}NonUniformityNormalized",
    "GrayLevelVariance",
    "{Thing}Variance",
    "{Thing}Entropy",
    "{Thing}Percentage",
)
_WORD_KEYS = ("Small", "Large", "Size", "Thing", "unit")
_WORDS = {
    "glrlm": ("ShortRun", "LongRun", "RunLength", "Run", "Run"),
    "glszm": ("SmallArea", "LargeArea", "SizeZone", "Zone", "Zone"),
    "gldm": ("SmallDependence", "LargeDependence", "Dependence", "Dependence", ""),
}


def _catalogue_order(feature_class: str) -> np.ndarray:
    words = dict(zip(_WORD_KEYS, _WORDS[feature_class], strict=True))
    names = [name.format(**words) for name in _NAMES]
    return np.array([names.index(feature) for feature in FEATURES[feature_class]])


CATALOGUE_ORDER = {feature_class: _catalogue_order(feature_class) for feature_class in _WORDS}


@njit(cache=True, nogil=True)
def size_features(matrix: np.ndarray, levels: np.ndarray, sizes: np.ndarray) -> tuple[float, ...]:
    """Features of a non-empty matrix with a row for each level and a column for each size."""
    by_level, by_size = np.zeros(len(levels)), np.zeros(len(sizes))
    total = 0.0
    for row in range(len(levels)):
        counts = matrix[row]
        for column in range(len(sizes)):
            by_size[column] += counts[column]
    for count in by_size:
        total += count

    small_low = small_high = large_low = large_high = entropy = 0.0
    for row in range(len(levels)):
        counts, level_squared = matrix[row], levels[row] ** 2
        for column in range(len(sizes)):
            if counts[column] == 0:
                continue
            by_level[row] += counts[column]
            share, size_squared = counts[column] / total, sizes[column] ** 2
            small_low += share / size_squared / level_squared
            small_high += share / size_squared * level_squared
            large_low += share * size_squared / level_squared
            large_high += share * size_squared * level_squared
            entropy += entropy_term(share)

    low, high, level_uniformity, _, level_variance = _margin(by_level, levels, total)
    small, large, size_uniformity, mean_size, size_variance = _margin(by_size, sizes, total)
    return (
        small,
        large,
        low,
        high,
        small_low,
        small_high,
        large_low,
        large_high,
        level_uniformity * total,
        level_uniformity,
        size_uniformity * total,
        size_uniformity,
        level_variance,
        size_variance,
        entropy,
        1 / mean_size,
    )


@njit(cache=True, nogil=True)
def _margin(
    counts: np.ndarray, values: np.ndarray, total: float
) -> tuple[float, float, float, float, float]:
    inverse_square = square = uniformity = mean = variance = 0.0
    for i in range(len(counts)):
        share = counts[i] / total
        inverse_square += share / values[i] ** 2
        square += share * values[i] ** 2
        uniformity += share**2
        mean += share * values[i]
    for i in range(len(counts)):
        variance += counts[i] * (values[i] - mean) ** 2
    return inverse_square, square, uniformity, mean, variance / total
