"""Features of a neighbouring grey-tone difference matrix."""

import numpy as np

from imaging.compiled import lean_kernel, summing_kernel

FLAT_COARSENESS = 1e6  # pyradiomics' stand-in for infinity


@lean_kernel
def ngtdm_features(
    counts: np.ndarray, differences: np.ndarray, levels: np.ndarray
) -> tuple[float, ...]:
    """From each level's voxel count and summed difference from its neighbours.

    It turns `counts` into shares.
    """
    voxels = difference = weighted = 0.0
    for i in range(len(levels)):
        voxels += counts[i]
        difference += differences[i]
        weighted += counts[i] * differences[i]
    weighted /= voxels
    for i in range(len(levels)):
        counts[i] /= voxels
    spread, imbalance, complexity, strength = _over_pairs(counts, differences, levels)

    level_pairs = len(levels) * (len(levels) - 1)
    busyness = weighted / imbalance if imbalance else 0.0
    coarseness = 1 / weighted if weighted else FLAT_COARSENESS
    contrast = spread * difference / voxels / level_pairs if level_pairs else 0.0
    strength = strength / difference if difference else 0.0
    return busyness, coarseness, complexity / voxels, contrast, strength


@summing_kernel
def _over_pairs(
    shares: np.ndarray, differences: np.ndarray, levels: np.ndarray
) -> tuple[float, float, float, float]:
    spread = imbalance = complexity = strength = 0.0
    for i in range(len(levels)):
        for j in range(i):
            first, second, gap = shares[i], shares[j], abs(levels[i] - levels[j])
            spread += first * second * gap**2
            imbalance += abs(levels[i] * first - levels[j] * second)
            complexity += (
                gap * (first * differences[i] + second * differences[j]) / (first + second)
            )
            strength += (first + second) * gap**2
    return 2 * spread, 2 * imbalance, 2 * complexity, 2 * strength
