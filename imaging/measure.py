"""One case, from its files to its features."""

from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module

import numpy as np

from imaging.io.case import Case
from imaging.preprocess import preprocess
from imaging.scan import Roi, Scan
from imaging.settings import ExtractionSettings, Setting


class Engine(StrEnum):
    NATIVE = "native"
    PYRADIOMICS = "pyradiomics"


@dataclass(frozen=True)
class Measurement:
    values: np.ndarray  # in the order of `ExtractionSettings.columns`
    warnings: tuple[str, ...] = ()


def measure_case(case: Case, settings: ExtractionSettings, engine: Engine) -> Measurement:
    scan, roi = preprocess(case.scan, case.roi, settings.setting)
    # Imported late: Numba and pyradiomics are slow to load, and only workers need them.
    values = import_module(f"imaging.engines.{engine}").measure(scan, roi, settings)
    warnings = case.warnings + _one_bin_warning(scan, roi, settings.setting)
    if scan.pixels.ndim == 3:
        warnings += ("it is a volume, which gets no shape features",)
    return Measurement(values, warnings)


def _one_bin_warning(scan: Scan, roi: Roi, setting: Setting) -> tuple[str, ...]:
    voxels = scan.pixels[roi.box][roi.mask]
    low, high, width = float(voxels.min()), float(voxels.max()), setting.bin_width
    if setting.bin_count is not None or low // width != high // width:
        return ()
    return (
        f"the lesion's values, {low:g} to {high:g}, fall in one bin of width {width:g}, "
        "so its texture features are those of a flat region",
    )
