"""Choosing the filter for an image type."""

from collections.abc import Iterator

import numpy as np

from imaging.filters.binary_patterns import circle_patterns, sphere_patterns
from imaging.filters.gradient import gradient_magnitude
from imaging.filters.laplacian import fits_laplacian, laplacian_of_gaussian
from imaging.filters.point import POINT_FILTERS, point_filter
from imaging.filters.wavelet import wavelet_images
from imaging.scan import Box, Scan
from imaging.settings import ImageType, Setting


def derived_images(
    scan: Scan, box: Box, where: np.ndarray, image_type: ImageType, setting: Setting
) -> Iterator[np.ndarray | None]:
    """One image of `box` for each of the type's prefixes; None if the scan is too small for it.

    Only the voxels `where` need be right.
    """
    if image_type in POINT_FILTERS:
        values = scan.at(box)
        is_original = image_type is ImageType.ORIGINAL
        yield values if is_original else point_filter(image_type, scan)(values.astype(np.float64))
    elif image_type is ImageType.GRADIENT:
        spacing = scan.spacing if setting.gradient_use_spacing else (1.0,) * len(box)
        yield gradient_magnitude(scan, box, spacing)
    elif image_type is ImageType.LBP_2D:
        yield circle_patterns(scan, box, setting)
    elif image_type is ImageType.LBP_3D:
        yield from sphere_patterns(scan, box, where, setting) if len(box) == 3 else ()
    elif image_type is ImageType.WAVELET and not setting.ibsi:
        yield from wavelet_images(scan, box, setting)
    elif image_type is ImageType.LOG and not setting.ibsi:
        for sigma in dict.fromkeys(setting.sigma):
            yield laplacian_of_gaussian(scan, box, sigma) if fits_laplacian(scan, sigma) else None
    else:
        from imaging.filters.ibsi import ibsi_images  # SciPy is slow to import

        yield from ibsi_images(scan, box, image_type, setting)


def filter_reach(image_type: ImageType, setting: Setting, step: float) -> int:
    """The margin, in voxels, within which a filter gives what it would on the whole scan."""
    if image_type in POINT_FILTERS:
        return 0
    if image_type in (ImageType.GRADIENT, ImageType.LBP_2D, ImageType.LBP_3D):
        return int(max(setting.lbp_radius, setting.sphere_radius)) + setting.pad_distance
    from imaging.filters.ibsi import reach_of

    return reach_of(image_type, setting, step)
