"""Cropping a 2D case, and giving it other pixels."""

import math
from dataclasses import replace

import numpy as np
from PIL import Image

from imaging.errors import CaseError
from imaging.io.case import Case
from imaging.io.limits import check_size
from imaging.scan import Box, Roi, Scan, crop, equivalent_radius


def radius_of(case: Case) -> float:
    return equivalent_radius(int(np.count_nonzero(case.roi.mask)), case.scan.spacing)


def around(case: Case, reach: float, *, below: float | None = None) -> Case:
    """Crop to `reach` beyond the lesion's box, in the scan's unit; and to `below` under it."""
    box = [
        slice(
            max(side.start - math.ceil(reach / step), 0),
            min(side.stop + math.ceil(far / step), size),
        )
        for side, step, size, far in zip(
            case.roi.box,
            case.scan.spacing,
            case.scan.pixels.shape,
            (below or reach, reach, reach),
            strict=False,
        )
    ]
    scan, roi = crop(case.scan, case.roi, tuple(box))
    return replace(
        case,
        scan=scan,
        roi=roi,
        field_of_view=None,
        shown=None if case.shown is None else case.shown[tuple(box)],
        contact=_within(case.contact, tuple(box)),
        colour_of=None,
        drawing=None,
    )


def resized(case: Case, spacing: tuple[float, ...]) -> Case:
    """The same picture in pixels of another size, counted from its first corner."""
    scan = case.scan
    zooms = tuple(old / new for old, new in zip(scan.spacing, spacing, strict=True))

    def outline(roi: Roi) -> Roi | None:
        return Roi.if_any(zoomed(roi.to_mask(scan.pixels.shape), zooms) >= 128)

    if (roi := outline(case.roi)) is None:
        raise CaseError(f"the lesion vanishes in pixels of {spacing[-1]:g} {scan.unit}")
    pixels, shown = zoomed(scan.pixels, zooms), case.shown
    if shown is not None:
        shown = zoomed_field(shown, zooms, pixels.shape)
    return replace(
        case,
        scan=Scan(pixels, spacing, scan.unit),
        roi=roi,
        field_of_view=None,
        shown=shown,
        contact=case.contact and outline(case.contact),
        colour_of=None,
        drawing=None,
    )


def zoomed(values: np.ndarray, zooms: tuple[float, ...]) -> np.ndarray:
    """Bilinear, and averaging where it shrinks. 8 bits stay so; a mask comes back as 0 to 255."""
    rows, columns = (
        max(int(size * zoom + 1e-6), 1) for size, zoom in zip(values.shape, zooms, strict=True)
    )
    check_size((rows, columns))
    if values.dtype == bool:
        values = values.view(np.uint8) * np.uint8(255)
    picture = Image.fromarray(values if values.dtype == np.uint8 else values.astype(np.float32))
    source = (0, 0, min(columns / zooms[1], picture.width), min(rows / zooms[0], picture.height))
    return np.asarray(picture.resize((columns, rows), Image.Resampling.BILINEAR, source))


def zoomed_field(shown: np.ndarray, zooms: tuple[float, ...], shape: tuple[int, ...]) -> np.ndarray:
    """A new pixel counts as shown only if all that went into it was."""
    return np.ones(shape, bool) if shown.all() else zoomed(shown, zooms) >= 250


def _within(roi: Roi | None, box: Box) -> Roi | None:
    if roi is None:
        return None
    reach = tuple(max(own.stop, side.stop) for own, side in zip(roi.box, box, strict=True))
    return Roi.if_any(roi.to_mask(reach)[box])
