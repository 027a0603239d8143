"""NumPy arrays as images and masks. A last axis of 3 or 4 on a 3D array is colour."""

import numpy as np

from imaging.errors import CaseError
from imaging.io.colour import from_colour
from imaging.io.files import ImageFile, MaskFile, Pixels, plane_of, with_depth
from imaging.io.label_maps import colour_segments, label_map


def open_image(array: np.ndarray) -> ImageFile:
    grey, colour_of = from_colour(array) if _is_colour(array) else Pixels(with_depth(array))
    return ImageFile(grey.shape, lambda index: Pixels(plane_of(grey, index), colour_of))


def read_mask(array: np.ndarray, image: ImageFile) -> MaskFile:
    if not _is_colour(array):
        return label_map(array)
    if array.dtype != np.uint8:
        raise CaseError(f"a colour mask must be uint8, not {array.dtype}")
    return MaskFile((1, *array.shape[:2]), colour_segments(array))


def _is_colour(array: np.ndarray) -> bool:
    return array.ndim == 3 and array.shape[-1] in (3, 4)
