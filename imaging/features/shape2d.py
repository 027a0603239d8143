"""Shape of a 2D lesion, from its marching-squares outline and its second moments."""

import math

import numpy as np
from numba import njit


def shape2d(mask: np.ndarray, spacing: tuple[float, ...]) -> tuple[float, ...]:
    height, width = spacing
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = mask
    surface, perimeter = _surface_and_perimeter(padded, height, width)
    pixels, minor, major = _principal_variances(mask, height, width)
    return (
        math.sqrt(minor / major),
        4 * math.sqrt(major),
        _maximum_diameter(mask, height, width),
        surface,
        4 * math.sqrt(minor),
        perimeter,
        perimeter / surface,
        pixels * height * width,
        2 * math.sqrt(math.pi * surface) / perimeter,
    )


def _surface_and_perimeter(padded: np.ndarray, height: float, width: float) -> tuple[float, float]:
    """Both follow from how often each kind of 2 x 2 square occurs."""
    top_left, top_right, bottom_left = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1]
    corners = top_left + top_right + bottom_left + padded[1:, 1:]
    one, three, four = (np.count_nonzero(corners == inside) for inside in (1, 3, 4))
    two = corners == 2
    level = np.count_nonzero(two & (top_left == top_right))
    upright = np.count_nonzero(two & (top_left == bottom_left))
    cut_corners = one + 2 * (np.count_nonzero(two) - level - upright)
    squares = four + (7 * three + cut_corners) / 8 + (level + upright) / 2
    perimeter = (cut_corners + three) * math.hypot(height, width) / 2
    return squares * height * width, perimeter + level * width + upright * height


def _principal_variances(mask: np.ndarray, height: float, width: float) -> tuple[int, float, float]:
    in_row, in_column = mask.sum(axis=1), mask.sum(axis=0)
    pixels = int(in_row.sum())
    down, across = np.arange(len(in_row)) * height, np.arange(len(in_column)) * width
    down -= np.average(down, weights=in_row)
    across -= np.average(across, weights=in_column)
    covariance = np.einsum("i,i", down, np.einsum("ij,j", mask, across))
    scatter = [[(in_row * down**2).sum(), covariance], [covariance, (in_column * across**2).sum()]]
    minor, major = np.linalg.eigvalsh(scatter) / pixels
    return pixels, max(minor, 0.0), major


def _maximum_diameter(mask: np.ndarray, height: float, width: float) -> float:
    """The farthest vertices are among the outermost ones of each row and column."""
    rows, left, right = _outermost_edges(mask)
    columns, top, bottom = _outermost_edges(mask.T)
    down = np.concatenate([rows, rows, top, bottom]) * height
    across = np.concatenate([left, right, columns, columns]) * width
    return _longest_distance(down, across)


def _outermost_edges(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = np.flatnonzero(mask.any(axis=1))
    occupied = mask[rows]
    first, from_end = occupied.argmax(axis=1), occupied[:, ::-1].argmax(axis=1)
    return rows, first - 0.5, mask.shape[1] - from_end - 0.5


@njit(cache=True, nogil=True)
def _longest_distance(down: np.ndarray, across: np.ndarray) -> float:
    longest = np.zeros(len(down))  # one running maximum for each vertex, so the loop vectorises
    for i in range(len(down)):
        for j in range(i):
            longest[j] = max(longest[j], (down[i] - down[j]) ** 2 + (across[i] - across[j]) ** 2)
    overall = 0.0
    for squared in longest:
        overall = max(overall, squared)
    return math.sqrt(overall)
