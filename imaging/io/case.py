"""An image and its mask, read into a `Scan` and a `Roi`."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.io.alignment import align, grid_of
from imaging.io.calibration import looks_resized, region_of
from imaging.io.files import ColourOf, Drawing, ImageFile, MaskFile
from imaging.io.formats import Source, blaming, reader_for, with_itks_geometry
from imaging.io.label_maps import GreyMaskError
from imaging.io.lesion import choose_lesion, set_apart, usual_choice
from imaging.scan import Box, Roi, Scan, Unit
from imaging.settings import Setting

_DEFAULTS = Setting()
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
    drawing: Drawing | None = None  # unless the case has been cropped or changed since


def read_case(source: CaseSource, setting: Setting | None = None, *, literal: bool = False) -> Case:
    """Read a case, or raise a `CaseError` that says which file is at fault and why.

    A `literal` reading is pyradiomics': a stack is a volume even if it has one slice, label 1 is
    the lesion among several, and a mask on another grid needs `correctMask`.
    """
    setting = setting or _DEFAULTS
    if literal:
        source = replace(
            source, image=with_itks_geometry(source.image), mask=with_itks_geometry(source.mask)
        )
    label = source.label or (None if setting.label is None else str(setting.label))
    layer = setting.label_channel if source.label_channel is None else source.label_channel
    with blaming(source.image):
        image: ImageFile = reader_for(source.image).open_image(source.image)
        frames = image.shape[0]
        if source.frame is not None and not 1 <= source.frame <= frames:
            raise CaseError(f"Frame is {source.frame}, but the image has frames 1 to {frames}")
    with blaming(source.mask):
        mask, contact_label = _read_mask(source.mask, image), setting.contact_label
        mask, second = set_apart(mask, contact_label) if contact_label else (mask, None)
        drawing = choose_lesion(
            mask, *usual_choice(mask, label, layer) if literal else (label, layer)
        )
        lesion, mask = drawing.lesion, _as_tolerated(mask, image, setting, literal)
        # A stack with no geometry that is outlined on one slice is a cine saved by an editor.
        exported_cine = image.spacing is None and len(lesion.mask) == 1 and 1 not in image.shape
        is_cine = image.is_cine or (exported_cine and not literal)
        if frames > 1 and (is_cine or source.frame is not None):
            roi, frame = _lesion_on_frame(lesion, mask, image, source.frame)
        else:
            roi, frame = _aligned(lesion, mask, image, image.shape), None
        contact = second and _beside_lesion(second, mask, image, frame)
    with blaming(source.image):
        pixels, colour_of = image.read(None if frame is None else frame - 1)
        if pixels.shape[1:] != image.shape[1:]:
            raise CaseError("its frames differ in size")
        case = _calibrated(pixels, roi, image, source.spacing)
        if (
            literal
            and frame is None
            and image.grid
            and len(image.grid.size) > case.scan.pixels.ndim
        ):
            case = _as_volume(case, pixels, roi, image.grid)
        elif contact is not None:
            case = replace(case, contact=_without_flat_axis(contact, pixels.shape))
        scan = _placed(case.scan, image.grid)
        return replace(
            case,
            scan=scan,
            frame=frame,
            colour_of=colour_of,
            scanner=image.scanner,
            drawing=drawing,
        )


def _as_tolerated(mask: MaskFile, image: ImageFile, setting: Setting, literal: bool) -> MaskFile:
    """Within `geometryTolerance`, a mask lies on its image voxel for voxel."""
    if mask.grid is None or image.grid is None or len(mask.grid.size) != len(image.grid.size):
        return mask
    if image.grid.matches(mask.grid, setting.tolerance):
        return replace(mask, affine=None)
    # ITK finds a DICOM series' geometry in its own way, so only other files are compared.
    if (
        literal
        and image.origins is None
        and not (setting.correct_mask or setting.resampled_pixel_spacing)
    ):
        raise CaseError(
            f"the mask's geometry differs from the image's: {mask.grid.difference(image.grid)}. "
            "Set correctMask to resample the mask, or raise geometryTolerance"
        )
    return mask


def _as_volume(case: Case, pixels: np.ndarray, roi: Roi, grid: Grid) -> Case:
    flat, spacing = pixels.shape.index(1), case.scan.spacing
    spacing = (*spacing[:flat], grid.spacing[2 - flat], *spacing[flat:])
    return Case(Scan(pixels, spacing, case.scan.unit), roi, warnings=case.warnings)


def _placed(scan: Scan, grid: Grid | None) -> Scan:
    """The file's position holds only for a scan that has the file's axes and spacing."""
    if grid is None or grid.shape != scan.pixels.shape:
        return scan
    same = all(map(math.isclose, grid.spacing[::-1], scan.spacing))
    return replace(scan, grid=grid) if same else scan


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
