"""Putting a mask's lesion on its image's grid."""

from itertools import product

import numpy as np

from imaging.errors import CaseError
from imaging.io.files import ImageFile, MaskFile
from imaging.scan import Roi, corner_of, whole_box

_TOLERANCE = 1e-2  # voxels


def grid_of(image: ImageFile, mask: MaskFile, shape: tuple[int, ...]) -> np.ndarray | None:
    """The affine on which to place a mask; None if only indices can tell.

    An image with no position is taken as editors take it: upright, its first pixel at the origin.
    """
    if not _is_default(image.affine):
        return image.affine
    if mask.affine is None:
        return None
    steps, moved = np.linalg.norm(mask.affine[:3, :3], axis=0), mask.affine[:3, 3].any()
    upright = np.eye(4)[[2, 1, 0, 3]]
    if _without_ones(mask.shape) == _without_ones(shape):
        turned = not np.allclose(mask.affine[:3, :3] / steps, upright[:3, :3])
        return upright * (*steps, 1) if turned and moved else None
    # Its spacing in the editor is unknown, unless the mask shares one that the editor could know.
    known = [(1.0, 1.0), *(each.spacing for each in image.regions if each.spacing)]
    if moved and any(np.allclose(steps[1:], spacing, rtol=1e-3) for spacing in known):
        return upright * (*steps, 1)
    return None if image.spacing is None else upright * (*image.spacing, 1)


def align(lesion: Roi, mask: MaskFile, shape: tuple[int, ...], affine: np.ndarray | None) -> Roi:
    """Return the lesion in the indices of an image with this `shape` and `affine`."""
    mask_shape = mask.shape
    same_size = _without_ones(mask_shape) == _without_ones(shape)
    if same_size and (affine is None or _is_default(mask.affine)):
        return lesion if mask_shape == shape else _reshaped(lesion, mask_shape, shape)
    if (
        mask.affine is None
        or affine is None
        or (_is_default(mask.affine) and not _is_default(affine))
    ):
        raise CaseError(
            f"the mask is {_size(mask_shape)} pixels and the image {_size(shape)}, "
            "and the files do not say how one lies on the other"
        )

    to_image = np.linalg.solve(affine, mask.affine)
    if _is_flat_pair(mask_shape, shape, mask.affine, affine):
        to_image[0] = (1, 0, 0, 0)
    corners = _corners(lesion) @ to_image[:3].T
    low, high = corners.min(axis=0), corners.max(axis=0)
    outside = (low < -0.5 - _TOLERANCE) | (high > np.array(shape) - 0.5 + _TOLERANCE)
    placed = _resampled(lesion, to_image, low, high, shape)
    if placed is None or _is_cut(lesion, to_image, shape, outside):
        raise CaseError(
            f"the lesion spans {_extent(_corners(lesion), mask.affine)}, which is not within the "
            f"image's {_extent(_corners(_whole(shape)), affine)}"
        )
    return placed


def _is_default(affine: np.ndarray | None) -> bool:
    """Whether a grid is what programs write when they know no geometry."""
    return affine is None or np.allclose(np.abs(affine[:3, :]), np.eye(4)[[2, 1, 0]])


def _is_flat_pair(
    mask_shape: tuple[int, ...], shape: tuple[int, ...], first: np.ndarray, second: np.ndarray
) -> bool:
    """Whether both are one slice, and one of them is a 2D file, which states no depth."""
    return mask_shape[0] == shape[0] == 1 and (first[2, 3] == 0 or second[2, 3] == 0)


def _reshaped(lesion: Roi, old: tuple[int, ...], new: tuple[int, ...]) -> Roi:
    return Roi.from_mask(lesion.to_mask(old).reshape(new))


def _resampled(
    lesion: Roi, to_image: np.ndarray, low: np.ndarray, high: np.ndarray, shape: tuple[int, ...]
) -> Roi | None:
    """Nearest neighbour, within the part of the image that the lesion can reach."""
    from scipy.ndimage import affine_transform

    start = np.maximum(np.ceil(low - _TOLERANCE), 0).astype(int)
    stop = np.minimum(np.floor(high + _TOLERANCE) + 1, shape).astype(int)
    if (stop <= start).any():
        return None
    to_mask = np.linalg.inv(to_image)
    offset = to_mask[:3] @ (*start, 1) - corner_of(lesion.box)
    placed = affine_transform(
        lesion.mask, to_mask[:3, :3], offset, tuple(stop - start), order=0, mode="grid-constant"
    )
    return Roi.from_mask(placed).moved(start.tolist()) if placed.any() else None


def _is_cut(lesion: Roi, to_image: np.ndarray, shape: tuple[int, ...], outside: np.ndarray) -> bool:
    """Whether the centre of any lesion voxel misses the image."""
    if not outside.any():
        return False
    voxels = np.argwhere(lesion.mask) + np.array(corner_of(lesion.box))
    centres = voxels @ to_image[:3, :3].T + to_image[:3, 3]
    limit = np.array(shape) - 0.5 + _TOLERANCE
    return bool(((centres < -0.5 - _TOLERANCE) | (centres > limit)).any())


def _whole(shape: tuple[int, ...]) -> Roi:
    return Roi(whole_box(shape), np.broadcast_to(True, shape))


def _corners(roi: Roi) -> np.ndarray:
    return np.array(list(product(*((side.start - 0.5, side.stop - 0.5) for side in roi.box), [1])))


def _extent(corners: np.ndarray, affine: np.ndarray) -> str:
    points = corners @ affine[:3].T
    spans = zip("xyz", points.min(axis=0), points.max(axis=0), strict=True)
    return ", ".join(f"{axis} {low:.1f} to {high:.1f}" for axis, low, high in spans) + " mm"


def _without_ones(shape: tuple[int, ...]) -> list[int]:
    return [size for size in shape if size > 1]


def _size(shape: tuple[int, ...]) -> str:
    return " x ".join(map(str, _without_ones(shape)[::-1])) or "1"
