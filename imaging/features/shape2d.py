"""Shape of a 2D lesion, from its marching-squares outline and its second moments."""

import math

import numpy as np

from imaging.features.extent import longest_distance, principal_variances


def shape2d(mask: np.ndarray, spacing: tuple[float, ...]) -> tuple[float, ...]:
    height, width = spacing
    padded = np.zeros((mask.shape[0] + 2, mask.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = mask
    surface, perimeter = _surface_and_perimeter(padded, height, width)
    pixels, (minor, major) = principal_variances(mask, spacing)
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
        perimeter / (2 * math.sqrt(math.pi * surface)),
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


def _maximum_diameter(mask: np.ndarray, height: float, width: float) -> float:
    """The farthest vertices are among the outermost ones of each row and column."""
    rows, left, right = _outermost_edges(mask)
    columns, top, bottom = _outermost_edges(mask.T)
    down = np.concatenate([rows, rows, top, bottom]) * height
    across = np.concatenate([left, right, columns, columns]) * width
    return longest_distance(down, across, np.zeros(len(down)))


def _outermost_edges(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = np.flatnonzero(mask.any(axis=1))
    occupied = mask[rows]
    first, from_end = occupied.argmax(axis=1), occupied[:, ::-1].argmax(axis=1)
    return rows, first - 0.5, mask.shape[1] - from_end - 0.5
