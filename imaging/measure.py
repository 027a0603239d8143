"""One case, from its pixels to its features."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from functools import partial
from importlib import import_module

import numpy as np

from imaging.changes import changed
from imaging.errors import CaseError
from imaging.field import with_field
from imaging.io.case import Case
from imaging.measurement import Measurement
from imaging.preprocessing.steps import Prepared, prepare
from imaging.regions import region_of
from imaging.resampling import around, radius_of, resized
from imaging.scan import Unit
from imaging.settings import ExtractionSettings, Setting
from imaging.sonography.descriptors import describe
from imaging.sonography.patch import BELOW, BESIDE

_ROOM_TO_CHANGE = 1.15  # a copy's outline may be larger, or lie elsewhere
_MOST_RESAMPLING = 9


class Engine(StrEnum):
    NATIVE = "native"
    PYRADIOMICS = "pyradiomics"


def prepare_case(case: Case, settings: ExtractionSettings) -> tuple[Case, Prepared]:
    """The case in the study's pixels, and what is measured of it."""
    sampled = _at_pixel_size(case, settings)
    try:
        return sampled, prepare(sampled, settings)
    except CaseError as error:
        resampled = f"once resampled to {settings.setting.pixel_size} mm, " * (sampled is not case)
        raise CaseError(resampled + error.cause) from error


def measure_case(
    case: Case,
    settings: ExtractionSettings,
    engine: Engine,
    inspect: Callable[[Prepared], None] | None = None,
) -> Measurement:
    """`inspect` is shown the lesion as it is about to be measured."""
    setting, dimensions = settings.setting, case.scan.pixels.ndim
    plan, descriptors = settings.plan(dimensions), settings.descriptors * (dimensions == 2)
    case = with_field(case) if descriptors or setting.regions else case
    sampled, prepared = prepare_case(case, settings)
    if inspect is not None:
        inspect(prepared)
    values, absent = [], ()
    warnings = case.warnings + plan.left_out + _one_bin_warning(prepared, setting)
    if plan.shapes or any(image.prefixes for image in plan.images):
        # Imported late: Numba and pyradiomics are slow to load, and only workers need them.
        measure = partial(import_module(f"imaging.engines.{engine}").measure, settings=settings)
        lesion = measure(prepared)
        values, warnings, absent = [lesion.values], warnings + lesion.warnings, lesion.absent
        for region in setting.regions:
            own, found = region_of(sampled, region), None
            with suppress(CaseError):
                if own is not None:
                    found = measure(prepare(replace(sampled, roi=own, drawing=None), settings))
            if found is None:
                warnings += (f"too little is left of its {region.name} to measure",)
            values.append(np.full(len(values[0]), np.nan) if found is None else found.values)
    if descriptors:
        values.append(describe(case, descriptors))
    if not values and settings.feature_class and settings.image_type:
        why = "; ".join(plan.left_out) or "a volume has no sonographic descriptors"
        raise CaseError(f"the settings ask for nothing that it has: {why}")
    return Measurement(np.concatenate([[], *values]), warnings, absent)


def measure_copies(
    case: Case, settings: ExtractionSettings, changes: Sequence[str], seed: int
) -> np.ndarray:
    """(changes, features) of a 2D case; NaN for a copy that cannot be measured."""
    case = replace(with_field(case), drawing=None)
    if _needs_only_surroundings(settings.setting):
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
    near = (
        around(case, _reach(case, settings)) if _needs_only_surroundings(settings.setting) else case
    )
    return resized(near, (size, size))


def _needs_only_surroundings(setting: Setting) -> bool:
    """Or else a filter, the normalisation or the resampling grid depends on the whole picture."""
    return setting.pre_crop and not (
        setting.normalize or setting.resampled_pixel_spacing or setting.ibsi
    )


def _reach(case: Case, settings: ExtractionSettings, zoom: float = 1) -> float:
    """How far from the lesion a pixel can affect a cropped texture, in the scan's unit."""
    setting, radius = settings.setting, radius_of(case)
    rings = (it.far * it.unit_length(radius) for it in setting.regions if it.kind == "ring")
    step = zoom * max(case.scan.spacing)
    if setting.pixel_size and case.scan.unit is Unit.MILLIMETRE:
        step = setting.pixel_size
    return max(rings, default=0) + (setting.pad_distance + 2) * step


def _one_bin_warning(prepared: Prepared, setting: Setting) -> tuple[str, ...]:
    if setting.bin_count is not None:
        return ()
    voxels = prepared.scan.at(prepared.roi.box)[prepared.roi.mask]
    low, high, width = float(voxels.min()), float(voxels.max()), setting.bin_width
    origin = (*setting.kept_range, low)[0] if setting.ibsi else 0
    if (low - origin) // width != (high - origin) // width:
        return ()
    return (
        f"the lesion's values, {low:g} to {high:g}, fall in one bin of width {width:g}, "
        "so its texture features are those of a flat region",
    )
