"""The lesion's values in one image, and their grey levels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from imaging.errors import CaseError
from imaging.features.lattice import Lattice
from imaging.settings import MAX_GREY_LEVELS, ImageSetting


class GreyLevels(NamedTuple):
    grid: np.ndarray  # the level, from 1, at each lattice position; 0 outside the lesion
    counts: np.ndarray  # voxels at each level, indexed by level
    present: np.ndarray  # the levels that occur, ascending


@dataclass(frozen=True)
class Intensities:
    """The lesion's voxels in lattice order: `values[index]`, or just `values` without an index.

    With an index each distinct value is stored once, so a point filter on an 8-bit image costs
    256 evaluations.
    """

    values: np.ndarray
    index: np.ndarray | None = None
    counts: np.ndarray | None = None

    @classmethod
    def distinct(cls, voxels: np.ndarray) -> Self:
        if voxels.dtype == np.uint8:
            counts = np.bincount(voxels)
            values = np.flatnonzero(counts)
            index = (np.cumsum(counts > 0) - 1).take(voxels)
            return cls(values.astype(np.float64), index, counts[values])
        values, index, counts = np.unique(voxels, return_inverse=True, return_counts=True)
        return cls(values.astype(np.float64), index, counts)

    def mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> "Intensities":
        return Intensities(function(self.values), self.index, self.counts)

    @cached_property
    def ascending(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted values, and how many voxels each stands for."""
        if self.counts is None:
            return np.sort(self.values).astype(np.float64, copy=False), np.ones(len(self.values))
        order = self.values.argsort()
        return self.values[order], self.counts[order].astype(np.float64)

    def discretise(self, lattice: Lattice, setting: ImageSetting) -> GreyLevels:
        ordered = self.ascending[0]
        levels = _bin(self.values, ordered.item(0), ordered.item(-1), setting)
        top = int(levels.max())
        if self.index is not None:
            levels = levels.take(self.index)
        grid, counts = _lay_out(levels, lattice.inside, lattice.size, top)
        return GreyLevels(grid, counts, counts.nonzero()[0])


def _bin(values: np.ndarray, low: float, high: float, setting: ImageSetting) -> np.ndarray:
    if not math.isfinite(high - low):
        raise CaseError("the lesion or its surroundings hold values that are not finite")
    if setting.bin_count is not None:
        lower_edges = np.histogram_bin_edges(values, setting.bin_count)[:-1]
        return np.digitize(values, lower_edges).astype(np.int16)
    width = setting.bin_width
    if (high - low) / width > MAX_GREY_LEVELS:
        raise CaseError(
            f"values from {low:.6g} to {high:.6g} give {(high - low) / width:,.0f} grey levels at "
            f"binWidth {width:g}, and the limit is {MAX_GREY_LEVELS}. "
            f"Try binWidth {(high - low) / 64:.2g}, or binCount"
        )
    origin = low - low % width
    # The step is rounded as `numpy.arange` rounds it, which is how pyradiomics places its edges.
    return _digitise(values.astype(np.float64, copy=False), origin, (origin + width) - origin)


@njit(cache=True, nogil=True)
def _digitise(values: np.ndarray, origin: float, step: float) -> np.ndarray:
    """`numpy.digitize` for evenly spaced edges: find the nearest edge, then see which side."""
    levels = np.empty(len(values), np.int16)
    per_unit = 1 / step
    for i in range(len(values)):
        nearest = np.rint((values[i] - origin) * per_unit)
        levels[i] = np.int32(max(nearest + (values[i] >= origin + nearest * step), 1.0))
    return levels


@njit(cache=True, nogil=True)
def _lay_out(
    levels: np.ndarray, inside: np.ndarray, size: int, top: int
) -> tuple[np.ndarray, np.ndarray]:
    grid = np.zeros(size, np.int16)
    counts = np.zeros(top + 1, np.int64)
    for voxel in range(len(inside)):
        grid[inside[voxel]] = levels[voxel]
        counts[np.uint16(levels[voxel])] += 1
    return grid, counts
