"""pyradiomics' `diagnostics_` of an image and its mask, at each step of preprocessing."""

import hashlib
from typing import Any

import numpy as np

from imaging.grid import Grid
from imaging.io.case import Case
from imaging.io.files import Drawing
from imaging.preprocessing.normalise import in_pieces
from imaging.preprocessing.steps import Prepared
from imaging.scan import Roi, Scan, corner_of
from imaging.settings import Setting


def diagnostics(case: Case, prepared: Prepared, setting: Setting) -> dict[str, Any]:
    scan, drawing = case.scan, case.drawing
    if drawing is None:
        raise ValueError("a case has diagnostics only as it was read")
    lesion, grid = case.roi, scan.placed
    if (own := drawing.mask.grid) and len(own.size) == len(grid.size):
        lesion, grid = drawing.lesion.last_axes(len(own.size)), own
    identity = {"Hash": _hash(scan.pixels), "Dimensionality": f"{scan.pixels.ndim}D"}
    groups = {
        "Image-original": identity | _of_image(scan),
        "Mask-original": {"Hash": _mask_hash(drawing)} | _of_mask(lesion, grid),
    }
    if setting.resampled_pixel_spacing:
        groups["Image-interpolated"] = _of_image(prepared.scan)
        groups["Mask-interpolated"] = _of_lesion(prepared.scan, prepared.whole)
    elif not (setting.pre_crop or scan.placed.matches(grid, setting.tolerance)):
        groups["Mask-corrected"] = _of_lesion(prepared.scan, prepared.whole)
    if setting.resegment_range:
        groups["Mask-resegmented"] = _of_lesion(prepared.scan, prepared.roi)
    return {
        f"diagnostics_{group}_{name}": value
        for group, values in groups.items()
        for name, value in values.items()
    }


def _hash(pixels: np.ndarray) -> str:
    return hashlib.sha1(np.ascontiguousarray(pixels).data, usedforsecurity=False).hexdigest()


def _mask_hash(drawing: Drawing) -> str:
    """Of the channel's labels as 32-bit integers, which are painted one slice at a time."""
    depth, *plane_shape = drawing.mask.shape
    segments = [
        (int(it.number) if it.number.isdigit() else 1, roi)
        for it in drawing.mask.segments
        if it.layer == drawing.layer and not it.is_background and (roi := it.draw())
    ]
    digest, plane = hashlib.sha1(usedforsecurity=False), np.zeros(plane_shape, "<u4")
    for z in range(depth):
        here = [(label, it) for label, it in segments if it.box[0].start <= z < it.box[0].stop]
        for label, roi in here:
            plane[roi.box[1:]][roi.mask[z - roi.box[0].start]] = label % 2**32
        digest.update(plane.data)
        for _, roi in here:
            plane[roi.box[1:]] = 0
    return digest.hexdigest()


def _of_image(scan: Scan) -> dict[str, Any]:
    pieces = (it if scan.rescale is None else scan.rescale(it) for it in in_pieces(scan.pixels))
    sums, lows, highs = np.array([(it.sum(), it.min(), it.max()) for it in pieces]).T
    return _geometry(scan.placed) | _range(sums.sum() / scan.pixels.size, lows.min(), highs.max())


def _of_lesion(scan: Scan, roi: Roi) -> dict[str, Any]:
    values = scan.at(roi.box)[roi.mask].astype(np.float64)
    return _of_mask(roi, scan.placed) | _range(values.mean(), values.min(), values.max())


def _of_mask(roi: Roi, grid: Grid) -> dict[str, Any]:
    from imaging.features.extent import centre_of
    from imaging.features.lattice import Lattice
    from imaging.features.zones import find_zones

    lattice, centre = Lattice(roi.mask), (centre_of(roi.mask) + corner_of(roi.box))[::-1]
    pieces = find_zones(lattice.occupied.astype(np.int16), lattice.row_offsets).sizes
    return _geometry(grid) | {
        "BoundingBox": (*corner_of(roi.box)[::-1], *roi.mask.shape[::-1]),
        "VoxelNum": len(lattice.inside),
        "VolumeNum": int(np.count_nonzero(pieces)),
        "CenterOfMassIndex": tuple(centre.tolist()),
        "CenterOfMass": tuple(grid.points(centre).tolist()),
    }


def _geometry(grid: Grid) -> dict[str, Any]:
    return {"Spacing": grid.spacing, "Size": grid.size}


def _range(mean: float, low: float, high: float) -> dict[str, float]:
    return {"Mean": float(mean), "Minimum": float(low), "Maximum": float(high)}
