"""Gradient magnitude, as ITK computes it."""

import numpy as np

from imaging.scan import Box, Scan


def gradient_magnitude(scan: Scan, box: Box, spacing: tuple[float, ...]) -> np.ndarray:
    """Central differences within `box`, repeating the image's edge. Rounded to float32."""
    pixels = scan.pixels
    around = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
    missing = [
        (int(side.start == 0), int(side.stop == size))
        for side, size in zip(box, pixels.shape, strict=True)
    ]
    window = np.pad(scan.at(around), missing, mode="edge").astype(np.float64)
    squares = np.zeros([size - 2 for size in window.shape])
    for axis, step in enumerate(spacing):
        ahead, behind = [slice(1, -1)] * pixels.ndim, [slice(1, -1)] * pixels.ndim
        ahead[axis], behind[axis] = slice(2, None), slice(None, -2)
        slope = window[tuple(ahead)] - window[tuple(behind)]
        slope *= 0.5 / step
        slope *= slope
        squares += slope
    return np.sqrt(squares, out=squares).astype(np.float32)
