"""How far a lesion of any dimension extends."""

import math

import numpy as np

from imaging.compiled import kernel, lean_kernel, summing_kernel


def principal_variances(mask: np.ndarray, spacing: tuple[float, ...]) -> tuple[int, np.ndarray]:
    """The number of voxels, and their variances along the principal axes, ascending."""
    moments = _moments(np.ascontiguousarray(mask).reshape((1, *mask.shape)[-3:]))
    voxels, sums, products = moments[3, 3], moments[3, -1 - mask.ndim : 3], moments[:3, :3]
    scatter = products[-mask.ndim :, -mask.ndim :] - np.outer(sums, sums / voxels)
    variances = np.linalg.eigvalsh(scatter * np.outer(spacing, spacing) / voxels)
    return int(voxels), np.where(variances > 1e-13 * variances[-1], variances, 0)


def centre_of(weights: np.ndarray) -> np.ndarray:
    """The centre of mass, as an index."""
    moments = _moments(np.ascontiguousarray(weights).reshape((1, *weights.shape)[-3:]))
    return moments[3, -1 - weights.ndim : 3] / (moments[3, 3] or np.nan)


@kernel
def _moments(mask: np.ndarray) -> np.ndarray:
    """The sums of the products of (z, y, x, 1) weighted by `mask`, in the lower triangle."""
    moments = np.zeros((4, 4))
    for z in range(mask.shape[0]):
        for y in range(mask.shape[1]):
            count, first, second = _row_moments(mask[z, y])
            sums = (count * z, count * y, first, count)
            for k in range(4):
                moments[k, 0] += sums[k] * z
                moments[k, 1] += sums[k] * y
            moments[2, 2] += second
            moments[3, 2] += first
            moments[3, 3] += count
    return moments


@summing_kernel
def _row_moments(row: np.ndarray) -> tuple[float, float, float]:
    count = first = second = 0.0
    for x in range(len(row)):
        weight, place = np.float64(row[x]), np.float64(np.int32(x))
        count += weight
        first += weight * place
        second += weight * place * place
    return count, first, second


@lean_kernel
def longest_distance(z: np.ndarray, y: np.ndarray, x: np.ndarray) -> float:
    """Between any two points. Only those far enough from the middle can beat a first guess."""
    middle = (_middle(z), _middle(y), _middle(x))
    outermost = longest = 0.0
    for i in range(len(z)):
        outermost = max(
            outermost, (z[i] - middle[0]) ** 2 + (y[i] - middle[1]) ** 2 + (x[i] - middle[2]) ** 2
        )
    for start in range(8):  # in strides, so that a long distance is found early
        for i in range(start, len(z), 8):
            own = (z[i] - middle[0]) ** 2 + (y[i] - middle[1]) ** 2 + (x[i] - middle[2]) ** 2
            if 2 * (own + outermost) >= longest:
                longest = _longest_from(z[i], y[i], x[i], z, y, x, longest)
    return math.sqrt(longest)


@lean_kernel
def _middle(values: np.ndarray) -> float:
    low, high = np.inf, -np.inf
    for value in values:
        low, high = min(low, value), max(high, value)
    return (low + high) / 2


@lean_kernel
def _longest_from(
    deep: float,
    down: float,
    across: float,
    z: np.ndarray,
    y: np.ndarray,
    x: np.ndarray,
    known: float,
) -> float:
    longer = 0
    for j in range(len(z)):  # counting vectorises, where a maximum does not
        longer += (deep - z[j]) ** 2 + (down - y[j]) ** 2 + (across - x[j]) ** 2 > known
    for j in range(len(z) if longer else 0):
        known = max(known, (deep - z[j]) ** 2 + (down - y[j]) ** 2 + (across - x[j]) ** 2)
    return known
