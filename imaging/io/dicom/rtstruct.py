"""RTSTRUCT contours. A voxel is inside if its centre is; a contour within another is a hole."""

from functools import partial

import numpy as np
from pydicom import Dataset

from imaging.errors import CaseError
from imaging.io.dicom.geometry import check_frame_of_reference, locate
from imaging.io.files import ImageFile, MaskFile, Segment
from imaging.scan import Roi


def read_segments(dataset: Dataset, image: ImageFile) -> MaskFile:
    contours = {
        item.ReferencedROINumber: [
            contour
            for contour in item.get("ContourSequence") or ()
            if contour.ContourGeometricType.startswith("CLOSED")
        ]
        for item in dataset.get("ROIContourSequence") or ()
    }
    segments = [
        Segment(str(item.ROINumber), partial(_draw, item, closed, image), item.get("ROIName"))
        for item in dataset.StructureSetROISequence
        if (closed := contours.get(item.ROINumber))
    ]
    return MaskFile(image.shape, segments)


def _draw(structure: Dataset, contours: list[Dataset], image: ImageFile) -> Roi | None:
    # By position: the slices' UIDs often do not survive anonymisation.
    check_frame_of_reference(structure.get("ReferencedFrameOfReferenceUID"), image)
    size = np.array(image.shape[1:])
    polygons: dict[int, list[np.ndarray]] = {}
    for contour in contours:
        points = np.array(contour.ContourData, np.float64).reshape(-1, 3)
        depth, affine = locate(points, image)
        vertices = np.linalg.solve(affine[:3, :3], (points - affine[:3, 3]).T).T[:, 1:]
        if not ((vertices >= -1) & (vertices <= size)).all():
            raise CaseError("a contour leaves the image. Was it drawn on this image?")
        polygons.setdefault(depth, []).append(vertices)
    parts = {
        depth: Roi.if_any(fill(each, image.shape[1:])[None]) for depth, each in polygons.items()
    }
    return Roi.union([part.moved([depth, 0, 0]) for depth, part in parts.items() if part])


def fill(polygons: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """The pixels whose centres lie inside an odd number of polygons of (row, column) vertices."""
    starts = np.concatenate(polygons)
    ends = np.concatenate([np.roll(polygon, -1, axis=0) for polygon in polygons])
    rows = np.arange(shape[0])[:, None]
    row, edge = np.nonzero((starts[:, 0] <= rows) != (ends[:, 0] <= rows))
    start, step = starts[edge], ends[edge] - starts[edge]
    column = start[:, 1] + (row - start[:, 0]) * step[:, 1] / step[:, 0]
    crossings = np.zeros((shape[0], shape[1] + 1), np.int32)
    np.add.at(crossings, (row, np.ceil(column).clip(0, shape[1]).astype(int)), 1)
    return crossings.cumsum(axis=1)[:, :-1] % 2 == 1
