"""An inner core of the lesion, and rings of the tissue around it."""

import numpy as np

from imaging.errors import CaseError
from imaging.field import with_field
from imaging.io.case import Case
from imaging.resampling import around, radius_of
from imaging.scan import Roi, Unit, corner_of
from imaging.settings import Region

_ROUNDING = 1 + 1e-9  # thirty pixels of 0.1 mm are 3 mm


def region_of(case: Case, region: Region) -> Roi | None:
    """None if nothing is left of it. A ring ends at the edge of the field of view."""
    from scipy.ndimage import binary_fill_holes, distance_transform_edt

    if region.unit == "mm" and case.scan.unit is not Unit.MILLIMETRE:
        raise CaseError(
            f"it has no calibration, so no {region.name}. Give the region in % of the radius"
        )
    unit, spacing = region.unit_length(radius_of(case)), case.scan.spacing
    if region.kind == "core":
        depth = distance_transform_edt(np.pad(case.roi.mask, 1), spacing)[
            (slice(1, -1),) * len(spacing)
        ]
        core = Roi.if_any(depth > region.far * unit * _ROUNDING)
        return core and core.moved(corner_of(case.roi.box))
    near = around(with_field(case), region.far * unit)
    outside = ~binary_fill_holes(near.roi.to_mask(near.scan.pixels.shape))
    distance = distance_transform_edt(outside, spacing)
    ring = Roi.if_any(
        (distance > region.near * unit * _ROUNDING)
        & (distance <= region.far * unit * _ROUNDING)
        & near.shown
    )
    offsets = [own.start - side.start for own, side in zip(case.roi.box, near.roi.box, strict=True)]
    return ring and ring.moved(offsets)
