"""Pixel spacing from DICOM's ultrasound regions (PS3.3, C.8.5.5)."""

import math
from dataclasses import dataclass

from imaging.errors import CaseError
from imaging.scan import Box, Roi

_BOUNDS_SLACK = 2  # pixels; some vendors give one past the last


@dataclass(frozen=True)
class Region:
    """One panel of the screen. `spacing` is (row, column) in mm, if both axes are distances."""

    box: Box
    spacing: tuple[float, float] | None = None
    trace: str | None = None  # the panel's name, if one of its axes is time
    low_priority: bool = False

    def pixels_of(self, roi: Roi) -> int:
        within = tuple(
            slice(max(side.start - lesion.start, 0), max(side.stop - lesion.start, 0))
            for side, lesion in zip(self.box, roi.box, strict=True)
        )
        return int(roi.mask[within].sum())


def region_of(roi: Roi, regions: tuple[Region, ...], shape: tuple[int, ...]) -> Region | None:
    """The calibrated region that holds the lesion, if any does."""
    calibrated = [region for region in regions if region.spacing]
    touched = [region for region in regions if region.pixels_of(roi)]
    if looks_resized(regions, shape):
        touched = calibrated  # the bounds no longer say where a panel is
    # Where regions overlap, the pixels belong to the one with high priority.
    pixels = int(roi.mask.sum())
    if any(r.spacing and not r.low_priority and r.pixels_of(roi) == pixels for r in touched):
        touched = [region for region in touched if not region.low_priority]

    for region in touched:
        if region.trace:
            raise CaseError(f"the lesion lies in the {region.trace} panel, where one axis is time")
    spacings = [region.spacing for region in touched if region.spacing]
    for spacing in spacings[1:]:
        if not all(
            math.isclose(*pair, rel_tol=1e-3) for pair in zip(spacing, spacings[0], strict=True)
        ):
            sizes = " and ".join(
                f"{each[1]:.4g} x {each[0]:.4g}" for each in (spacings[0], spacing)
            )
            raise CaseError(f"the lesion lies across regions whose pixels measure {sizes} mm")
    holders = (region for region in touched if region.spacing)
    return max(holders, key=lambda region: region.pixels_of(roi), default=None)


def looks_resized(regions: tuple[Region, ...], shape: tuple[int, ...]) -> bool:
    """Whether the bounds belong to a picture of another size.

    Running past the bottom alone is not taken as a sign: pictures are often cropped there.
    """
    panels = [region for region in regions if region.spacing or region.trace]
    if not panels:
        return False
    bottom, right = (max(region.box[axis].stop for region in panels) for axis in (0, 1))
    rows, columns = shape
    return right > columns + _BOUNDS_SLACK or (2 * right <= columns and 2 * bottom <= rows)
