"""How far a lesion of any dimension extends."""

import math

import numpy as np

from imaging.compiled import kernel


def principal_variances(mask: np.ndarray, spacing: tuple[float, ...]) -> tuple[int, np.ndarray]:
    """The number of voxels, and their variances along the principal axes, ascending."""
    moments = _moments(np.ascontiguousarray(mask).reshape((1, *mask.shape)[-3:]))
    voxels, sums, products = moments[3, 3], moments[3, -1 - mask.ndim : 3], moments[:3, :3]
    scatter = products[-mask.ndim :, -mask.ndim :] - np.outer(sums, sums / voxels)
    variances = np.linalg.eigvalsh(scatter * np.outer(spacing, spacing) / voxels)
    return int(voxels), np.where(variances > 1e-13 * variances[-1], variances, 0)


def centre_of(weights: np.ndarray) -> np.ndarray:
    """The centre of mass, as an index."""
    axes = list(range(weights.ndim))
    margins = [np.einsum(weights, axes, [axis], dtype=np.float64) for axis in axes]
    return np.array([it @ np.arange(len(it)) for it in margins]) / (margins[0].sum() or np.nan)


@kernel
def _moments(mask: np.ndarray) -> np.ndarray:
    """The sums of the products of (z, y, x, 1) over the lesion, in the lower triangle."""
    moments = np.zeros((4, 4))
    for z in range(mask.shape[0]):
        for y in range(mask.shape[1]):
            row, count, first, second = mask[z, y], 0, 0, 0
            for x in range(len(row)):
                count += row[x]
                first += row[x] * x
                second += row[x] * x * x
            sums = (count * z, count * y, first, count)
            for k in range(4):
                moments[k, 0] += sums[k] * z
                moments[k, 1] += sums[k] * y
            moments[2, 2] += second
            moments[3, 2] += first
            moments[3, 3] += count
    return moments


@kernel
def longest_distance(points: np.ndarray) -> float:
    """Between the columns of an (axes, points) array."""
    count = points.shape[1]
    # One running maximum for each point, so that the loops vectorise.
    longest, squares = np.zeros(count), np.zeros(count)
    for i in range(count):
        for along in points:
            for j in range(i):
                squares[j] += (along[i] - along[j]) ** 2
        for j in range(i):
            longest[j], squares[j] = max(longest[j], squares[j]), 0.0
    overall = 0.0
    for squared in longest:
        overall = max(overall, squared)
    return math.sqrt(overall)
