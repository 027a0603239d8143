"""IBSI's separable filters: mean, Laplacian of Gaussian, Laws and wavelets.

Each takes an image in double precision and the `axes` to filter, x first.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations, permutations, product

import numpy as np
import pywt
from scipy import ndimage

from imaging.settings import ImageSetting

SCIPY_MODES = {"zero": "constant", "nearest": "nearest", "periodic": "wrap", "mirror": "reflect"}

_LAWS = {
    "L3": (1, 2, 1),
    "E3": (-1, 0, 1),
    "S3": (-1, 2, -1),
    "L5": (1, 4, 6, 4, 1),
    "E5": (-1, -2, 0, 2, 1),
    "S5": (-1, 0, 2, 0, -1),
    "W5": (-1, 2, 0, -2, 1),
    "R5": (1, -4, 6, -4, 1),
}

Axes = Sequence[int]


def mean_filter(image: np.ndarray, axes: Axes, support: int, setting: ImageSetting) -> np.ndarray:
    return ndimage.uniform_filter(image, support, mode=SCIPY_MODES[setting.boundary], axes=axes)


def gaussian_reach(sigma: float, step: float, setting: ImageSetting) -> int:
    return int(setting.cutoff * sigma / step + 0.5)


def log_filter(
    image: np.ndarray, axes: Axes, spacing: tuple[float, ...], sigma: float, setting: ImageSetting
) -> np.ndarray:
    """In units of the narrowest voxel side, so IBSI's own on cubic voxels."""
    unit = min(spacing[axis] for axis in axes)
    plain, curved = np.array(image), np.zeros(())
    for axis in axes:
        reach, width = gaussian_reach(sigma, spacing[axis], setting), sigma / spacing[axis]
        steps = np.arange(-reach, reach + 1) / width
        bell = np.exp(-(steps**2) / 2) / (math.sqrt(2 * math.pi) * width)
        bend = _convolved(plain, [bell * (steps**2 - 1) * (unit / sigma) ** 2], [axis], setting)
        curved = bend + _convolved(curved, [bell], [axis], setting) if curved.ndim else bend
        plain = plain if axis == axes[-1] else _convolved(plain, [bell], [axis], setting)
    return curved


def laws_filter(image: np.ndarray, axes: Axes, name: str, setting: ImageSetting) -> np.ndarray:
    taps = [np.array(_LAWS[name[at : at + 2]]) for at in range(0, len(name), 2)]
    kernels = [each / np.linalg.norm(each) for each in taps]
    response = _pooled(image, axes, [[each] for each in kernels], setting)
    if setting.energy_distance is None:
        return response
    return mean_filter(np.abs(response), axes, 2 * setting.energy_distance + 1, setting)


def wavelet_reach(setting: ImageSetting) -> int:
    return pywt.Wavelet(setting.wavelet).dec_len * 2 ** (setting.start_level + setting.level - 1)


def wavelet_filters(image: np.ndarray, axes: Axes, setting: ImageSetting) -> Iterator[np.ndarray]:
    """Undecimated: each level's details, and then the last approximation."""
    wavelet, levels = pywt.Wavelet(setting.wavelet), setting.start_level + setting.level

    def with_holes(taps: list[float], level: int) -> np.ndarray:
        spread = np.zeros(len(taps) * 2**level + 1)
        spread[: -1 : 2**level] = taps
        return spread

    for level in range(setting.start_level, levels):
        smoothing = [with_holes(wavelet.dec_lo, earlier) for earlier in range(level)]
        halves = [[*smoothing, with_holes(it, level)] for it in (wavelet.dec_lo, wavelet.dec_hi)]
        smooth, *details = product(halves, repeat=len(axes))
        for band in details + [smooth] * (level == levels - 1):
            yield _pooled(image, axes, band, setting)


def _pooled(
    image: np.ndarray, axes: Axes, chains: Sequence[list[np.ndarray]], setting: ImageSetting
) -> np.ndarray:
    """Each axis has a chain of kernels. With `pooling`, they take every right-angled rotation."""
    turns = _rotations(len(axes)) if setting.pooling else [(range(len(axes)), (1,) * len(axes))]

    def response(order: Sequence[int], signs: Sequence[int]) -> np.ndarray:
        result = image
        for axis, which, sign in zip(axes, order, signs, strict=True):
            kernels = [kernel[::sign] for kernel in chains[which]]
            result = _convolved(result, kernels, [axis] * len(kernels), setting)
        return result

    return pool((response(*turn) for turn in turns), len(turns), setting)


def pool(responses: Iterator[np.ndarray], count: int, setting: ImageSetting) -> np.ndarray:
    combine: Callable[..., np.ndarray] = np.maximum if setting.pooling == "max" else np.add
    return reduce(combine, responses) / (1 if setting.pooling == "max" else count)


def _rotations(dimensions: int) -> list[tuple[Sequence[int], Sequence[int]]]:
    """The exchanges and reversals of axes that are no reflection: 4 in 2D and 24 in 3D."""
    return [
        (order, signs)
        for order in permutations(range(dimensions))
        for signs in product((1, -1), repeat=dimensions)
        if (sum(a > b for a, b in combinations(order, 2)) + signs.count(-1)) % 2 == 0
    ]


def _convolved(
    image: np.ndarray, kernels: Sequence[np.ndarray], axes: Axes, setting: ImageSetting
) -> np.ndarray:
    for kernel, axis in zip(kernels, axes, strict=True):
        image = ndimage.convolve1d(image, kernel, axis, mode=SCIPY_MODES[setting.boundary])
    return image
