"""An image with its geometry, and the lesion outlined on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

import numpy as np

Box = tuple[slice, ...]


class Unit(StrEnum):
    MILLIMETRE = "mm"
    PIXEL = "pixel"


@dataclass(frozen=True)
class Scan:
    """A whole frame of grey values. `spacing` follows the array's axes: (row, column) in 2D."""

    pixels: np.ndarray
    spacing: tuple[float, ...]
    unit: Unit

    def in_pixel_units(self) -> Self:
        """Forget the calibration but keep the pixels' shape: a column is one unit wide."""
        spacing = tuple(step / self.spacing[-1] for step in self.spacing)
        return replace(self, spacing=spacing, unit=Unit.PIXEL)


@dataclass(frozen=True)
class Roi:
    """A lesion: its tight `box` in a scan, and a boolean `mask` of that box."""

    box: Box
    mask: np.ndarray

    @classmethod
    def from_mask(cls, mask: np.ndarray) -> Self:
        """Crop a mask that has the scan's shape and at least one non-zero pixel."""
        box = bounding_box(mask)
        return cls(box, mask[box] != 0)

    @classmethod
    def if_any(cls, mask: np.ndarray) -> Self | None:
        return cls.from_mask(mask) if mask.any() else None

    @classmethod
    def union(cls, parts: Sequence["Roi"]) -> Self | None:
        if not parts:
            return None
        box = tuple(
            slice(min(side.start for side in sides), max(side.stop for side in sides))
            for sides in zip(*(part.box for part in parts), strict=True)
        )
        mask = np.zeros([side.stop - side.start for side in box], bool)
        for part in parts:
            mask[part.relative_to(box).box] |= part.mask
        return cls(box, mask)

    def moved(self, steps: Sequence[int]) -> Self:
        box = tuple(
            slice(side.start + step, side.stop + step)
            for side, step in zip(self.box, steps, strict=True)
        )
        return replace(self, box=box)

    def relative_to(self, box: Box) -> Self:
        """The same lesion, counted from the first corner of `box`."""
        return self.moved([-start for start in corner_of(box)])

    def to_mask(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape, bool)
        mask[self.box] = self.mask
        return mask

    def box_with_margin(self, margin: int, shape: tuple[int, ...]) -> Box:
        """The box grown by `margin` pixels, as far as a scan of `shape` allows."""
        return tuple(
            slice(max(side.start - margin, 0), min(side.stop + margin, size))
            for side, size in zip(self.box, shape, strict=True)
        )


def equivalent_radius(pixels: int, spacing: tuple[float, ...]) -> float:
    """Of a disc, or ball, as large as that many pixels."""
    unit_size = math.pi if len(spacing) == 2 else 4 / 3 * math.pi
    return (pixels * math.prod(spacing) / unit_size) ** (1 / len(spacing))


def corner_of(box: Box) -> list[int]:
    return [side.start for side in box]


def whole_box(shape: tuple[int, ...]) -> Box:
    return tuple(slice(0, size) for size in shape)


def bounding_box(mask: np.ndarray) -> Box:
    """The smallest box that holds every non-zero element. There must be one."""
    box: Box = ()
    for axis in range(mask.ndim):
        others = tuple(other for other in range(mask.ndim) if other != axis)
        occupied = np.flatnonzero(mask[box].any(axis=others))
        box = (*box, slice(int(occupied[0]), int(occupied[-1]) + 1))
    return box


def crop(scan: Scan, roi: Roi, box: Box) -> tuple[Scan, Roi]:
    """Cut a scan down to a `box` that holds the lesion."""
    return replace(scan, pixels=scan.pixels[box]), roi.relative_to(box)
