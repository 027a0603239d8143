"""What every reader returns. Arrays here always have three axes: (depth, row, column)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from imaging.errors import CaseError
from imaging.io.calibration import Region

MAX_FRAME_PIXELS = 64_000_000
MAX_FRAMES = 20_000
MAX_VOXELS = 1_000_000_000


@dataclass(frozen=True)
class ImageFile:
    """An image whose pixels are decoded on demand.

    Attributes
    ----------
    read
        Returns the grey values of one plane as (1, rows, columns), or of all for None.
    spacing
        In mm for each axis, if the file is calibrated as a whole.
    affine
        From (depth, row, column, 1) to patient coordinates in mm, if the file has a position.
    is_cine
        Whether the first axis is time.
    aspect
        A pixel's height over its width, which an uncalibrated file may still state.
    """

    shape: tuple[int, ...]
    read: Callable[[int | None], np.ndarray]
    spacing: tuple[float, ...] | None = None
    affine: np.ndarray | None = None
    is_cine: bool = False
    regions: tuple[Region, ...] = ()
    aspect: float = 1.0


@dataclass(frozen=True)
class MaskFile:
    """A label map of `shape`, 0 being the background.

    Only the box that starts at `start` is held in `labels`; the rest is background. `names` gives
    what users call its values.
    """

    labels: np.ndarray
    shape: tuple[int, ...]
    start: tuple[int, ...] = (0, 0, 0)
    affine: np.ndarray | None = None
    names: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, labels: np.ndarray, affine: np.ndarray | None = None) -> Self:
        labels = with_depth(labels)
        return cls(labels, labels.shape, affine=affine)


def check_size(shape: tuple[int, ...], *, decoded_whole: bool = True) -> None:
    """Refuse from the header, before any pixels are allocated."""
    size = " x ".join(map(str, shape))
    if math.prod(shape[-2:]) > MAX_FRAME_PIXELS:
        raise CaseError(
            f"its size, {size}, is past the limit of {MAX_FRAME_PIXELS:,} pixels a frame"
        )
    if len(shape) > 2 and shape[0] > MAX_FRAMES:
        raise CaseError(f"its size, {size}, is past the limit of {MAX_FRAMES:,} frames")
    if decoded_whole and math.prod(shape) > MAX_VOXELS:
        raise CaseError(f"its size, {size}, is past the limit of {MAX_VOXELS:,} voxels")


def with_depth(array: np.ndarray) -> np.ndarray:
    if array.ndim not in (2, 3) or array.size == 0:
        raise CaseError(f"its shape is {array.shape}; an image has two or three axes")
    return array[None] if array.ndim == 2 else array


def plane_of(volume: np.ndarray, index: int | None) -> np.ndarray:
    return volume if index is None else volume[index : index + 1]
