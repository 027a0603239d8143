"""One DICOM file, as an image or as a mask."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from pydicom import Dataset

from imaging.errors import OUTLINE_AS_IMAGE, CaseError
from imaging.io.calibration import Region
from imaging.io.dicom import rtstruct, seg
from imaging.io.dicom.geometry import plane_affine, stacked
from imaging.io.dicom.grey import read_frame
from imaging.io.dicom.header import OUTLINE_MODALITIES, frame_count, of_frame, read_header
from imaging.io.files import ImageFile, MaskFile
from imaging.io.label_maps import label_map
from imaging.io.limits import check_size

_TWO_DIMENSIONAL = 1  # Region Spatial Format
_TRACES = {2: "M-mode", 3: "spectral Doppler"}
_CENTIMETRES = 3  # Physical Units
_SCANNER = ("Manufacturer", "ManufacturerModelName")


def open_image(path: Path) -> ImageFile:
    header = read_header(path)
    if header.get("Modality") in OUTLINE_MODALITIES:
        raise CaseError(OUTLINE_AS_IMAGE)
    if "Rows" not in header:
        raise CaseError("it is DICOM, but holds no image, or is cut short")
    check_size((frame_count(header), header.Rows, header.Columns), decoded_whole=False)
    return replace(
        _volume(path, header) or _frames(path, header),
        frame_of_reference=header.get("FrameOfReferenceUID"),
        scanner=" ".join(" ".join(str(header.get(tag) or "") for tag in _SCANNER).split()) or None,
    )


def read_mask(path: Path, image: ImageFile) -> MaskFile:
    modality = read_header(path).get("Modality")
    if modality in OUTLINE_MODALITIES:
        reader = seg if modality == "SEG" else rtstruct
        return reader.read_segments(read_header(path, with_pixels=True), image)
    labels = open_image(path)
    check_size(labels.shape)
    planes = [labels.read(frame).grey for frame in range(labels.shape[0])]
    return label_map(np.concatenate(planes), labels.affine)


def _volume(path: Path, header: Dataset) -> ImageFile | None:
    """An enhanced CT or MR file, whose frames each have a position of their own."""
    if frame_count(header) == 1 or "PerFrameFunctionalGroupsSequence" not in header:
        return None
    planes = [plane_affine(header, frame) for frame in range(frame_count(header))]
    placed = [plane for plane in planes if plane is not None]
    if len(placed) < len(planes) or np.allclose(placed, placed[0]):
        return None
    size = (header.Rows, header.Columns)
    return stacked(placed, size, lambda frame: read_frame(path, header, frame).grey[0])


def _frames(path: Path, header: Dataset) -> ImageFile:
    spacing = of_frame(header, 0, "PixelMeasuresSequence").get("PixelSpacing")
    height, width = header.get("PixelAspectRatio") or (1, 1)
    frames = frame_count(header)
    if spacing == [1, 1] and plane_affine(header) is None:  # what converters write for "unknown"
        spacing = None
    return ImageFile(
        (frames, header.Rows, header.Columns),
        lambda frame: read_frame(path, header, frame or 0),
        spacing=(1.0, *map(float, spacing)) if spacing and min(spacing) > 0 else None,
        affine=plane_affine(header) if frames == 1 else None,
        is_cine=frames > 1,
        regions=tuple(map(_region, header.get("SequenceOfUltrasoundRegions") or ())),
        aspect=height / width if height > 0 and width > 0 else 1.0,
        instance_uids=(header.SOPInstanceUID,) if header.get("SOPInstanceUID") else (),
    )


def _region(item: Dataset) -> Region:
    form = item.get("RegionSpatialFormat")
    units = (item.get("PhysicalUnitsYDirection"), item.get("PhysicalUnitsXDirection"))
    # The sign of a delta is the axis' direction.
    height, width = (10 * abs(item.get(f"PhysicalDelta{axis}") or 0.0) for axis in "YX")
    calibrated = form == _TWO_DIMENSIONAL and set(units) == {_CENTIMETRES}
    top, left = (item.get(f"RegionLocationMin{axis}0") or 0 for axis in "YX")
    bottom, right = (item.get(f"RegionLocationMax{axis}1") or 0 for axis in "YX")
    return Region(
        box=(slice(top, bottom + 1), slice(left, right + 1)),
        spacing=(height, width) if calibrated and 0 < height * width < np.inf else None,
        trace=_TRACES.get(form),
        low_priority=bool((item.get("RegionFlags") or 0) & 1),
    )
