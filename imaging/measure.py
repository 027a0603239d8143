"""One case, from its pixels to its features."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from importlib import import_module

import numpy as np

from imaging.changes import changed
from imaging.errors import CaseError
from imaging.field import with_field
from imaging.io.case import Case
from imaging.preprocess import preprocess
from imaging.regions import region_of
from imaging.resampling import around, radius_of, resized
from imaging.scan import Roi, Scan, Unit
from imaging.settings import ExtractionSettings, Setting
from imaging.sonography.descriptors import describe
from imaging.sonography.patch import BELOW, BESIDE

_ROOM_TO_CHANGE = 1.15  # a copy's outline may be larger, or lie elsewhere
_MOST_RESAMPLING = 9


class Engine(StrEnum):
    NATIVE = "native"
    PYRADIOMICS = "pyradiomics"


@dataclass(frozen=True)
class Measurement:
    values: np.ndarray  # in the order of `ExtractionSettings.columns`
    warnings: tuple[str, ...] = ()


def measure_case(case: Case, settings: ExtractionSettings, engine: Engine) -> Measurement:
    setting, is_flat = settings.setting, case.scan.pixels.ndim == 2
    case = with_field(case) if settings.descriptors or setting.regions else case
    sampled = _at_pixel_size(case, settings)
    try:
        scan, roi = preprocess(sampled.scan, sampled.roi, setting)
    except CaseError as error:
        resampled = f"once resampled to {setting.pixel_size} mm, " * (sampled is not case)
        raise CaseError(resampled + error.cause) from error
    values, warnings = [], case.warnings + _one_bin_warning(scan, roi, setting)
    for_engine = settings.for_engine
    if for_engine.feature_class:
        # Imported late: Numba and pyradiomics are slow to load, and only workers need them.
        measure = partial(import_module(f"imaging.engines.{engine}").measure, settings=for_engine)
        values.append(measure(scan, roi))
        for region in setting.regions:
            own, found = region_of(sampled, region), None
            with suppress(CaseError):
                found = own and measure(*preprocess(sampled.scan, own, setting))
            if found is None:
                warnings += (f"too little is left of its {region.name} to measure",)
            values.append(np.full(len(values[0]), np.nan) if found is None else found)
    if is_flat and settings.descriptors:
        values.append(describe(case, settings.descriptors))
    if not is_flat:
        warnings += ("it is a volume, which gets no shape features",)
    if not values:
        raise CaseError("it is a volume, and the settings ask only for what an image has")
    return Measurement(np.concatenate(values), warnings)


def measure_copies(
    case: Case, settings: ExtractionSettings, changes: Sequence[str], seed: int
) -> np.ndarray:
    """(changes, features) of a 2D case; NaN for a copy that cannot be measured."""
    case = with_field(case)
    if settings.setting.pre_crop:  # or some filters depend on the whole picture
        radius, reach = radius_of(case), _ROOM_TO_CHANGE * _reach(case, settings, zoom=2)
        beside, below = (max(_ROOM_TO_CHANGE * each * radius, reach) for each in (BESIDE, BELOW))
        case = around(case, beside, below=below)
    values = np.full((len(changes), len(settings.columns())), np.nan, np.float32)
    for own, change in zip(values, changes, strict=True):
        with suppress(CaseError), np.errstate(over="ignore"):
            own[:] = measure_case(changed(case, change, seed), settings, Engine.NATIVE).values
    return values


def _at_pixel_size(case: Case, settings: ExtractionSettings) -> Case:
    size = settings.setting.pixel_size
    if size is None or case.scan.unit is Unit.PIXEL or case.scan.pixels.ndim != 2:
        return case
    if not 1 / _MOST_RESAMPLING < (width := max(case.scan.spacing)) / size < _MOST_RESAMPLING:
        raise CaseError(
            f"its pixels are {width:g} mm, too far from the study's {size:g} mm for their "
            "textures to be compared. Check its spacing"
        )
    near = around(case, _reach(case, settings)) if settings.setting.pre_crop else case
    return resized(near, (size, size))


def _reach(case: Case, settings: ExtractionSettings, zoom: float = 1) -> float:
    """How far from the lesion a pixel can affect a cropped texture, in the scan's unit."""
    setting, radius = settings.setting, radius_of(case)
    rings = (it.far * it.unit_length(radius) for it in setting.regions if it.kind == "ring")
    step = zoom * max(case.scan.spacing)
    if setting.pixel_size and case.scan.unit is Unit.MILLIMETRE:
        step = setting.pixel_size
    return max(rings, default=0) + (setting.pad_distance + 2) * step


def _one_bin_warning(scan: Scan, roi: Roi, setting: Setting) -> tuple[str, ...]:
    voxels = scan.pixels[roi.box][roi.mask]
    low, high, width = float(voxels.min()), float(voxels.max()), setting.bin_width
    if setting.bin_count is not None or low // width != high // width:
        return ()
    return (
        f"the lesion's values, {low:g} to {high:g}, fall in one bin of width {width:g}, "
        "so its texture features are those of a flat region",
    )
