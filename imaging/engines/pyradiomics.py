"""The real pyradiomics package, behind the same interface as our engine."""

import logging

import numpy as np
import SimpleITK as sitk
from radiomics import featureextractor, setVerbosity

from imaging.errors import CaseError
from imaging.scan import Roi, Scan
from imaging.settings import ExtractionSettings

setVerbosity(logging.ERROR)


def measure(scan: Scan, roi: Roi, settings: ExtractionSettings) -> np.ndarray:
    """Return the features in the order of `settings.columns()`."""
    extractor = featureextractor.RadiomicsFeatureExtractor()
    # The scan is cropped already. `bin_width` is a float, which avoids an overflow in NumPy 2.
    extractor.settings |= settings.setting.model_dump(
        exclude={"equalise", "pixel_size", "region_texts", "contact_label"}
    )
    extractor.settings |= {
        "label": 1,
        "label_channel": 0,
        "preCrop": False,
        "force2D": False,
        "additionalInfo": False,
    }
    extractor.enabledImagetypes = settings.model_dump()["imageType"]
    extractor.enabledFeatures = {
        name: list(settings.features_of(name)) for name in settings.feature_class
    }

    image = sitk.GetImageFromArray(scan.pixels, isVector=False)
    image.SetSpacing(scan.spacing[::-1])
    mask = sitk.GetImageFromArray(roi.to_mask(scan.pixels.shape).view(np.uint8), isVector=False)
    mask.CopyInformation(image)
    try:
        found = extractor.execute(image, mask)
    except ValueError as error:
        raise CaseError(f"pyradiomics: {error}") from error
    return np.array([found[name] for name in settings.columns(scan.pixels.ndim)], np.float64)
