"""The lesion's values in one image, and their grey levels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from imaging.compiled import kernel
from imaging.errors import CaseError
from imaging.features.lattice import Lattice
from imaging.features.ranks import ordered_at_quantiles
from imaging.settings import MAX_GREY_LEVELS, Setting

_WIDEST_TABLE = 2**16


class GreyLevels(NamedTuple):
    grid: np.ndarray  # the level, from 1, at each lattice position; 0 outside the lesion
    counts: np.ndarray  # voxels at each level, indexed by level
    present: np.ndarray  # the levels that occur, ascending


@dataclass(frozen=True)
class Intensities:
    """The voxels of `image[mask]`: `values[index]`, or just `values` without an index.

    With an index each distinct value is stored once, so a point filter on an 8-bit image costs
    256 evaluations.
    """

    values: np.ndarray
    index: np.ndarray | None = None
    counts: np.ndarray | None = None

    @classmethod
    def distinct(cls, voxels: np.ndarray) -> Self:
        """With an index if they are whole numbers, in whatever type they are stored."""
        is_single = voxels.dtype == np.float32
        if voxels.dtype.kind != "f" or (not is_single and _are_whole(voxels)):
            low, high = float(voxels.min()), float(voxels.max())
            if high - low < _WIDEST_TABLE and max(high, -low) < 2**52:
                above = np.subtract(voxels, int(low), dtype=np.intp, casting="unsafe")
                counts = np.bincount(above)
                steps = np.flatnonzero(counts)
                return cls(steps + low, (np.cumsum(counts > 0) - 1).take(above), counts[steps])
        return cls(voxels if is_single else voxels.astype(np.float64, copy=False))

    def mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> "Intensities":
        values = function(self.values.astype(np.float64, copy=False))
        return Intensities(values, self.index, self.counts)

    @cached_property
    def limits(self) -> tuple[float, float]:
        low, high = float(self.values.min()), float(self.values.max())
        if not math.isfinite(high - low):
            raise CaseError("the lesion or its surroundings hold values that are not finite")
        return low, high

    def ascending(self, *, only_at_quantiles: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The sorted values, and how many voxels each stands for."""
        low, high = self.limits
        if self.counts is not None:
            order = self.values.argsort()
            return self.values[order], self.counts[order].astype(np.float64)
        values = self.values.astype(np.float64, copy=False)
        ordered = ordered_at_quantiles(values, low, high) if only_at_quantiles else np.sort(values)
        return ordered, np.ones(len(values))

    def discretise(self, lattice: Lattice, setting: Setting, kept: tuple[float, ...]) -> GreyLevels:
        """Bins of one width start at the first of `kept`, if there is one."""
        low, high = self.limits
        if setting.bin_count is not None:
            levels = _by_count(self.values, low, high, setting)
        else:
            levels = _by_width(self.values, kept[0] if kept else low, high, setting)
        top = int(levels.max())
        if self.index is not None:
            levels = levels.take(self.index)
        grid, counts = _lay_out(levels, lattice.places, lattice.size, top)
        return GreyLevels(grid, counts, counts.nonzero()[0])


def _are_whole(values: np.ndarray) -> bool:
    return all((some == np.rint(some)).all() for some in (values[::512], values))


def _by_count(values: np.ndarray, low: float, high: float, setting: Setting) -> np.ndarray:
    bins = setting.bin_count or 1
    if setting.ibsi:
        scaled = bins * (values.astype(np.float64, copy=False) - low) / (high - low or 1)
        return np.minimum(scaled, bins - 1).astype(np.int16) + 1
    low, high = (low - 0.5, high + 0.5) if low == high else (low, high)
    # NumPy 1.26 spaces the edges in double precision, and then rounds them like the image.
    edges = np.linspace(low, high, bins + 1).astype(values.dtype).astype(np.float64)
    return _digitise(values.astype(np.float64, copy=False), edges[:-1], (high - low) / bins)


def _by_width(values: np.ndarray, low: float, high: float, setting: Setting) -> np.ndarray:
    width, values = setting.bin_width, values.astype(np.float64, copy=False)
    if (high - low) / width > MAX_GREY_LEVELS:
        raise CaseError(
            f"values from {low:.6g} to {high:.6g} give {(high - low) / width:,.0f} grey levels at "
            f"binWidth {width:g}, and the limit is {MAX_GREY_LEVELS}. "
            f"Try binWidth {(high - low) / 64:.2g}, or binCount"
        )
    if setting.ibsi:
        return np.maximum((values - low) / width, 0).astype(np.int16) + 1
    return _digitise(values, np.arange(low - low % width, high + 2 * width, width), width)


@kernel
def _digitise(values: np.ndarray, edges: np.ndarray, step: float) -> np.ndarray:
    """`numpy.digitize` for evenly spaced edges: find the nearest edge, then see which side."""
    levels = np.empty(len(values), np.int16)
    origin, per_unit, last = edges[0], 1 / step, len(edges) - 1.0
    for i in range(len(values)):
        nearest = np.int32(max(min((values[i] - origin) * per_unit + 0.5, last), 0.0))
        levels[i] = max(nearest + (values[i] >= edges[np.uint32(nearest)]), 1)
    return levels


@kernel
def _lay_out(
    levels: np.ndarray, places: np.ndarray, size: int, top: int
) -> tuple[np.ndarray, np.ndarray]:
    grid = np.zeros(size, np.int16)
    counts = np.zeros(top + 1, np.int64)
    for voxel in range(len(places)):
        grid[places[voxel]] = levels[voxel]
        counts[np.uint16(levels[voxel])] += 1
    return grid, counts.astype(np.float64)
