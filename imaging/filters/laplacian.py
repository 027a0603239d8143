"""The Laplacian of Gaussian as ITK computes it, but only within one box.

The passes run in ITK's order and are rounded to single precision as there, which decides bins.
"""

import math

import numpy as np

from imaging.compiled import fusing_kernel
from imaging.scan import Box, Scan, grown, within

# In sigmas. By 16 the response is below 1e-9 of its peak. In the black of an ultrasound image
# the sign of that tail still decides the bin, so an image follows it until it underflows.
_REACH = {2: 80, 3: 16}
# Deriche's fit of the Gaussian and of its second derivative by two damped waves, with ITK's values.
_EXPONENTS = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_BELL = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_BEND = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
_CHUNK_VOXELS = 2**15


def fits_laplacian(scan: Scan, sigma: float) -> bool:
    sizes = zip(scan.pixels.shape, scan.spacing, strict=True)
    return all(size >= max(4, math.ceil(sigma / step) + 1) for size, step in sizes)


def laplacian_of_gaussian(scan: Scan, box: Box, sigma: float) -> np.ndarray:
    shape, axes = scan.pixels.shape, range(scan.pixels.ndim - 1, -1, -1)
    window = grown(
        box, [math.ceil(_REACH[len(shape)] * sigma / it) + 4 for it in scan.spacing], shape
    )
    inner, waves = within(box, window), [_waves(sigma, step) for step in scan.spacing]

    def filtered(source: Scan, axis: int, derivative: bool) -> Scan:
        poles, bell, bend = waves[axis]
        values = _along(source, axis, inner[axis], poles, bend if derivative else bell)
        return Scan(values, scan.spacing, scan.unit)

    near = Scan(scan.pixels[window], scan.spacing, scan.unit, rescale=scan.rescale)
    total = np.zeros([side.stop - side.start for side in box], np.float32)
    for axis in axes:
        term = filtered(near, axis, True)
        for other in axes:
            term = term if other == axis else filtered(term, other, False)
        total += term.pixels * np.float64(1 / scan.spacing[axis] ** 2)
    return total


def _waves(sigma: float, step: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The response n voxels away is the real part of `amplitudes @ poles ** n`.

    The bell sums to 1. The bend sums to 0, and gives a parabola's curvature times sigma squared.
    """
    poles = np.exp(_EXPONENTS * step / sigma)
    sums, moments = (1 + poles) / (1 - poles), poles * (1 + poles) / (1 - poles) ** 3
    bell = _BELL / (_BELL @ sums).real
    bend = _BEND - (_BEND @ sums).real * bell
    return poles, bell, bend * sigma**2 / (bend @ moments).real


def _along(
    source: Scan, axis: int, kept: slice, poles: np.ndarray, amplitudes: np.ndarray
) -> np.ndarray:
    """Filter along one axis, a piece at a time so that it stays in the processor's cache."""
    turned = Scan(
        np.moveaxis(source.pixels, axis, 0), source.spacing, source.unit, rescale=source.rescale
    )
    length, rows, *rest = turned.pixels.shape
    result = np.empty((kept.stop - kept.start, rows * math.prod(rest)), np.float32)
    thickness = max(_CHUNK_VOXELS * rows // turned.pixels.size, 1 if rest else 64)
    for start in range(0, rows, thickness):
        piece = turned.at(np.s_[:, start : start + thickness]).astype(np.float64, order="C")
        _recurse(
            piece.reshape(length, -1),
            kept.start,
            poles,
            amplitudes,
            result,
            start * math.prod(rest),
        )
    return np.moveaxis(result.reshape(-1, rows, *rest), 0, axis)


@fusing_kernel
def _recurse(
    lines: np.ndarray,
    first: int,
    poles: np.ndarray,
    amplitudes: np.ndarray,
    result: np.ndarray,
    column: int,
) -> None:
    """Down and then up each column of `lines`, whose ends go on for ever, into `result`."""
    width, stop = lines.shape[1], first + len(result)
    p, q, a, b = poles[0], poles[1], amplitudes[0], amplitudes[1]
    real_p, imag_p, real_q, imag_q = (
        np.empty(width),
        np.empty(width),
        np.empty(width),
        np.empty(width),
    )
    sums = np.empty((len(result), width))
    for upwards in (False, True):
        end, settled_p, settled_q = lines[-1 if upwards else 0], 1 / (1 - p), 1 / (1 - q)
        for i in range(width):
            real_p[i], imag_p[i] = end[i] * settled_p.real, end[i] * settled_p.imag
            real_q[i], imag_q[i] = end[i] * settled_q.real, end[i] * settled_q.imag
        for n in range(len(lines) - 1, first - 1, -1) if upwards else range(0, stop, 1):
            line = lines[n]
            _advance(real_p, imag_p, p, line)
            _advance(real_q, imag_q, q, line)
            if not first <= n < stop:
                continue
            own, centre = sums[n - first], (a + b).real
            if not upwards:
                for i in range(width):
                    own[i] = (
                        a.real * real_p[i]
                        - a.imag * imag_p[i]
                        + b.real * real_q[i]
                        - b.imag * imag_q[i]
                    )
                continue
            target = result[n - first, column:]
            for i in range(width):  # both ways count the voxel itself
                total = own[i] - centre * line[i] + a.real * real_p[i] - a.imag * imag_p[i]
                target[i] = total + b.real * real_q[i] - b.imag * imag_q[i]


@fusing_kernel
def _advance(real: np.ndarray, imaginary: np.ndarray, pole: complex, line: np.ndarray) -> None:
    for i in range(len(line)):
        x, y = real[i], imaginary[i]
        real[i] = pole.real * x - pole.imag * y + line[i]
        imaginary[i] = pole.real * y + pole.imag * x
