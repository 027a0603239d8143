"""IBSI's convolutional filters, applied to as much of a scan as can affect one box."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from imaging.errors import CaseError
from imaging.filters import separable, spectral
from imaging.scan import Box, Scan
from imaging.settings import ImageType, Setting

_RIESZ_REACH = 64  # it has no end, but by then little is left of a band-pass image's response


def reach_of(image_type: ImageType, setting: Setting, step: float) -> int:
    """How many voxels away, along an axis with this spacing, one can affect a response."""
    sigma, riesz = max(setting.sigma, default=0), _RIESZ_REACH * any(setting.riesz)
    match image_type:
        case ImageType.MEAN:
            return setting.support // 2
        case ImageType.LOG:
            return separable.gaussian_reach(sigma, step, setting) + riesz
        case ImageType.LAWS:
            return 2 + (setting.energy_distance or 0)
        case ImageType.WAVELET:
            return separable.wavelet_reach(setting)
        case ImageType.GABOR:
            return spectral.gabor_reach(sigma, step, setting)
        case _:
            return max(spectral.simoncelli_reach(setting), riesz)


def ibsi_images(
    scan: Scan, box: Box, image_type: ImageType, setting: Setting
) -> Iterator[np.ndarray]:
    dimensions, spacing = scan.pixels.ndim, scan.spacing
    every_axis = range(dimensions - 1, -1, -1)
    axes = [axis for axis in every_axis if axis != setting.flat_axis(dimensions)]
    planes = [axes]
    if image_type is ImageType.GABOR and dimensions == 3:
        planes = [list(plane) for plane in combinations(every_axis, 2)]
        planes = [
            it for it in planes if setting.orthogonal_planes or setting.force_2d_dimension not in it
        ]
    _require_one_for_each(axes, image_type, setting)

    reaches = [
        reach_of(image_type, setting, step) * any(axis in plane for plane in planes)
        for axis, step in enumerate(spacing)
    ]
    image, inner = _window(scan, box, reaches, setting.boundary == "periodic")
    sigmas = dict.fromkeys(setting.sigma)
    responses: Iterator[np.ndarray]
    match image_type:
        case ImageType.MEAN:
            responses = iter([separable.mean_filter(image, axes, setting.support, setting)])
        case ImageType.LOG:
            plain = (separable.log_filter(image, axes, spacing, it, setting) for it in sigmas)
            responses = (spectral.riesz_transform(each, axes, setting) for each in plain)
        case ImageType.LAWS:
            names = dict.fromkeys(setting.kernel)
            responses = (separable.laws_filter(image, axes, name, setting) for name in names)
        case ImageType.WAVELET:
            responses = separable.wavelet_filters(image, axes, setting)
        case ImageType.GABOR:
            responses = (
                spectral.gabor_filter(image, planes, spacing, it, setting) for it in sigmas
            )
        case _:
            responses = spectral.simoncelli_filters(image, axes, setting)
    return (response[inner] for response in responses)


def _require_one_for_each(axes: list[int], image_type: ImageType, setting: Setting) -> None:
    lengths = {}
    if image_type is ImageType.LAWS:
        lengths = {f"the Laws kernel {name}": len(name) // 2 for name in setting.kernel}
    elif image_type in (ImageType.LOG, ImageType.SIMONCELLI) and setting.riesz:
        lengths = {"`riesz`": len(setting.riesz)}
    for name, length in lengths.items():
        if length != len(axes):
            raise CaseError(f"it is filtered along {len(axes)} axes, but {name} is for {length}")


def _window(scan: Scan, box: Box, reaches: list[int], periodic: bool) -> tuple[np.ndarray, Box]:
    """The box with its margins, and where the box lies in that."""
    indices, inner = [], []
    for side, reach, size in zip(box, reaches, scan.pixels.shape, strict=True):
        start, stop = side.start - reach, side.stop + reach
        if not periodic:
            start, stop = max(start, 0), min(stop, size)
        elif stop - start >= size:
            start, stop = 0, size
        indices.append(np.arange(start, stop) % size)
        inner.append(slice(side.start - start, side.stop - start))
    return scan.at(np.ix_(*indices)).astype(np.float64), tuple(inner)
