"""NumPy arrays as images and masks. A last axis of 3 or 4 on a 3D array is colour."""

import numpy as np

from imaging.errors import CaseError
from imaging.io.colour import labels_from_colours, luma
from imaging.io.files import ImageFile, MaskFile, plane_of, with_depth


def open_image(array: np.ndarray) -> ImageFile:
    volume = with_depth(luma(array) if _is_colour(array) else array)
    return ImageFile(volume.shape, lambda index: plane_of(volume, index))


def read_mask(array: np.ndarray) -> MaskFile:
    if not _is_colour(array):
        return MaskFile.of(array)
    if array.dtype != np.uint8:
        raise CaseError(f"a colour mask must be uint8, not {array.dtype}")
    opaque = np.full((*array.shape[:2], 1), 255, np.uint8)
    return labels_from_colours(np.concatenate([array, opaque], axis=-1)[..., :4])


def _is_colour(array: np.ndarray) -> bool:
    return array.ndim == 3 and array.shape[-1] in (3, 4)
