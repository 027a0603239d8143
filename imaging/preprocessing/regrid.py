"""Resampling a scan and its lesion to `resampledPixelSpacing`, on pyradiomics' grid or IBSI's."""

import math
from collections.abc import Callable

import numpy as np

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.preprocessing import interpolation
from imaging.preprocessing.interpolation import CUBIC, LINEAR, NEAREST, Lines
from imaging.scan import Roi, Scan, crop
from imaging.settings import Setting

_ORDERS = {"sitkNearestNeighbor": NEAREST, "sitkLinear": LINEAR, "sitkBSpline": CUBIC}
_WIDEST_KERNEL = 12  # voxels, of SimpleITK's other interpolators
_MOST_VOXELS = 200_000_000

Placed = tuple[Roi, Grid]


def regrid(
    scan: Scan, roi: Roi, drawn: Placed | None, setting: Setting, margin_at: Callable[[float], int]
) -> tuple[Scan, Roi]:
    """Only the lesion's surroundings are kept.

    pyradiomics counts from the corner of the mask's own grid, so it needs the lesion as `drawn`.
    IBSI centres the new grid on the image's, and keeps the voxels that `margin_at` a spacing asks.
    """
    lesion, grid = (roi, scan.placed) if setting.ibsi or drawn is None else drawn
    old = np.array(grid.spacing)
    new = np.array(_wanted_spacing(setting, len(old)))
    low, high = np.array([(side.start, side.stop) for side in reversed(lesion.box)]).T
    new = np.where((new == 0) | ((high - low == 1) & (not setting.ibsi)), old, new)
    if np.allclose(scan.spacing[::-1], new):
        margin = (
            [margin_at(step) for step in scan.spacing] if setting.ibsi else setting.pad_distance
        )
        return crop(scan, roi, roi.box_with_margin(margin, scan.pixels.shape))

    ratio = old / new
    if setting.ibsi:
        count, margins = np.ceil(np.round(grid.size * ratio, 9)), [margin_at(step) for step in new]
        shift = (np.array(grid.size) - 1 - (count - 1) / ratio) / 2
        first = np.maximum(np.floor((low - 1 - shift) * ratio) - margins, 0)
        last = np.minimum(np.ceil((high - shift) * ratio) + margins, count - 1)
    else:
        shift = 0.5 * (new - old) / old
        first = np.maximum(np.floor((low - 0.5) * ratio - setting.pad_distance), 0)
        last = np.ceil((high - 0.5) * ratio + setting.pad_distance)
        last = np.minimum(last, np.ceil(grid.size * ratio) - 1)
    size = tuple(int(it) for it in last - first + 1)
    if math.prod(size) > _MOST_VOXELS:
        raise CaseError(
            f"resampled, its lesion needs {' x '.join(map(str, size))} voxels, past the limit of "
            f"{_MOST_VOXELS:,}. Check its spacing and resampledPixelSpacing"
        )
    origin = grid.points(shift + first / ratio)
    target = Grid(size, tuple(new.tolist()), tuple(origin.tolist()), grid.direction)

    lines = _lines(target, scan.placed)
    box = lesion.box_with_margin(1, grid.shape)
    mask = interpolation.interpolate_mask(
        lesion.relative_to(box).to_mask(tuple(side.stop - side.start for side in box)),
        *(
            box,
            grid.shape,
            lines if grid == scan.placed else _lines(target, grid),
            LINEAR if setting.ibsi else NEAREST,
        ),
        clamped=setting.ibsi,
    )
    if (found := Roi.if_any(mask.reshape(target.shape))) is None:
        raise CaseError(f"the lesion vanishes in voxels of {' x '.join(f'{it:g}' for it in new)}")
    return Scan(
        _pixels_on(target, scan, lines, setting), target.spacing[::-1], scan.unit, target
    ), found


def _wanted_spacing(setting: Setting, dimensions: int) -> tuple[float, ...]:
    """An image takes the first two of three, and a volume keeps its slices if it is given two."""
    return (*(setting.resampled_pixel_spacing or ()), 0)[:dimensions]


def _lines(target: Grid, source: Grid) -> Lines:
    axes, (length, height, depth) = len(target.size), (*target.size, 1)[:3]
    indices = np.zeros((2, depth, height, 3))
    indices[1, ..., 0], indices[..., 1] = length, np.arange(height)
    indices[..., 2] = np.arange(depth)[:, None]
    indices[..., :axes] = source.indices(target.points(indices[..., :axes].astype(int)))
    return Lines(indices[0], indices[1] - indices[0], length)


def _pixels_on(target: Grid, scan: Scan, lines: Lines, setting: Setting) -> np.ndarray:
    """In the scan's own type: IBSI rounds to it, and ITK truncates."""
    if (order := _ORDERS.get(setting.interpolator or "")) is None:
        values = _through_itk(target, scan, lines, setting)
    else:
        values = interpolation.interpolate(scan, lines, order, clamped=setting.ibsi)
    values, dtype = values.reshape(target.shape), scan.pixels.dtype
    if scan.rescale is not None or dtype.kind not in "iu":
        is_single = scan.rescale is None and dtype == np.float32
        return values.astype(np.float32) if is_single else values
    if setting.ibsi:
        np.rint(values, out=values)
    return values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max, out=values).astype(dtype)


def _through_itk(target: Grid, scan: Scan, lines: Lines, setting: Setting) -> np.ndarray:
    import SimpleITK as sitk

    box = lines.box(_WIDEST_KERNEL, (1, *scan.pixels.shape)[-3:])[-scan.pixels.ndim :]
    resampled = sitk.Resample(
        scan.placed.cropped(box).image(scan.at(box)),
        *(target.size, sitk.Transform(len(box), sitk.sitkIdentity)),
        getattr(sitk, setting.interpolator or ""),
        *(target.origin, target.spacing, target.direction, 0, sitk.sitkFloat64, setting.ibsi),
    )
    return sitk.GetArrayFromImage(resampled)
