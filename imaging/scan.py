"""An image with its geometry, and the lesion outlined on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

import numpy as np

from imaging.grid import Grid

Box = tuple[slice, ...]


class Unit(StrEnum):
    MILLIMETRE = "mm"
    PIXEL = "pixel"


@dataclass(frozen=True)
class Scan:
    """A whole frame of grey values. `spacing` follows the array's axes: (row, column) in 2D.

    Attributes
    ----------
    grid
        Where it lies in the patient, if its file says.
    rescale
        A rising map that is still to be applied to `pixels`. `at` does so, to just the part
        that is needed: a whole CT in double precision takes a gigabyte.
    """

    pixels: np.ndarray
    spacing: tuple[float, ...]
    unit: Unit
    grid: Grid | None = None
    rescale: Callable[[np.ndarray], np.ndarray] | None = None

    def at(self, index: Any) -> np.ndarray:
        return self.pixels[index] if self.rescale is None else self.rescale(self.pixels[index])

    @cached_property
    def peak(self) -> float:
        """The largest absolute value."""
        ends = np.array([self.pixels.min(), self.pixels.max()], np.float64)
        return float(np.abs(ends if self.rescale is None else self.rescale(ends)).max())

    @property
    def placed(self) -> Grid:
        return self.grid or Grid.upright(self.pixels.shape, self.spacing)

    def in_pixel_units(self) -> Self:
        """Forget the calibration but keep the pixels' shape: a column is one unit wide."""
        spacing = tuple(step / self.spacing[-1] for step in self.spacing)
        grid = self.grid if spacing == self.spacing else None
        return replace(self, spacing=spacing, unit=Unit.PIXEL, grid=grid)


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
        return replace(self, box=within(self.box, box))

    def last_axes(self, count: int) -> Self:
        """Without the depth that a 2D file's lesion is read with."""
        return replace(
            self, box=self.box[-count:], mask=self.mask.reshape(self.mask.shape[-count:])
        )

    def to_mask(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape, bool)
        mask[self.box] = self.mask
        return mask

    def box_with_margin(self, margin: int | Sequence[int], shape: tuple[int, ...]) -> Box:
        return grown(self.box, margin, shape)


def grown(box: Box, margin: int | Sequence[int], shape: tuple[int, ...]) -> Box:
    """A box with `margin` pixels more on each side, as far as a scan of `shape` allows."""
    margins = [margin] * len(box) if isinstance(margin, int) else margin
    return tuple(
        slice(max(side.start - own, 0), min(side.stop + own, size))
        for side, own, size in zip(box, margins, shape, strict=True)
    )


def within(inner: Box, outer: Box) -> Box:
    """One box, counted from the first corner of another."""
    return tuple(
        slice(side.start - first, side.stop - first)
        for side, first in zip(inner, corner_of(outer), strict=True)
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
    """The smallest box that holds every non-zero element. It is empty if there is none."""
    mask = mask.view(bool) if mask.itemsize == 1 else mask  # for which `any` is much quicker
    box: Box = ()
    for _ in range(mask.ndim):
        occupied = np.flatnonzero(mask.any(axis=tuple(range(1, mask.ndim))))
        box = (
            *box,
            slice(int(occupied[0]), int(occupied[-1]) + 1) if len(occupied) else slice(0, 0),
        )
        mask = np.logical_or.reduce(mask[box[-1]])
    return box


def crop(scan: Scan, roi: Roi, box: Box) -> tuple[Scan, Roi]:
    """Cut a scan down to a `box` that holds the lesion."""
    grid = scan.grid and scan.grid.cropped(box)
    return replace(scan, pixels=scan.pixels[box], grid=grid), roi.relative_to(box)
