"""An image and its mask, read into a `Scan` and a `Roi`."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from imaging.errors import CaseError
from imaging.io.alignment import align, grid_of
from imaging.io.calibration import looks_resized, region_of
from imaging.io.files import ColourOf, ImageFile, MaskFile
from imaging.io.formats import Source, blaming, reader_for
from imaging.io.label_maps import GreyMaskError
from imaging.io.lesion import choose_lesion, set_apart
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
    label_channel: int | None = None


@dataclass(frozen=True)
class Case:
    scan: Scan
    roi: Roi
    frame: int | None = None  # from 1, if the file holds several
    field_of_view: Box | None = None  # the tissue panel, if the file marks it
    warnings: tuple[str, ...] = ()
    colour_of: ColourOf | None = None
    scanner: str | None = None
    shown: np.ndarray | None = None  # where the scan shows tissue, once that has been found
    contact: Roi | None = None  # a second label, such as the capsule


def read_case(source: CaseSource, contact_label: str | None = None) -> Case:
    """Read a case, or raise a `CaseError` that says which file is at fault and why."""
    with blaming(source.image):
        image: ImageFile = reader_for(source.image).open_image(source.image)
        frames = image.shape[0]
        if source.frame is not None and not 1 <= source.frame <= frames:
            raise CaseError(f"Frame is {source.frame}, but the image has frames 1 to {frames}")
    with blaming(source.mask):
        mask = _read_mask(source.mask, image)
        mask, second = set_apart(mask, contact_label) if contact_label else (mask, None)
        lesion = choose_lesion(mask, source.label, source.label_channel)
        # A stack with no geometry that is outlined on one slice is a cine saved by an editor.
        exported_cine = image.spacing is None and len(lesion.mask) == 1 and 1 not in image.shape
        if frames > 1 and (image.is_cine or exported_cine or source.frame is not None):
            roi, frame = _lesion_on_frame(lesion, mask, image, source.frame)
        else:
            roi, frame = _aligned(lesion, mask, image, image.shape), None
        contact = second and _beside_lesion(second, mask, image, frame)
    with blaming(source.image):
        pixels, colour_of = image.read(None if frame is None else frame - 1)
        if pixels.shape[1:] != image.shape[1:]:
            raise CaseError("its frames differ in size")
        case = _calibrated(pixels, roi, image, source.spacing)
        if contact is not None:
            case = replace(case, contact=_without_flat_axis(contact, pixels.shape))
        return replace(case, frame=frame, colour_of=colour_of, scanner=image.scanner)


def _read_mask(source: Source, image: ImageFile) -> MaskFile:
    try:
        return reader_for(source).read_mask(source, image)
    except GreyMaskError as error:
        if len(np.unique(image.read(image.shape[0] // 2).grey)) <= 4:
            raise CaseError("the image and the mask seem to be swapped") from error
        raise


def _aligned(lesion: Roi, mask: MaskFile, image: ImageFile, shape: tuple[int, ...]) -> Roi:
    return align(lesion, mask, shape, grid_of(image, mask, shape))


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
        return _aligned(lesion, _flattened(mask), image, (1, *image.shape[1:])), frame
    roi = _aligned(lesion, mask, image, image.shape)
    first = roi.box[0].start + 1
    outlined = (first + np.flatnonzero(roi.mask.any(axis=(1, 2)))).tolist()
    if frame not in outlined and (frame is not None or len(outlined) > 1):
        listed = ", ".join(map(str, outlined[:12]))
        raise CaseError(f"the mask outlines frames {listed}. Choose one in the Frame column")
    frame = frame or first
    on_frame = Roi.from_mask(roi.mask[frame - first][None])
    return on_frame.moved([0, roi.box[1].start, roi.box[2].start]), frame


def _beside_lesion(second: Roi, mask: MaskFile, image: ImageFile, frame: int | None) -> Roi | None:
    if frame is None:
        return _aligned(second, mask, image, image.shape)
    with suppress(CaseError):  # it was drawn on other frames only
        return _lesion_on_frame(second, mask, image, frame)[0]
    return None


def _without_flat_axis(roi: Roi, shape: tuple[int, ...]) -> Roi:
    if 1 not in shape:
        return roi
    flat = shape.index(1)
    return Roi(roi.box[:flat] + roi.box[flat + 1 :], roi.mask.squeeze(flat))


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
    roi = _without_flat_axis(roi, pixels.shape)
    if 1 in pixels.shape:
        pixels = pixels.squeeze(axes.pop(pixels.shape.index(1)))
    if pixels.dtype.kind not in "biuf":
        raise CaseError(f"its pixels are of type {pixels.dtype}, not grey values")

    aspect = (1.0, image.aspect, 1.0)[-len(axes) :]
    spacing = image.spacing and tuple(image.spacing[axis] for axis in axes)
    region = region_of(roi, image.regions, pixels.shape)
    stale = looks_resized(image.regions, pixels.shape)
    if region is not None:
        spacing = region.spacing
    elif given is None and any(each.spacing for each in image.regions):
        raise CaseError("the lesion lies outside the calibrated part of the picture")
    if given is not None and len(axes) == 3:
        if spacing is None:
            raise CaseError("it is a volume with no slice spacing, which `spacing` cannot give")
        spacing = (spacing[0], given, given)
    elif given is not None:
        # The column gives a pixel's width; the file still knows the pixel's shape.
        height, width = spacing or aspect
        spacing = (given * (height / width), given)
    return Case(
        Scan(pixels, spacing or aspect, Unit.MILLIMETRE if spacing else Unit.PIXEL),
        roi,
        field_of_view=region.box if region and not stale else None,
        warnings=image.warnings + (_STALE,) * (stale and given is None),
    )
