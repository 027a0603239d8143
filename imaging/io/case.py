"""An image and its mask, read into a `Scan` and a `Roi`."""

from dataclasses import dataclass, replace

import numpy as np

from imaging.errors import CaseError
from imaging.io.alignment import align
from imaging.io.calibration import looks_resized, region_of
from imaging.io.files import ImageFile, MaskFile
from imaging.io.formats import Source, blaming, reader_for
from imaging.io.labels import GreyMaskError, choose_lesion
from imaging.scan import Box, Roi, Scan, Unit

_STALE = (
    "the calibrated region does not fit the picture, which may have been resized: "
    "the scale may be stale. Give the true one in the spacing column"
)


@dataclass(frozen=True)
class CaseSource:
    """Where a case is. `frame` counts from 1; `spacing` is in mm and overrides the file's."""

    image: Source
    mask: Source
    label: str | None = None
    frame: int | None = None
    spacing: float | None = None


@dataclass(frozen=True)
class Case:
    scan: Scan
    roi: Roi
    frame: int | None = None  # from 1, if the file holds several
    field_of_view: Box | None = None  # the tissue panel, if the file marks it
    warnings: tuple[str, ...] = ()


def read_case(source: CaseSource) -> Case:
    """Read a case, or raise a `CaseError` that says which file is at fault and why."""
    with blaming(source.image):
        image: ImageFile = reader_for(source.image).open_image(source.image)
        frames = image.shape[0]
        if source.frame is not None and not 1 <= source.frame <= frames:
            raise CaseError(f"Frame is {source.frame}, but the image has frames 1 to {frames}")
    frame = None
    with blaming(source.mask):
        mask = reader_for(source.mask).read_mask(source.mask)
        lesion = _lesion_of(mask, source.label, image)
        if frames > 1 and (image.is_cine or source.frame is not None):
            roi, frame = _lesion_on_frame(lesion, mask, image, source.frame)
        else:
            roi = align(lesion, mask, image.shape, image.affine)
    with blaming(source.image):
        pixels = image.read(None if frame is None else frame - 1)
        if pixels.shape[1:] != image.shape[1:]:
            raise CaseError("its frames differ in size")
        return replace(_calibrated(pixels, roi, image, source.spacing), frame=frame)


def _lesion_of(mask: MaskFile, label: str | None, image: ImageFile) -> Roi:
    try:
        return choose_lesion(mask, label)
    except GreyMaskError as error:
        if len(np.unique(image.read(image.shape[0] // 2))) <= 4:
            raise CaseError("the image and the mask seem to be swapped") from error
        raise


def _lesion_on_frame(
    lesion: Roi, mask: MaskFile, image: ImageFile, frame: int | None
) -> tuple[Roi, int]:
    """Frames are time, not depth: take the one that was outlined or asked for."""
    if mask.shape[0] == 1 and (frame is not None or not _states_a_depth(mask)):
        if frame is None:
            raise CaseError(
                f"the image has {image.shape[0]} frames and the mask only one. "
                "Say in the Frame column which was outlined"
            )
        return align(lesion, _flattened(mask), (1, *image.shape[1:]), image.affine), frame
    roi = align(lesion, mask, image.shape, image.affine)
    first = roi.box[0].start + 1
    outlined = (first + np.flatnonzero(roi.mask.any(axis=(1, 2)))).tolist()
    if frame not in outlined and (frame is not None or len(outlined) > 1):
        listed = ", ".join(map(str, outlined[:12]))
        raise CaseError(f"the mask outlines frames {listed}. Choose one in the Frame column")
    frame = frame or first
    on_frame = Roi.from_mask(roi.mask[frame - first][None])
    return on_frame.moved([0, roi.box[1].start, roi.box[2].start]), frame


def _states_a_depth(mask: MaskFile) -> bool:
    return mask.affine is not None and bool(mask.affine[2, 3])


def _flattened(mask: MaskFile) -> MaskFile:
    if mask.affine is None:
        return mask
    affine = mask.affine.copy()
    affine[2, 3] = 0
    return replace(mask, affine=affine)


def _calibrated(pixels: np.ndarray, roi: Roi, image: ImageFile, given: float | None) -> Case:
    """Drop the axis of a single slice, and find the spacing."""
    axes = [0, 1, 2]
    if 1 in pixels.shape:
        flat = axes.pop(pixels.shape.index(1))
        pixels = pixels.squeeze(flat)
        roi = Roi(tuple(roi.box[axis] for axis in axes), roi.mask.squeeze(flat))
    else:
        raise CaseError("it is a volume, and only 2D images are measured. Choose a Frame")
    if pixels.dtype.kind not in "biuf":
        raise CaseError(f"its pixels are of type {pixels.dtype}, not grey values")

    spacing = image.spacing and tuple(image.spacing[axis] for axis in axes)
    region = region_of(roi, image.regions, pixels.shape)
    stale = looks_resized(image.regions, pixels.shape)
    if given is not None:
        spacing = (given * image.aspect, given)
    elif region is not None:
        spacing = region.spacing
    unit = Unit.MILLIMETRE if spacing else Unit.PIXEL
    return Case(
        Scan(pixels, spacing or (image.aspect, 1.0), unit),
        roi,
        field_of_view=region.box if region and not stale else None,
        warnings=(_STALE,) if stale and given is None else (),
    )
