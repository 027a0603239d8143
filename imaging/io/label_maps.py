"""Arrays of labels, or of colours, as segments."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from imaging.errors import CaseError
from imaging.io.files import MaskFile, Segment, with_depth
from imaging.scan import Roi, bounding_box, corner_of

_MOST_LABELS_OF_A_NOISY_MASK = 12
_MOST_LABELS = 4096


class GreyMaskError(CaseError):
    """The mask is a picture, not a label map."""


def label_map(labels: np.ndarray, affine: np.ndarray | None = None) -> MaskFile:
    labels = with_depth(labels)
    return MaskFile(labels.shape, label_segments(labels), affine)


def label_segments(
    labels: np.ndarray,
    start: Sequence[int] = (0, 0, 0),
    number_of: Callable[[int], str] = "{:g}".format,
) -> list[Segment]:
    """A segment for each value but 0. `labels` may be a part of the mask that begins at `start`."""
    box = bounding_box(labels)
    drawn = labels[box].copy()  # so that the whole mask is freed before the image is read
    if not drawn.size:
        return []
    values = _values(drawn)
    if len(values) > _MOST_LABELS or (
        len(values) > _MOST_LABELS_OF_A_NOISY_MASK and _changes_often(drawn)
    ):
        raise GreyMaskError(
            f"it has {len(values)} values, so it is a grey image, or a mask with blurred edges"
        )

    def draw(value: int) -> Roi:
        return Roi.from_mask(drawn == value).moved(corner_of(box)).moved(start)

    return [Segment(number_of(value), partial(draw, value)) for value in values]


def colour_segments(colours: np.ndarray, start: Sequence[int] = (0, 0, 0)) -> list[Segment]:
    """A segment for each RGB or RGBA colour. Black and transparent pixels are the background."""
    if colours.shape[-1] == 3:
        colours = np.insert(colours, 3, 255, axis=-1)
    packed = with_depth(np.ascontiguousarray(colours).view("<u4")[..., 0])
    visible = packed > 0xFFFFFF
    labels = packed & 0xFFFFFF
    labels *= visible
    if labels.any() or visible.all():
        return label_segments(labels, start, _colour_name)
    return label_segments(visible, start)  # a black shape on a transparent sheet


def _colour_name(packed: int) -> str:
    red, green, blue = packed.to_bytes(3, "little")
    return str(red) if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}"


def _values(drawn: np.ndarray) -> list[int]:
    largest = drawn.max()
    if not np.isfinite(largest):
        raise CaseError("the mask holds values that are not finite")
    if largest != 0 and ((drawn == largest) | (drawn == 0)).all():
        return [largest.item()]
    return [value for value in np.unique(drawn).tolist() if value != 0]


def _changes_often(drawn: np.ndarray) -> bool:
    flat = drawn.ravel()
    return bool(np.count_nonzero(flat[1:] != flat[:-1]) > 0.2 * np.count_nonzero(flat))
