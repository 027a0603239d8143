"""Our own engine."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from imaging.catalogue import FEATURES
from imaging.errors import CaseError
from imaging.features.classes import measure_classes
from imaging.features.intensities import Intensities
from imaging.features.lattice import Lattice
from imaging.features.shape2d import shape2d
from imaging.filters.gradient import gradient_magnitude
from imaging.filters.point import POINT_FILTERS
from imaging.filters.wavelet import wavelet_images
from imaging.scan import Roi, Scan
from imaging.settings import ExtractionSettings, ImageType, Setting

# Freeing one large block teaches glibc to keep freed memory. Otherwise it hands each derived
# image back to the system, and takes page faults to fetch it again.
np.empty(2**24, np.uint8)


def measure(scan: Scan, roi: Roi, settings: ExtractionSettings) -> np.ndarray:
    """Return the features in the order of `settings.columns()`."""
    chosen = {
        name: np.array([FEATURES[name].index(feature) for feature in settings.features_of(name)])
        for name in settings.feature_class
    }
    values = []
    shape = chosen.pop("shape2D", None)
    if shape is not None and scan.pixels.ndim == 2:
        values.append(np.array(shape2d(roi.mask, scan.spacing))[shape])
    if chosen:
        lattice, volume = Lattice(roi.mask), float(math.prod(scan.spacing))
        for intensities, setting in _derived_images(scan, roi, settings):
            found = measure_classes(intensities, lattice, chosen, setting, volume)
            values += [found[name][order] for name, order in chosen.items()]
    if not values:
        raise CaseError("it is a volume, and the settings ask only for shape2D")
    return np.concatenate(values)


def _derived_images(
    scan: Scan, roi: Roi, settings: ExtractionSettings
) -> Iterator[tuple[Intensities, Setting]]:
    original = Intensities.distinct(scan.pixels[roi.box][roi.mask])
    peak = max(abs(float(scan.pixels.min())), abs(float(scan.pixels.max())))
    for image_type in settings.image_type:
        setting = settings.setting_for(image_type)
        if image_type is ImageType.WAVELET:
            for band in wavelet_images(scan.pixels, roi.box, setting):
                yield Intensities(band[roi.mask]), setting
        elif image_type is ImageType.GRADIENT:
            spacing = scan.spacing if setting.gradient_use_spacing else (1.0,) * roi.mask.ndim
            yield Intensities(gradient_magnitude(scan.pixels, roi.box, spacing)[roi.mask]), setting
        elif peak == 0 and image_type is not ImageType.ORIGINAL:
            raise CaseError("the lesion and its surroundings are entirely black")
        else:
            yield original.mapped(partial(POINT_FILTERS[image_type], peak=peak)), setting
