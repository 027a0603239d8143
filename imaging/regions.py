"""An inner core of the lesion, and rings of the tissue around it."""

import numpy as np

from imaging.errors import CaseError
from imaging.field import visible
from imaging.io.case import Case
from imaging.resampling import around, radius_of
from imaging.scan import Roi, Unit
from imaging.settings import Region


def region_of(case: Case, region: Region) -> Roi | None:
    """None if nothing is left of it. A ring ends at the edge of the field of view."""
    from scipy.ndimage import distance_transform_edt

    if region.unit == "mm" and case.scan.unit is not Unit.MILLIMETRE:
        raise CaseError(
            f"it has no calibration, so no {region.name}. Give the region in % of the radius"
        )
    unit, spacing = radius_of(case) / 100 if region.unit == "%" else 1.0, case.scan.spacing
    # Distances run between pixels' centres, and the outline lies half a pixel from the nearest.
    half = min(spacing) / 2
    if region.kind == "core":
        depth = distance_transform_edt(np.pad(case.roi.mask, 1), spacing)[
            (slice(1, -1),) * len(spacing)
        ]
        core = Roi.if_any(depth - half > region.far * unit)
        return core and core.moved([side.start for side in case.roi.box])
    near = around(case, region.far * unit + 2 * half)
    outside = ~near.roi.to_mask(near.scan.pixels.shape)
    distance = distance_transform_edt(outside, spacing) - half
    ring = Roi.if_any(
        (distance > region.near * unit) & (distance <= region.far * unit) & visible(near)
    )
    offsets = [own.start - side.start for own, side in zip(case.roi.box, near.roi.box, strict=True)]
    return ring and ring.moved(offsets)
