"""The real pyradiomics package, behind the same interface as our engine."""

import logging

import numpy as np
from radiomics import featureextractor, setVerbosity

from imaging.errors import CaseError
from imaging.measurement import Measurement
from imaging.preprocessing.steps import Prepared
from imaging.scan import Roi
from imaging.settings import ExtractionSettings, ImageSetting, Setting
from imaging.settings.extraction import Plan

setVerbosity(logging.ERROR)


def measure(prepared: Prepared, settings: ExtractionSettings) -> Measurement:
    """The features of `settings.plan()`."""
    scan, plan = prepared.scan, settings.plan(prepared.scan.pixels.ndim)
    image = scan.placed.image(scan.at(...))

    def execute(roi: Roi, classes: dict[str, tuple[str, ...]], plan: Plan) -> dict[str, float]:
        extractor = featureextractor.RadiomicsFeatureExtractor(additionalInfo=False)
        extractor.settings |= _filter_settings(settings.setting, roi) | {"minimumROIDimensions": 1}
        extractor.enabledImagetypes = {
            it.image_type: _filter_settings(it.setting, roi) for it in plan.images
        }
        extractor.enabledFeatures = {name: list(features) for name, features in classes.items()}
        mask = scan.placed.image(roi.to_mask(scan.pixels.shape).view(np.uint8))
        try:
            return extractor.execute(image, mask) if classes else {}
        except ValueError as error:
            raise CaseError(f"pyradiomics: {error}") from error

    flat = settings.setting.flat_axis(scan.pixels.ndim)
    is_flat = flat is None or prepared.outline.mask.shape[flat] == 1
    shapes = {name: it for name, it in plan.shapes.items() if name != "shape2D" or is_flat}
    found = execute(prepared.outline, shapes, plan._replace(images=[]))
    found |= execute(prepared.roi, plan.classes, plan)
    absent = {name.rpartition("_")[0]: None for name in plan.columns() if name not in found}
    return Measurement(
        np.array([found.get(name, np.nan) for name in plan.columns()], np.float64),
        (f"pyradiomics left out features of {', '.join(absent)}",) * bool(absent),
    )


def _filter_settings(setting: Setting, roi: Roi) -> dict[str, object]:
    """The scan is preprocessed already. `bin_width` is a float, which avoids NumPy 2's overflow."""
    own = setting.model_dump(mode="json", include=set(ImageSetting.model_fields))
    return own | {"force2D": setting.force_2d and roi.mask.ndim == 3}
