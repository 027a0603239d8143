"""Nearest-neighbour, linear and cubic B-spline interpolation, from only the part that is needed.

ITK does the same, but from the whole scan, whose spline takes four times a CT's memory. It then
truncates to the scan's type, so where a sample meets a voxel the last bit decides a grey value.
That is why the arithmetic here is in ITK's order, and must never use `fastmath`.
"""

import math
from typing import NamedTuple

import numpy as np

from imaging.compiled import kernel, lean_kernel
from imaging.scan import Box, Scan, corner_of, grown

NEAREST, LINEAR, CUBIC = 0, 1, 3

_POLE = math.sqrt(3) - 2
_HORIZON = math.ceil(math.log(1e-10) / math.log(-_POLE))
_SPLINE_REACH = 40  # voxels, after which no bit of a spline tells where its image was cut


class Lines(NamedTuple):
    """The rows of a new grid, as (slices, rows, xyz) indices of the old: where each `starts`,
    and the way to just past its end."""

    starts: np.ndarray
    spans: np.ndarray
    length: int

    def box(self, margin: int, shape: tuple[int, ...]) -> Box:
        """What the samples touch, with a `margin`. It is never empty."""
        ends = np.array([[it[z, y] for z in (0, -1) for y in (0, -1)] for it in self[:2]])
        corners = np.vstack([ends[0], ends[0] + ends[1]])[:, ::-1]
        last = np.array(shape) - 1
        low, high = (
            np.clip(it, 0, last).astype(int).tolist() for it in (corners.min(0), corners.max(0))
        )
        return grown(tuple(map(slice, low, (it + 2 for it in high))), margin, shape)


def interpolate(scan: Scan, lines: Lines, order: int, *, clamped: bool) -> np.ndarray:
    """Sample a scan of two or three axes. Beyond it lies 0, or if `clamped` its nearest voxel."""
    shape = (1, *scan.pixels.shape)[-3:]
    volume = Scan(scan.pixels.reshape(shape), scan.spacing, scan.unit, rescale=scan.rescale)
    box = lines.box(2 * (order == CUBIC), shape)
    values = _spline(volume, box) if order == CUBIC else volume.at(box).astype(np.float64)
    geometry = np.array([corner_of(box), shape])[:, ::-1].copy()
    return _sample(values, geometry, *lines, order, scan.pixels.ndim, clamped)


def interpolate_mask(
    mask: np.ndarray, box: Box, shape: tuple[int, ...], lines: Lines, order: int, *, clamped: bool
) -> np.ndarray:
    """The same for a mask of a grid of `shape`. It covers only `box`, with an empty rim."""
    corner, shape = (0, *corner_of(box))[-3:], (1, *shape)[-3:]
    values = mask.reshape((1, *mask.shape)[-3:]).astype(np.float64)
    return (
        _sample(values, np.array([corner, shape])[:, ::-1].copy(), *lines, order, 3, clamped) >= 0.5
    )


def _spline(volume: Scan, box: Box) -> np.ndarray:
    """The coefficients within `box`: along x and y for a few slices at a time, and then along z."""
    window = grown(box, _SPLINE_REACH, volume.pixels.shape)
    depth, height, width = (
        slice(side.start - wide.start, side.stop - wide.start)
        for side, wide in zip(box, window, strict=True)
    )
    planes = np.empty((window[0].stop - window[0].start, *volume.pixels[box].shape[1:]))
    for z, plane in enumerate(planes, window[0].start):
        columns = np.array(volume.at((z, *window[1:])).T, np.float64, order="C")
        plane[...] = _prefilter(np.ascontiguousarray(_prefilter(columns)[width].T))[height]
    _prefilter(planes.reshape(len(planes), -1))
    return planes[depth]


@kernel
def _prefilter(rows: np.ndarray) -> np.ndarray:
    """Unser's recursion down each column, in place, with mirrored ends."""
    count, first, z = len(rows), rows[0], _POLE
    if count == 1:
        return rows
    for row in rows:
        _combine(row, 0.0, row, (1 - z) * (1 - 1 / z))
    power, mirrored = z, z ** float(count - 1)
    if count > _HORIZON:
        for n in range(1, _HORIZON):
            _combine(first, 1.0, rows[n], power)
            power *= z
    else:
        _combine(first, 1.0, rows[-1], mirrored)
        mirrored *= mirrored * (1 / z)
        for n in range(1, count - 1):
            _combine(first, 1.0, rows[n], power + mirrored)
            power, mirrored = power * z, mirrored * (1 / z)
        for i in range(len(first)):
            first[i] /= 1 - power * power
    for n in range(1, count):
        _combine(rows[n], 1.0, rows[n - 1], z)
    last, before = rows[-1], rows[-2]
    for i in range(len(last)):
        last[i] = (z / (z * z - 1)) * (z * before[i] + last[i])
    for n in range(count - 2, -1, -1):
        row, after = rows[n], rows[n + 1]
        for i in range(len(row)):
            row[i] = z * (after[i] - row[i])
    return rows


@lean_kernel
def _combine(row: np.ndarray, own: float, other: np.ndarray, weight: float) -> None:
    for i in range(len(row)):
        row[i] = own * row[i] + weight * other[i]


@kernel
def _sample(
    values: np.ndarray,
    geometry: np.ndarray,
    starts: np.ndarray,
    spans: np.ndarray,
    length: int,
    order: int,
    dimensions: int,
    clamped: bool,
) -> np.ndarray:
    """`geometry` has, in xyz, where `values` begin in their image, and that image's size."""
    result, flat = np.zeros((starts.shape[0], starts.shape[1], length)), values.ravel()
    extents, strides = values.shape[::-1], (1, values.shape[2], values.shape[1] * values.shape[2])
    # By axis and sample of a row. Rows mostly share these, so they are kept until they change.
    taps, weights = np.zeros((3, length, 4), np.uint32), np.zeros((3, length, 4))
    inside, known = np.zeros((3, length), np.bool_), np.full((3, 2), np.nan)
    for z in range(starts.shape[0]):
        for y in range(starts.shape[1]):
            for axis in range(3):
                start, span = starts[z, y, axis], spans[z, y, axis]
                if start == known[axis, 0] and span == known[axis, 1]:
                    continue
                known[axis, 0], known[axis, 1] = start, span
                corner, size = geometry[0, axis], geometry[1, axis]
                for x in range(length if span or axis == 0 else 1):
                    place = start + x / length * span
                    place = min(max(place, 0.0), size - 1.0) if clamped else place
                    inside[axis, x] = -0.5 <= place < size - 0.5
                    first = _weigh(
                        place, size, order if axis < dimensions else NEAREST, weights[axis, x]
                    )
                    for tap in range(4):
                        at = _mirrored(first + tap, size) if order == CUBIC else first + tap
                        taps[axis, x, tap] = (
                            min(max(at - corner, 0), extents[axis] - 1) * strides[axis]
                        )
            _sample_row(flat, taps, weights, inside, known, order, dimensions, result[z, y])
    return result


@lean_kernel
def _weigh(place: float, size: int, order: int, weights: np.ndarray) -> int:
    """Return the first tap. For a line, the one weight is the second tap's."""
    if order == NEAREST:
        weights[0] = 1.0
        return math.floor(place + 0.5)
    if order == LINEAR:
        first = max(math.floor(place), 0)
        weights[0] = max(place - first, 0.0) if first < size - 1 else 0.0
        return first
    second = math.floor(np.float32(place))
    w = place - second
    weights[3] = (1 / 6) * w * w * w
    weights[0] = (1 / 6) + 0.5 * w * (w - 1.0) - weights[3]
    weights[2] = w + weights[0] - 2.0 * weights[3]
    weights[1] = 1.0 - weights[0] - weights[2] - weights[3]
    return second - 1


@lean_kernel
def _mirrored(index: int, size: int) -> int:
    return abs(index) if abs(index) < size else 2 * (size - 1) - abs(index)


@lean_kernel
def _sample_row(
    flat: np.ndarray,
    taps: np.ndarray,
    weights: np.ndarray,
    inside: np.ndarray,
    known: np.ndarray,
    order: int,
    dimensions: int,
    row: np.ndarray,
) -> None:
    y_moves, z_moves = known[1, 1] != 0, known[2, 1] != 0
    for x in range(len(row)):
        own = np.uint64(x)
        y, z = own * y_moves, own * z_moves
        if not (inside[0, own] & inside[1, y] & inside[2, z]):
            continue
        across, down, deep = taps[0, own], taps[1, y], taps[2, z]
        if order == NEAREST:
            row[x] = flat[across[0] + down[0] + deep[0]]
        elif order == LINEAR:
            share, lower = weights[0, own, 0], weights[1, y, 0]
            near = _bilinear(flat, across, down, deep[0], share, lower)
            far = _bilinear(flat, across, down, deep[1], share, lower) if dimensions == 3 else near
            row[x] = near + (far - near) * weights[2, z, 0]
        else:
            total = 0.0
            for k in range(4 if dimensions == 3 else 1):
                for j in range(4):
                    for i in range(4):
                        weight = weights[0, own, i] * weights[1, y, j] * weights[2, z, k]
                        total += weight * flat[across[i] + down[j] + deep[k]]
            row[x] = total


@lean_kernel
def _bilinear(
    flat: np.ndarray, across: np.ndarray, down: np.ndarray, plane: int, share: float, lower: float
) -> float:
    top, bottom = flat[across[0] + down[0] + plane], flat[across[0] + down[1] + plane]
    top += (flat[across[1] + down[0] + plane] - top) * share
    bottom += (flat[across[1] + down[1] + plane] - bottom) * share
    return top + (bottom - top) * lower
