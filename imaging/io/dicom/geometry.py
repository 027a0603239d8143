"""Where DICOM slices lie in the patient."""

from collections.abc import Callable, Sequence

import numpy as np
from pydicom import Dataset

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.io.dicom.header import of_frame
from imaging.io.files import ImageFile, Pixels
from imaging.io.limits import check_size

_SAME_PLACE = 1e-3  # mm
_EVEN = 0.05  # of the slice spacing


def plane_affine(header: Dataset, frame: int = 0) -> np.ndarray | None:
    """The affine of one frame as a slice 1 mm thick, if the header states it."""
    position = of_frame(header, frame, "PlanePositionSequence").get("ImagePositionPatient")
    cosines = of_frame(header, frame, "PlaneOrientationSequence").get("ImageOrientationPatient")
    spacing = of_frame(header, frame, "PixelMeasuresSequence").get("PixelSpacing")
    if not (position and cosines and spacing and any(cosines) and min(spacing) > 0):
        return None
    across, down = np.array(cosines, np.float64).reshape(2, 3)
    affine = np.eye(4)
    axes = (np.cross(across, down), down * float(spacing[0]), across * float(spacing[1]))
    affine[:3] = np.column_stack([*axes, np.array(position, np.float64)])
    return affine


def stacked(
    planes: Sequence[np.ndarray],
    size: tuple[int, int],
    read_slice: Callable[[int], np.ndarray],
    uids: Sequence[str] = (),
) -> ImageFile:
    """A volume of slices given in any order, each by its affine."""
    check_size((len(planes), *size))
    if not all(np.allclose(plane[:3, :3], planes[0][:3, :3], atol=1e-3) for plane in planes):
        raise CaseError(
            "its slices differ in orientation or pixel size. Is a localiser among them?"
        )
    origins = np.array([plane[:3, 3] for plane in planes])
    depths = origins @ planes[0][:3, 0]
    order = np.argsort(depths)
    gaps = np.diff(depths[order])
    if gaps.min() < _SAME_PLACE:
        raise CaseError("several of its slices lie at one position, so it is not one volume")

    def read(index: int | None) -> Pixels:
        wanted = order if index is None else order[index : index + 1]
        volume = np.empty((len(wanted), *size), np.uint8)
        for depth, position in enumerate(wanted.tolist()):  # stacking would need twice the memory
            plane = read_slice(position)
            dtype = np.result_type(volume, plane) if depth else plane.dtype
            volume = volume.astype(dtype, copy=False) if depth else np.empty(volume.shape, dtype)
            volume[depth] = plane
        return Pixels(volume)

    affine, step = planes[order[0]].copy(), float(np.median(gaps))
    affine[:3, 0] *= gaps.mean()  # as ITK does, and so as masks drawn in its editors expect
    uneven = (
        f"its slices are {gaps.min():.3g} to {gaps.max():.3g} mm apart; {step:.3g} mm was assumed"
    )
    return ImageFile(
        (len(planes), *size),
        read,
        spacing=(step, *np.linalg.norm(affine[:3, 1:3], axis=0).tolist()),
        affine=affine,
        grid=Grid.from_affine((len(planes), *size), affine),
        origins=origins[order],
        instance_uids=tuple(uids[position] for position in order) if uids else (),
        warnings=(uneven,) if np.ptp(gaps) > _EVEN * step else (),
    )


def locate(points: np.ndarray, image: ImageFile) -> tuple[int, np.ndarray]:
    """The slice that holds (n, 3) points in patient coordinates, and that slice's affine."""
    if image.affine is None:
        raise CaseError("it is placed in patient coordinates, which the image does not have")
    affine = image.affine.copy()
    origins = image.origins
    if origins is None:
        origins = affine[:3, 3] + np.arange(image.shape[0])[:, None] * affine[:3, 0]
    normal = affine[:3, 0] / np.linalg.norm(affine[:3, 0])
    depths, slices = points @ normal, origins @ normal
    nearest = int(np.abs(slices - depths.mean()).argmin())
    step = np.median(np.abs(np.diff(slices))) if len(slices) > 1 else 1.0
    if np.abs(depths - slices[nearest]).max() > step / 4:
        raise CaseError(
            "part of it lies on none of the image's slices. Was it drawn on this image?"
        )
    affine[:3, 0], affine[:3, 3] = normal, origins[nearest]
    return nearest, affine


def check_frame_of_reference(uid: str | None, image: ImageFile) -> None:
    if uid and image.frame_of_reference and uid != image.frame_of_reference:
        raise CaseError("it was drawn on another image: their frames of reference differ")
