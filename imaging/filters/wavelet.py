"""The stationary wavelet transform of one box, equal to the last bit to PyWavelets' of the image.

On flat patches the high-pass bands are rounding noise around zero, which is a bin edge. So the
products are summed in PyWavelets' order, and this kernel must never use `fastmath`.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pywt

from imaging.compiled import kernel
from imaging.io.limits import check_size
from imaging.scan import Box, Scan
from imaging.settings import ImageSetting


def wavelet_images(scan: Scan, box: Box, setting: ImageSetting) -> Iterator[np.ndarray]:
    """Yield the bands within `box`: each level's details, and then the last approximation."""
    shape, flat_axis = scan.pixels.shape, setting.flat_axis(len(box))
    is_single = scan.pixels.dtype == np.float32 and scan.rescale is None
    filters = _filter_pair(setting.wavelet, np.float32 if is_single else np.float64)
    length = filters.shape[1]
    margins = [
        (0, 0) if it == flat_axis else (length // 2 - 1, length // 2) for it in range(len(box))
    ]
    passes = setting.start_level + setting.level
    periods = [size + size % 2 for size in shape]

    # Where each sample of the window lies in the periodic image. Each pass uses up one margin.
    positions = [
        np.arange(side.start - passes * before, side.stop + passes * after) % period
        for side, period, (before, after) in zip(box, periods, margins, strict=True)
    ]
    check_size(tuple(map(len, positions)))
    smooth = scan.pixels
    for axis, size in enumerate(shape):
        smooth = _taken(smooth, positions[axis] % size, axis)
    smooth = smooth if scan.rescale is None else scan.rescale(smooth)

    for done in range(1, passes + 1):
        bands = [smooth]
        for axis, (before, after) in reversed(list(enumerate(margins))):
            if axis == flat_axis:
                bands = [np.moveaxis(band, -1, 0) for band in bands]
                continue
            positions[axis] = positions[axis][before:-after]
            wrapped_taps = np.maximum(positions[axis] + after + 1 - periods[axis], 0)
            bands = [half for band in bands for half in _split(band, filters, wrapped_taps)]
        smooth, *details = bands
        if done > setting.start_level:
            left = passes - done
            inner = tuple(
                slice(left * before, size - left * after)
                for size, (before, after) in zip(smooth.shape, margins, strict=True)
            )
            yield from (band[inner] for band in details)
    yield smooth


def _taken(values: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    """A view, unless the indices wrap around."""
    in_order = indices[-1] - indices[0] == len(indices) - 1
    return values[
        (slice(None),) * axis + (slice(indices[0], indices[-1] + 1) if in_order else indices,)
    ]


@cache
def _filter_pair(name: str, dtype: type) -> np.ndarray:
    """The response to an impulse: in single precision PyWavelets rounds its taps its own way."""
    length = pywt.Wavelet(name).dec_len
    impulse: np.ndarray = np.zeros(length, dtype)
    impulse[length // 2] = 1
    return np.array(pywt.swt(impulse, name, level=1)[0])


def _split(band: np.ndarray, filters: np.ndarray, wrapped_taps: np.ndarray) -> list[np.ndarray]:
    """Filter along the last axis, which becomes the first: each axis gets its turn."""
    turned = np.ascontiguousarray(np.moveaxis(band, -1, 0), filters.dtype)
    rows = turned.reshape(len(turned), -1)
    return [_convolve(rows, taps, wrapped_taps).reshape(-1, *turned.shape[1:]) for taps in filters]


@kernel
def _convolve(rows: np.ndarray, taps: np.ndarray, wrapped_taps: np.ndarray) -> np.ndarray:
    result = np.zeros((len(wrapped_taps), rows.shape[1]), rows.dtype)
    for row in range(len(result)):
        total, wrapped = result[row], wrapped_taps[row]
        for step in range(len(taps)):
            # PyWavelets adds the taps that hang over the image's end in reverse.
            tap = wrapped - 1 - step if step < wrapped else step
            weight, source = taps[tap], rows[row + len(taps) - 1 - tap]
            for column in range(len(total)):
                total[column] += weight * source[column]
    return result
