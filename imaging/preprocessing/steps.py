"""The steps in pyradiomics' order: normalise, resample or crop, check, equalise and resegment."""

from dataclasses import dataclass

import numpy as np

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.io.case import Case
from imaging.preprocessing.equalise import equalise
from imaging.preprocessing.normalise import normalise
from imaging.scan import Roi, Scan, corner_of, crop
from imaging.settings import ExtractionSettings, Setting

FEWEST_PIXELS = 5
_SAME_PLACE = 2  # voxels


@dataclass(frozen=True)
class Prepared:
    """`roi` has the voxels whose values count, `outline` gives the shape, and `whole` is the
    lesion before resegmentation."""

    scan: Scan
    roi: Roi
    outline: Roi
    whole: Roi


def prepare(case: Case, settings: ExtractionSettings) -> Prepared:
    setting = settings.setting
    scan, whole = at_working_size(case, settings)
    _check_size(whole, setting, "once resampled, " * bool(setting.resampled_pixel_spacing))
    if setting.equalise:
        scan = equalise(scan, whole)
    if setting.resegment_range is None:
        return Prepared(scan, whole, whole, whole)
    roi = _resegmented(scan, whole, setting)
    _check_size(roi, setting, "once resegmented, ")
    if setting.resegment_shape or setting.ibsi:
        return Prepared(scan, roi, roi if setting.resegment_shape else whole, whole)
    # pyradiomics cuts the whole outline down to the box of what is left.
    return Prepared(scan, roi, Roi(roi.box, whole.mask[roi.relative_to(whole.box).box]), whole)


def at_working_size(case: Case, settings: ExtractionSettings) -> tuple[Scan, Roi]:
    """Normalised, and then resampled or cropped."""
    setting, roi = settings.setting, case.roi
    scan = normalise(case.scan, setting) if setting.normalize else case.scan
    if setting.resampled_pixel_spacing:
        from imaging.preprocessing.regrid import regrid  # which loads Numba

        return regrid(
            scan, roi, _as_drawn(case), setting, lambda step: _margin(settings, scan, step)
        )
    if setting.pre_crop:
        margins = [
            _margin(settings, scan, it) if setting.ibsi else setting.pad_distance
            for it in scan.spacing
        ]
        return crop(scan, roi, roi.box_with_margin(margins, scan.pixels.shape))
    return scan, roi


def _as_drawn(case: Case) -> tuple[Roi, Grid] | None:
    """The lesion on the mask's own grid, if that and the image's place it where we did."""
    grid, drawing = case.scan.grid, case.drawing
    if grid is None or drawing is None or (own := drawing.mask.grid) is None:
        return None
    if len(own.size) != len(grid.size):
        return None
    lesion = drawing.lesion.last_axes(len(own.size))
    middle, expected = (
        np.array([(side.start + side.stop - 1) / 2 for side in reversed(it)])
        for it in (lesion.box, case.roi.box)
    )
    if own != grid and np.abs(grid.indices(own.points(middle)) - expected).max() > _SAME_PLACE:
        return None
    return lesion, own


def _margin(settings: ExtractionSettings, scan: Scan, step: float) -> int:
    """For IBSI, enough voxels that no feature notices the rest of the scan is gone."""
    from imaging.features.local import local_reach
    from imaging.filters.derived import filter_reach

    plan = settings.plan(scan.pixels.ndim)
    reach = max((filter_reach(it.image_type, it.setting, step) for it in plan.images), default=0)
    return reach + max(
        local_reach((step,))[0] * ("local" in plan.classes), settings.setting.pad_distance
    )


def _check_size(roi: Roi, setting: Setting, when: str) -> None:
    pixels = np.count_nonzero(roi.mask)
    needed = (
        FEWEST_PIXELS if setting.minimum_roi_size is None else max(setting.minimum_roi_size, 1) + 1
    )
    if pixels < needed:
        raise CaseError(f"{when}the lesion has {pixels} pixels, and at least {needed} are needed")
    if sum(size > 1 for size in roi.mask.shape) < setting.minimum_roi_dimensions:
        size = " x ".join(map(str, roi.mask.shape))
        raise CaseError(
            f"{when}the lesion spans {size} pixels, which minimumROIDimensions rules out"
        )


def _resegmented(scan: Scan, roi: Roi, setting: Setting) -> Roi:
    values = scan.at(roi.box)
    limits = np.array(sorted(setting.resegment_range or ()))
    if setting.resegment_mode == "relative":
        limits *= values[roi.mask].max()
    elif setting.resegment_mode == "sigma":
        limits = values[roi.mask].mean() + values[roi.mask].std() * limits
    low, high = float(limits[0]), float(limits[1]) if len(limits) == 2 else np.inf
    if (kept := Roi.if_any(roi.mask & (values >= low) & (values <= high))) is None:
        own = values[roi.mask]
        raise CaseError(
            f"resegmentRange keeps values from {low:g} to {high:g}, and so none of the lesion, "
            f"whose values run from {own.min():g} to {own.max():g}"
        )
    return kept.moved(corner_of(roi.box))
