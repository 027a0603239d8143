"""IBSI's local intensity: means over a ball of 1 cm³, which may reach outside the lesion."""

import math

import numpy as np

from imaging.compiled import kernel, lean_kernel
from imaging.errors import CaseError

_RADIUS = (3 * 1000 / (4 * math.pi)) ** (1 / 3)  # mm
_MOST_ROWS = 20_000


def local_reach(spacing: tuple[float, ...]) -> list[int]:
    return [int(_RADIUS / step) for step in spacing]


def local_features(
    image: np.ndarray, mask: np.ndarray, spacing: tuple[float, ...]
) -> tuple[float, float]:
    """`image` covers the lesion and `local_reach` around it, as far as the scan goes."""
    shape, steps = (1, *image.shape)[-3:], (math.inf, *spacing)[-3:]
    reach = [min(own, size - 1) for own, size in zip(local_reach(steps), shape, strict=True)]
    if (2 * reach[0] + 1) * (2 * reach[1] + 1) > _MOST_ROWS:
        raise CaseError("its voxels are too small for local intensity, whose ball is 1 cm³")
    rows = np.mgrid[-reach[0] : reach[0] + 1, -reach[1] : reach[1] + 1].reshape(2, -1).T
    left = _RADIUS**2 - ((rows * np.nan_to_num(steps[:2], posinf=0)) ** 2).sum(axis=1)
    half_widths = np.minimum(np.sqrt(left[left >= 0]) // steps[2], reach[2]).astype(np.int64)
    ball = np.column_stack([rows[left >= 0], half_widths])

    image = np.ascontiguousarray(image, np.float64).reshape(shape)
    means, values = (
        _ball_means(image, mask.reshape(shape), ball, reach[2]),
        image[mask.reshape(shape)],
    )
    return means[values == values.max()].max(), means.max()


@kernel
def _ball_means(image: np.ndarray, mask: np.ndarray, ball: np.ndarray, reach: int) -> np.ndarray:
    """Each of the `ball`'s rows is a step in depth and height, and half of that row's width."""
    depth, height, width = image.shape
    # Running sums along each row, held level past its ends; the last plane counts the voxels.
    running = np.zeros((depth + 1, height, width + 2 * reach + 1))
    for z in range(depth + 1):
        for y in range(height if z < depth else 1):
            line, total = running[z, y, reach + 1 :], 0.0
            for x in range(len(line)):
                total += (image[z, y, x] if z < depth else 1.0) if x < width else 0.0
                line[x] = total

    means, found = np.empty(mask.size), 0
    sums, counts = np.empty(width), np.empty(width)
    for z in range(depth):
        for y in range(height):
            first, stop = width, 0
            for x in range(width):
                first, stop = (min(first, x), x + 1) if mask[z, y, x] else (first, stop)
            if not stop:
                continue
            span, at_edge = stop - first, first < reach or stop + reach > width
            sums[:], counts[:] = 0.0, 0.0
            whole = _add_ball(
                running, ball, z, y, first + reach, sums[:span], counts[: span * at_edge]
            )
            for x in range(span):
                if mask[z, y, first + x]:
                    means[found] = sums[x] / (counts[x] if at_edge else whole)
                    found += 1
    return means[:found]


@lean_kernel
def _add_ball(
    running: np.ndarray,
    ball: np.ndarray,
    z: int,
    y: int,
    start: int,
    sums: np.ndarray,
    counts: np.ndarray,
) -> int:
    """For a stretch of one row. Returns the ball's voxels, were it not cut at the row's ends."""
    depth, whole = len(running) - 1, 0
    for row in range(len(ball)):
        there, level, half = z + ball[row, 0], y + ball[row, 1], ball[row, 2]
        if 0 <= there < depth and 0 <= level < running.shape[1]:
            _add_windows(running[there, level], start - half, 2 * half + 1, sums)
            _add_windows(running[depth, 0], start - half, 2 * half + 1, counts)
            whole += 2 * half + 1
    return whole


@lean_kernel
def _add_windows(running: np.ndarray, start: int, window: int, sums: np.ndarray) -> None:
    behind, ahead = np.uint64(start), np.uint64(start + window)
    for x in range(len(sums)):
        sums[x] += running[ahead + np.uint64(x)] - running[behind + np.uint64(x)]
