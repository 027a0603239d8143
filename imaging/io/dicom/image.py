"""One DICOM file as an image."""

from pathlib import Path

import numpy as np
from pydicom import Dataset, dcmread

from imaging.errors import CaseError
from imaging.io.calibration import Region
from imaging.io.dicom.grey import read_grey
from imaging.io.files import ImageFile, MaskFile, check_size

_TWO_DIMENSIONAL = 1  # Region Spatial Format
_TRACES = {2: "M-mode", 3: "spectral Doppler"}
_CENTIMETRES = 3  # Physical Units


def open_image(path: Path) -> ImageFile:
    header = dcmread(path, stop_before_pixels=True)
    if "Rows" not in header:
        raise CaseError("it is DICOM, but holds no image")
    shape = (int(header.get("NumberOfFrames") or 1), header.Rows, header.Columns)
    check_size(shape, decoded_whole=False)
    spacing = header.get("PixelSpacing")
    height, width = header.get("PixelAspectRatio") or (1, 1)
    return ImageFile(
        shape,
        lambda frame: read_grey(path, header, frame or 0)[None],
        spacing=(1.0, *map(float, spacing)) if spacing and min(spacing) > 0 else None,
        is_cine=shape[0] > 1,
        regions=tuple(map(_region, header.get("SequenceOfUltrasoundRegions") or ())),
        aspect=height / width if height and width else 1.0,
    )


def read_mask(path: Path) -> MaskFile:
    image = open_image(path)
    check_size(image.shape)
    return MaskFile.of(np.concatenate([image.read(frame) for frame in range(image.shape[0])]))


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
