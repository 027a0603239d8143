"""A lesion of any dimension, laid out flat so that a neighbour is one fixed offset away."""

from functools import cache, cached_property
from itertools import product

import numpy as np

from imaging.compiled import kernel


class Lattice:
    """The lesion's box with a `rim` of background, flattened.

    The rim lets kernels step to any neighbour without a bounds check. No step is taken along
    `flat_axis`, which is laid out first and has no rim.

    Attributes
    ----------
    inside
        Flat positions of the lesion's voxels, ascending. Unsigned, because Numba then emits no
        code for negative indices.
    places
        The same positions, in the order of `values[mask]`.
    strides
        The flat offset of one step along each of the mask's axes.
    """

    def __init__(self, mask: np.ndarray, flat_axis: int | None = None, rim: int = 1) -> None:
        self.mask, self.flat_axis, self.rim = mask, flat_axis, rim
        self._axes = sorted(range(mask.ndim), key=lambda axis: axis != flat_axis)
        rims = [rim * (axis != flat_axis) for axis in self._axes]
        self.shape = [
            mask.shape[axis] + 2 * own for axis, own in zip(self._axes, rims, strict=True)
        ]
        self._box = tuple(
            slice(own, size - own) for own, size in zip(rims, self.shape, strict=True)
        )
        self.occupied = self.laid_out(mask)
        self.size, self.longest_line = len(self.occupied), max(mask.shape)
        self.inside = self.places = np.flatnonzero(self.occupied).astype(np.uint32)
        self.strides = np.array(self.as_box(self.occupied).strides)
        if flat_axis:
            self.places = self.as_box(np.arange(self.size, dtype=np.uint32))[mask]
        self._neighbour_counts: dict[tuple[int, ...], np.ndarray] = {}

    def as_box(self, flat: np.ndarray) -> np.ndarray:
        """A view of one value for each position, in the mask's shape."""
        box = flat.reshape(self.shape)[self._box]
        return np.moveaxis(box, 0, self.flat_axis) if self.flat_axis else box

    def laid_out(self, values: np.ndarray) -> np.ndarray:
        flat = np.zeros(self.shape, values.dtype).ravel()
        self.as_box(flat)[...] = values
        return flat

    def directions(self, distances: tuple[int, ...] = (1,)) -> np.ndarray:
        """One of each pair of opposite steps: at distance 1, four in 2D and 13 in 3D."""
        return _directions(self.mask.ndim, self.flat_axis, distances)

    def offsets(self, distances: tuple[int, ...] = (1,)) -> np.ndarray:
        return self.directions(distances) @ self.strides

    @cached_property
    def row_offsets(self) -> np.ndarray:
        """The offsets that lead to a neighbouring row, without moving along the row."""
        return self.offsets()[self.directions()[:, self._axes[-1]] == 0]

    def neighbour_counts(self, distances: tuple[int, ...]) -> np.ndarray:
        """How many neighbours each position has within the lesion."""
        if distances not in self._neighbour_counts:
            counts = _count_neighbours(self.occupied.view(np.uint8), self.offsets(distances))
            self._neighbour_counts[distances] = counts
        return self._neighbour_counts[distances]

    @cached_property
    def line_directions(self) -> np.ndarray:
        """Those along which some line meets two voxels. pyradiomics leaves out the rest."""
        flat = self.occupied
        has_lines = [
            (flat[offset:] & flat[:-offset]).any() or self._shares_a_line(direction)
            for offset, direction in zip(self.offsets(), self.directions(), strict=True)
        ]
        return self.directions()[has_lines]

    @cached_property
    def slices(self) -> dict[int, "Lattice"]:
        """The slices along the flat axis that hold some of the lesion, each laid out as here."""
        planes = enumerate(np.moveaxis(self.mask, self.flat_axis or 0, 0))
        axis = self.flat_axis or 0
        return {
            index: Lattice(np.expand_dims(plane, axis), axis, self.rim)
            for index, plane in planes
            if plane.any()
        }

    def _shares_a_line(self, direction: np.ndarray) -> bool:
        voxels = np.argwhere(self.mask)
        travelled = voxels[:, np.flatnonzero(direction)[0], None]
        return len(np.unique(voxels - travelled * direction, axis=0)) < len(voxels)


@kernel
def _count_neighbours(occupied: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    counts = np.zeros(len(occupied), np.uint16)
    for offset in offsets:
        own, ahead = counts[offset : len(counts) - offset], occupied[2 * offset :]
        for i in range(len(own)):
            own[i] += np.uint16(occupied[i] + ahead[i])
    return counts


@cache
def _directions(dimensions: int, flat_axis: int | None, distances: tuple[int, ...]) -> np.ndarray:
    reach = range(-max(distances), max(distances) + 1)
    steps = np.array(
        list(product(*([0] if it == flat_axis else reach for it in range(dimensions))))
    )
    forward = steps[len(steps) // 2 + 1 :]
    return forward[np.isin(np.abs(forward).max(axis=1), distances)]


def direction_weights(
    directions: np.ndarray, spacing: tuple[float, ...], norm: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """pyradiomics' weights for merging the directions' GLCMs, and their GLRLMs."""
    if norm in (None, "no_weighting"):
        return np.ones(len(directions)), np.ones(len(directions))
    order = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}[norm or ""]
    lengths = np.linalg.norm(directions * spacing, order, axis=1)
    return np.exp(-(lengths**2)), lengths
