"""What every reader returns. Arrays here always have three axes: (depth, row, column)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from imaging.errors import CaseError
from imaging.grid import Grid
from imaging.io.calibration import Region
from imaging.scan import Box, Roi

ColourOf = Callable[[Box], np.ndarray]  # a frame's 8-bit (rows, columns, 3 or 4) within a box


class Pixels(NamedTuple):
    grey: np.ndarray
    colour_of: ColourOf | None = None


@dataclass(frozen=True)
class ImageFile:
    """An image whose pixels are decoded on demand.

    Attributes
    ----------
    read
        Decodes one plane, or all for None.
    spacing
        In mm for each axis, if the file is calibrated as a whole.
    affine
        From (depth, row, column, 1) to patient coordinates in mm, if the file has a position.
    origins
        Where each slice really starts, since a DICOM series may be unevenly spaced.
    is_cine
        Whether the first axis is time.
    aspect
        A pixel's height over its width, which an uncalibrated file may still state.
    instance_uids, frame_of_reference
        What a DICOM outline refers to: one UID for each slice, or one for all frames.
    scanner
        Its maker and model, which identify no patient or hospital.
    grid
        The geometry that ITK reads, with as many axes as the file has.
    """

    shape: tuple[int, ...]
    read: Callable[[int | None], Pixels]
    spacing: tuple[float, ...] | None = None
    affine: np.ndarray | None = None
    origins: np.ndarray | None = None
    is_cine: bool = False
    regions: tuple[Region, ...] = ()
    aspect: float = 1.0
    instance_uids: tuple[str, ...] = ()
    frame_of_reference: str | None = None
    scanner: str | None = None
    warnings: tuple[str, ...] = ()
    grid: Grid | None = None


@dataclass(frozen=True)
class Segment:
    """One thing outlined in a mask. `draw` gives its voxels, or None if it has none."""

    number: str
    draw: Callable[[], Roi | None]
    name: str | None = None
    layer: int = 0
    is_background: bool = False


@dataclass(frozen=True)
class MaskFile:
    """Segments on a grid of `shape`. Without an `affine` it is the image's own grid."""

    shape: tuple[int, ...]
    segments: Sequence[Segment]
    affine: np.ndarray | None = None
    grid: Grid | None = None


class Drawing(NamedTuple):
    """A lesion as its mask has it, before it is put on the image's grid."""

    lesion: Roi
    mask: MaskFile
    layer: int


def with_depth(array: np.ndarray) -> np.ndarray:
    if array.ndim not in (2, 3) or array.size == 0:
        raise CaseError(f"its shape is {array.shape}; an image has two or three axes")
    return array[None] if array.ndim == 2 else array


def plane_of(volume: np.ndarray, index: int | None) -> np.ndarray:
    return volume if index is None else volume[index : index + 1]
