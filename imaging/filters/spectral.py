"""IBSI's filters that work on the spectrum: Gabor, Simoncelli and the Riesz transform.

Each takes an image in double precision and the `axes` to filter, x first.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import fft

from imaging.filters.separable import pool
from imaging.io.limits import check_size
from imaging.settings import ImageSetting

_NUMPY_MODES = {"zero": "constant", "nearest": "edge", "periodic": "wrap", "mirror": "symmetric"}
_GABOR_SIGMAS = 4

Axes = Sequence[int]


def gabor_reach(sigma: float, step: float, setting: ImageSetting) -> int:
    return math.ceil(_GABOR_SIGMAS * sigma / min(setting.gamma, 1) / step)


def gabor_filter(
    image: np.ndarray,
    planes: Sequence[Axes],
    spacing: tuple[float, ...],
    sigma: float,
    setting: ImageSetting,
) -> np.ndarray:
    """The response's modulus, pooled over the angles in each plane and averaged over the planes."""
    # Half a turn gives the complex conjugate, which has the same modulus.
    angles = np.arange(0, 360, setting.theta_step) if setting.pooling else np.zeros(1)
    angles = np.radians(setting.theta + np.unique(np.round(angles % 180, 9)))
    responses = (_gabor_responses(image, it, spacing, sigma, angles, setting) for it in planes)
    return np.mean([pool(each, len(angles), setting) for each in responses], axis=0)


def _gabor_responses(
    image: np.ndarray,
    axes: Axes,
    spacing: tuple[float, ...],
    sigma: float,
    angles: np.ndarray,
    setting: ImageSetting,
) -> Iterator[np.ndarray]:
    reaches = [gabor_reach(sigma, spacing[it], setting) * (it in axes) for it in range(image.ndim)]
    padded, inner = _padded(image, reaches, setting)
    sizes = [fft.next_fast_len(padded.shape[axis]) for axis in axes]
    spectrum = fft.fftn(padded, sizes, axes)
    steps = np.ix_(*(np.arange(-reach, reach + 1) for reach in reaches))
    x, y = (steps[axis] * spacing[axis] for axis in axes)
    delayed = tuple(slice(it.start * 2, it.stop + it.start) for it in inner)
    for angle in angles:
        along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        envelope = -(along**2 + (setting.gamma * across) ** 2) / (2 * sigma**2)
        kernel = np.exp(envelope + 2j * np.pi * along / (setting.wavelength or 1))
        yield np.abs(fft.ifftn(spectrum * fft.fftn(kernel, sizes, axes), axes=axes)[delayed])


def simoncelli_reach(setting: ImageSetting) -> int:
    return 32 * 2 ** (setting.level - 1)


def simoncelli_filters(
    image: np.ndarray, axes: Axes, setting: ImageSetting
) -> Iterator[np.ndarray]:
    """One band-pass image for each level."""
    reach = 0 if setting.boundary == "periodic" else simoncelli_reach(setting)
    padded, inner = _padded(image, [reach * (it in axes) for it in range(image.ndim)], setting)
    spectrum = fft.fftn(padded, axes=axes)
    # IBSI's reference maps sample each axis evenly from -π to π, both included.
    samples = [fft.ifftshift(np.linspace(-np.pi, np.pi, padded.shape[axis])) for axis in axes]
    radius = np.sqrt(sum(it**2 for it in _spread(samples, axes, image.ndim)))
    for level in range(setting.level):
        octaves = np.log2(np.maximum(radius, 1e-9) * 2 ** (level + 1) / np.pi)
        band = np.where(np.abs(octaves) <= 1, np.cos(np.pi / 2 * octaves), 0)
        yield riesz_transform(fft.ifftn(spectrum * band, axes=axes).real, axes, setting)[inner]


def riesz_transform(image: np.ndarray, axes: Axes, setting: ImageSetting) -> np.ndarray:
    """Of the order `riesz` along each axis; the image itself if there is none."""
    if not (order := sum(setting.riesz)):
        return image
    samples = [2 * np.pi * fft.fftfreq(image.shape[axis]) for axis in axes]
    frequencies = _spread(samples, axes, image.ndim)
    radius = np.maximum(np.sqrt(sum(it**2 for it in frequencies)), 1e-9)
    transfer = math.sqrt(math.factorial(order) / math.prod(map(math.factorial, setting.riesz)))
    for frequency, power in zip(frequencies, setting.riesz, strict=True):
        transfer = transfer * (-1j * frequency / radius) ** power
    return fft.ifftn(fft.fftn(image, axes=axes) * transfer, axes=axes).real


def _spread(samples: list[np.ndarray], axes: Axes, dimensions: int) -> list[np.ndarray]:
    shapes = ([-1 if it == axis else 1 for it in range(dimensions)] for axis in axes)
    return [own.reshape(shape) for own, shape in zip(samples, shapes, strict=True)]


def _padded(
    image: np.ndarray, reaches: list[int], setting: ImageSetting
) -> tuple[np.ndarray, tuple[slice, ...]]:
    inner = tuple(slice(it, it + size) for it, size in zip(reaches, image.shape, strict=True))
    check_size(tuple(side.stop + side.start for side in inner))
    mode = _NUMPY_MODES[setting.boundary]
    return np.pad(image, [(it, it) for it in reaches], mode), inner  # type: ignore[call-overload]
