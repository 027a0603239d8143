"""The stationary wavelet transform of one box, equal to the last bit to PyWavelets' of the image.

On flat patches the high-pass bands are rounding noise around zero, which is a bin edge. So the
products are summed in PyWavelets' order, and this kernel must never use `fastmath`.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pywt
from numba import njit

from imaging.scan import Box
from imaging.settings import ImageSetting


def wavelet_images(pixels: np.ndarray, box: Box, setting: ImageSetting) -> Iterator[np.ndarray]:
    """Yield the bands within `box`, in the order of `ImageSetting.wavelet_bands`."""
    filters = _filter_pair(
        setting.wavelet, np.float32 if pixels.dtype == np.float32 else np.float64
    )
    length = filters.shape[1]
    before, after = length // 2 - 1, length // 2
    passes = setting.start_level + setting.level
    periods = [size + size % 2 for size in pixels.shape]

    # Where each sample of the window lies in the periodic image. Each pass uses up one margin.
    positions = [
        np.arange(side.start - passes * before, side.stop + passes * after) % period
        for side, period in zip(box, periods, strict=True)
    ]
    smooth = pixels
    for axis, size in enumerate(pixels.shape):
        smooth = smooth.take(positions[axis] % size, axis)

    for done in range(1, passes + 1):
        positions = [along[before:-after] for along in positions]
        bands = [smooth]
        for axis in reversed(range(pixels.ndim)):
            wrapped_taps = np.maximum(positions[axis] + after + 1 - periods[axis], 0)
            bands = [half for band in bands for half in _split(band, filters, wrapped_taps)]
        smooth, *details = bands
        if done > setting.start_level:
            left = passes - done
            inner = tuple(slice(left * before, size - left * after) for size in smooth.shape)
            yield from (band[inner] for band in details)
    yield smooth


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


@njit(cache=True, nogil=True)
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
