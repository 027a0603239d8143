"""Choosing one pixel size for a cohort's textures."""

import math

import numpy as np

from imaging.scan import Unit
from imaging.settings import ExtractionSettings
from radiomics_pipeline.batch.case_task import CaseTask
from radiomics_pipeline.batch.measured import Measured
from radiomics_pipeline.batch.measuring import measure_sources
from radiomics_pipeline.batch.workers import Workers
from radiomics_pipeline.inputs.cohort import Cohort

_SAMPLE = 32
_LITTLE = {"feature_class": {"shape": ("VoxelVolume",), "shape2D": ("PixelSurface",)}}


def common_pixel_size(
    cohort: Cohort, settings: ExtractionSettings, workers: Workers
) -> float | None:
    """The median pixel of some calibrated images, rounded up to 1, 2 or 5 times a power of 10.

    That is coarse enough to be a choice of unit, rather than something learned from the patients.
    """
    sources = cohort.require_images()
    task = CaseTask(
        settings.with_setting(region_texts=(), pixel_size=None).model_copy(update=_LITTLE),
        with_checks=False,
    )
    results = measure_sources(
        sources[:: math.ceil(len(sources) / _SAMPLE)], task, workers, "Reading pixel sizes"
    )
    widths = [
        max(each.spacing)
        for each in results
        if isinstance(each, Measured) and each.unit is Unit.MILLIMETRE and each.dimensions == 2
    ]
    if not widths:
        return None
    width = float(np.median(widths))
    power = math.floor(math.log10(width))
    return next(
        size for step in (1, 2, 5, 10) if (size := float(f"{step}e{power}")) >= width / 1.05
    )
