"""Choosing the lesion among a mask's labels."""

import numpy as np

from imaging.errors import CaseError
from imaging.io.files import MaskFile
from imaging.scan import Roi, bounding_box

_MOST_LISTED = 12


class GreyMaskError(CaseError):
    """The mask is a picture, not a label map."""


def choose_lesion(mask: MaskFile, label: str | None) -> Roi:
    """The voxels of `label`, or of the only label there is."""
    if not mask.labels.any():
        raise CaseError("the mask is empty: it has 0 lesion pixels")
    box = bounding_box(mask.labels)
    drawn = mask.labels[box]
    values = _values(drawn)
    names = [mask.names.get(value, f"{value:g}") for value in values]
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")

    if len(values) > _MOST_LISTED and _changes_often(drawn):
        raise GreyMaskError(f"it has {len(values)} values, so it is a grey image and not a mask")
    if label is None and len(values) > 1:
        raise CaseError(f"the mask holds the labels {listed}. Choose one in the Label column")
    if label is not None and label not in names:
        raise CaseError(f"the mask holds no label {label}, only {listed}")

    lesion = drawn == values[0 if label is None else names.index(label)]
    if label is None and _is_inverted(lesion, mask.shape):
        raise CaseError("the mask covers the image's whole border, so it seems to be inverted")
    return Roi.from_mask(lesion).moved([side.start for side in box]).moved(mask.start)


def _values(drawn: np.ndarray) -> list[int]:
    largest = drawn.max()
    if not np.isfinite(largest):
        raise CaseError("the mask holds values that are not finite")
    if ((drawn == largest) | (drawn == 0)).all() and largest != 0:
        return [largest.item()]
    return [value for value in np.unique(drawn).tolist() if value != 0]


def _changes_often(drawn: np.ndarray) -> bool:
    flat = drawn.ravel()
    return bool(np.count_nonzero(flat[1:] != flat[:-1]) > 0.2 * np.count_nonzero(flat))


def _is_inverted(lesion: np.ndarray, shape: tuple[int, ...]) -> bool:
    if lesion.shape != shape or lesion.all():
        return False
    return all(lesion.take([0, -1], axis).all() for axis, size in enumerate(shape) if size > 1)
