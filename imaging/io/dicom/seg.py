"""DICOM SEG: binary, fractional and label-map segmentations."""

from dataclasses import replace
from functools import partial

import numpy as np
from pydicom import Dataset

from imaging.errors import CaseError
from imaging.io.alignment import align
from imaging.io.dicom.geometry import check_frame_of_reference, locate, plane_affine
from imaging.io.dicom.header import frame_count, of_frame
from imaging.io.files import ImageFile, MaskFile, Segment
from imaging.io.limits import check_size
from imaging.scan import Roi


def read_segments(dataset: Dataset, image: ImageFile) -> MaskFile:
    check_frame_of_reference(dataset.get("FrameOfReferenceUID"), image)
    check_size((frame_count(dataset), dataset.Rows, dataset.Columns))
    segments = [
        Segment(
            str(item.SegmentNumber),
            partial(_draw, dataset, item.SegmentNumber, image),
            item.get("SegmentLabel"),
            is_background=item.SegmentNumber == 0,
        )
        for item in dataset.SegmentSequence
    ]
    return MaskFile(image.shape, segments)


def _draw(dataset: Dataset, number: int, image: ImageFile) -> Roi | None:
    parts = []
    for frame, values in enumerate(dataset.pixel_array.reshape(-1, dataset.Rows, dataset.Columns)):
        if dataset.SegmentationType == "LABELMAP":
            inside = values == number
        elif (
            of_frame(dataset, frame, "SegmentIdentificationSequence").ReferencedSegmentNumber
            == number
        ):
            inside = values >= (dataset.get("MaximumFractionalValue") or 1) / 2
        else:
            continue
        if (part := Roi.if_any(inside[None])) is not None:
            parts.append(_placed(part, dataset, frame, image))
    return Roi.union(parts)


def _placed(part: Roi, dataset: Dataset, frame: int, image: ImageFile) -> Roi:
    """Put a frame where its position or its source says. The frames' order means nothing."""
    grid = MaskFile((1, dataset.Rows, dataset.Columns), ())
    plane, affine = plane_affine(dataset, frame), None
    if plane is not None and image.affine is not None and image.spacing is not None:
        corners = np.array([[0, 0, 0, 1], [0, dataset.Rows, 0, 1], [0, 0, dataset.Columns, 1]])
        depth, affine = locate(corners @ plane[:3].T, image)
        plane[:3, 3] += ((affine[:3, 3] - plane[:3, 3]) @ affine[:3, 0]) * affine[:3, 0]
        grid = replace(grid, affine=plane)
    else:
        depth = _source_frame(dataset, frame, image)
    return align(part, grid, (1, *image.shape[1:]), affine).moved([depth, 0, 0])


def _source_frame(dataset: Dataset, frame: int, image: ImageFile) -> int:
    sources = of_frame(dataset, frame, "DerivationImageSequence").get("SourceImageSequence")
    source = sources[0] if sources else Dataset()
    uid, number = source.get("ReferencedSOPInstanceUID"), source.get("ReferencedFrameNumber")
    if uid and image.instance_uids and uid not in image.instance_uids:
        raise CaseError("it was drawn on another image: it refers to another SOP instance")
    if uid and len(image.instance_uids) > 1:
        return image.instance_uids.index(uid)
    if number and 1 <= int(number) <= image.shape[0]:
        return int(number) - 1
    if image.shape[0] > 1:
        raise CaseError("it does not say on which of the image's frames it was drawn")
    return 0
