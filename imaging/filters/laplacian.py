"""The Laplacian of Gaussian as ITK computes it, but only within one box.

ITK's recursive filters are linear, so each is applied as the matrix of its impulse response. The
passes run in ITK's order and are rounded to single precision as there, which decides bins.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from imaging.scan import Box, Scan, grown

# In sigmas. By 16 the response is below 1e-9 of its peak. In the black of an ultrasound image
# the sign of that tail still decides the bin, so an image follows it until it underflows.
_REACH = {2: 80, 3: 16}
# Deriche's fit of the Gaussian and its second derivative by two damped waves, with ITK's values.
_EXPONENTS = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_AMPLITUDES = np.array(
    [[1.3530 - 1.8151j, -0.3531 - 0.0902j], [-1.3563 - 5.2318j, 0.3446 + 2.2355j]]
)
_BLOCK, _CHUNK_VOXELS = 96, 2**16


def fits_laplacian(scan: Scan, sigma: float) -> bool:
    sizes = zip(scan.pixels.shape, scan.spacing, strict=True)
    return all(size >= max(4, math.ceil(sigma / step) + 1) for size, step in sizes)


def laplacian_of_gaussian(scan: Scan, box: Box, sigma: float) -> np.ndarray:
    shape, axes = scan.pixels.shape, range(scan.pixels.ndim - 1, -1, -1)
    reaches = [math.ceil(_REACH[len(shape)] * sigma / step) + 4 for step in scan.spacing]
    window = grown(box, reaches, shape)

    def filtered(source: Scan, axis: int, order: int) -> Scan:
        response = _impulse_response(sigma, scan.spacing[axis], order, reaches[axis])
        outputs = range(box[axis].start - window[axis].start, box[axis].stop - window[axis].start)
        return Scan(_along(source, axis, response, outputs), scan.spacing, scan.unit)

    near = Scan(scan.pixels[window], scan.spacing, scan.unit, rescale=scan.rescale)
    total = np.zeros([side.stop - side.start for side in box], np.float32)
    for axis in axes:
        term = filtered(near, axis, 2)
        for other in axes:
            term = term if other == axis else filtered(term, other, 0)
        total += term.pixels * np.float64(1 / scan.spacing[axis] ** 2)
    return total


@lru_cache(maxsize=256)
def _impulse_response(sigma: float, step: float, order: int, reach: int) -> np.ndarray:
    """Of the Gaussian, or for `order` 2 of its second derivative times sigma squared."""
    steps = np.abs(np.arange(-3 * reach, 3 * reach + 1))  # long enough for the sums to converge
    bell, bend = (_AMPLITUDES @ np.exp(np.outer(_EXPONENTS, steps * step / sigma))).real
    bell /= bell.sum()
    bend -= bend.sum() * bell
    response = bend * 2 * sigma**2 / (bend @ steps**2) if order else bell
    kept = response[2 * reach : -2 * reach]
    kept[[0, -1]] += response[: 2 * reach].sum()  # so that a flat region still gives nothing
    return kept


def _along(source: Scan, axis: int, response: np.ndarray, outputs: range) -> np.ndarray:
    """Filter along one axis, a piece at a time so that it stays in the processor's cache."""
    shape = source.pixels.shape
    result = np.empty((*shape[:axis], len(outputs), *shape[axis + 1 :]), np.float32)
    cut = int(axis == 0)
    thickness = max(_CHUNK_VOXELS * shape[cut] // source.pixels.size, 1)
    for first in range(0, len(outputs), _BLOCK):
        matrix, inputs = _matrix(response, outputs[first : first + _BLOCK], shape[axis])
        for start in range(0, shape[cut], thickness):
            index = [slice(None)] * len(shape)
            index[cut], index[axis] = slice(start, start + thickness), inputs
            piece = source.at(tuple(index)).astype(np.float64, order="C")
            index[axis] = slice(first, first + _BLOCK)
            target = result[tuple(index)]
            if axis == len(shape) - 1:
                product = piece.reshape(-1, piece.shape[-1]) @ matrix.T
            else:
                product = matrix @ piece.reshape(*piece.shape[: axis + 1], -1)
            target[...] = product.reshape(target.shape)
    return result


def _matrix(response: np.ndarray, outputs: range, size: int) -> tuple[np.ndarray, slice]:
    """What lies beyond an end repeats the end's value, so its weights are added to that."""
    reach = len(response) // 2
    zeros = np.zeros(len(outputs) - 1)
    rows = sliding_window_view(np.concatenate([zeros, response, zeros]), len(zeros) + len(response))
    first = outputs.start - reach
    start, stop = max(first, 0), min(outputs.stop + reach, size)
    matrix = rows[::-1, start - first : stop - first].copy()
    matrix[:, 0] += rows[::-1, : start - first].sum(axis=1)
    matrix[:, -1] += rows[::-1, stop - first :].sum(axis=1)
    return matrix, slice(start, stop)
