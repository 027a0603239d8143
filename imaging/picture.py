"""A lesion as a small picture that is safe to show."""

import io
from dataclasses import dataclass, field

import numpy as np
from contourpy import contour_generator
from PIL import Image

from imaging.io.case import Case
from imaging.scan import Box, Roi, Scan, Unit, crop

# Scanners burn names into the frame's border, so little of the surroundings is kept.
_MARGIN_SHARE, _LEAST_MARGIN, _MOST_MARGIN = 0.12, 6, 20
_LONGEST_SIDE = 640


@dataclass(frozen=True)
class Picture:
    """A JPEG that covers `columns` x `rows` pixels of the scan, and the outline as an SVG path."""

    jpeg: bytes
    outline: str
    rows: int
    columns: int
    spacing: tuple[float, ...]
    unit: Unit
    lesion_box: Box
    overlays: dict[str, bytes] = field(default_factory=dict)  # PNGs of that box, by column


def picture_of(case: Case) -> Picture:
    if case.scan.pixels.ndim == 3:
        case = _widest_slice(case)
    margin = np.clip(_MARGIN_SHARE * max(case.roi.mask.shape), _LEAST_MARGIN, _MOST_MARGIN)
    box = case.roi.box_with_margin(int(margin), case.scan.pixels.shape)
    if case.field_of_view is not None:
        box = tuple(
            slice(
                min(max(wide.start, panel.start), tight.start),
                max(min(wide.stop, panel.stop), tight.stop),
            )
            for wide, panel, tight in zip(box, case.field_of_view, case.roi.box, strict=True)
        )
    scan, roi = crop(case.scan, case.roi, box)
    image = Image.fromarray(_eight_bits(scan.pixels))
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=92)
    rows, columns = scan.pixels.shape
    outline = _outline(roi.to_mask((rows, columns)))
    return Picture(buffer.getvalue(), outline, rows, columns, scan.spacing, scan.unit, roi.box)


def _widest_slice(case: Case) -> Case:
    scan, roi = case.scan, case.roi
    depth = int(roi.mask.sum(axis=(1, 2)).argmax())
    plane = Scan(scan.pixels[roi.box[0].start + depth], scan.spacing[1:], scan.unit)
    return Case(plane, Roi(roi.box[1:], roi.mask[depth]))


def _eight_bits(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    finite = np.nan_to_num(pixels.astype(np.float64), posinf=0, neginf=0)
    return np.interp(finite, np.percentile(finite, [0.5, 99.5]), [0, 255]).astype(np.uint8)


def _outline(mask: np.ndarray) -> str:
    loops = contour_generator(z=np.pad(mask, 1).astype(np.float64)).lines(0.5)
    return "".join(
        "M" + " ".join(f"{x:g},{y:g}" for x, y in (np.asarray(loop) - 0.5).tolist()) + "Z"
        for loop in loops
    )
