"""Features of GLRLM, GLSZM, GLDZM and GLDM: one set of formulas for counts by level and size."""

from functools import cache

import numpy as np

from imaging.catalogue import COMPUTED
from imaging.compiled import lean_kernel
from imaging.features.entropy import EPSILON_BITS, information, log_count

# Each class's name for the values of `add_size_features`, in their order.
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
    "{Spread}Variance",
    "{Spread}Entropy",
    "{Spread}Energy",
    "{Thing}Percentage",
)
_WORD_KEYS = ("Small", "Large", "Size", "Spread", "Thing", "unit")
_WORDS = {
    "glrlm": ("ShortRun", "LongRun", "RunLength", "Run", "Run", "Run"),
    "glszm": ("SmallArea", "LargeArea", "SizeZone", "Zone", "Zone", "Zone"),
    "gldzm": ("SmallDistance", "LargeDistance", "ZoneDistance", "ZoneDistance", "Zone", "Zone"),
    "gldm": ("SmallDependence", "LargeDependence", "Dependence", "Dependence", "Dependence", ""),
}
SIZE_FEATURES = len(_NAMES)

# Each class's features, in the order that its kernel gives them.
KERNEL_ORDER = COMPUTED | {
    name: tuple(it.format(**dict(zip(_WORD_KEYS, words, strict=True))) for it in _NAMES)
    for name, words in _WORDS.items()
}


@cache
def places_of(feature_class: str, features: tuple[str, ...]) -> np.ndarray:
    return np.array([KERNEL_ORDER[feature_class].index(feature) for feature in features])


@lean_kernel
def add_size_features(
    cells: np.ndarray, counts: np.ndarray, voxels: float, margins: np.ndarray, sums: np.ndarray
) -> None:
    """Add to `sums` the features of a matrix that has `counts` at the (level, size) `cells`.

    `voxels` is 0 where the sizes add up to it. `margins` are two rows of zeros, and are left so.
    """
    total = level_sum = size_sum = 0.0
    for k in range(len(counts)):
        total += counts[k]
        level_sum += counts[k] * cells[k, 0]
        size_sum += counts[k] * cells[k, 1]
        margins[0, cells[k, 0]] += counts[k]
        margins[1, cells[k, 1]] += counts[k]

    mean_level, mean_size, log_total = level_sum / total, size_sum / total, log_count(total)
    small = large = low = high = small_low = small_high = large_low = large_high = 0.0
    by_level = by_size = level_variance = size_variance = bits = energy = 0.0
    for k in range(len(counts)):
        count, level, size = counts[k], float(cells[k, 0]), float(cells[k, 1])
        bright, big = level * level, size * size
        dark, little = 1 / bright, 1 / big
        small += count * little
        large += count * big
        low += count * dark
        high += count * bright
        small_low += count * little * dark
        small_high += count * little * bright
        large_low += count * big * dark
        large_high += count * big * bright
        by_level += count * margins[0, cells[k, 0]]
        by_size += count * margins[1, cells[k, 1]]
        level_variance += count * (level - mean_level) ** 2
        size_variance += count * (size - mean_size) ** 2
        bits += information(count, total, log_total)
        energy += count * count
    for k in range(len(counts)):
        margins[0, cells[k, 0]] = margins[1, cells[k, 1]] = 0

    share = 1 / total
    features = (
        *(small, large, low, high, small_low, small_high, large_low, large_high),
        *(by_level, by_level * share, by_size, by_size * share, level_variance, size_variance),
        bits - EPSILON_BITS * total,
        energy * share,
    )
    for index in range(SIZE_FEATURES - 1):
        sums[index] += features[index] * share
    sums[SIZE_FEATURES - 1] += total / (voxels if voxels else size_sum)
