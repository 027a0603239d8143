"""A lesion of any dimension, laid out flat so that a neighbour is one fixed offset away."""

from functools import cached_property
from itertools import product

import numpy as np


class Lattice:
    """The lesion's box with a one-voxel rim of background, flattened.

    The rim lets kernels step to any neighbour without a bounds check.

    Attributes
    ----------
    inside
        Flat positions of the lesion's voxels, ascending. Unsigned, because Numba then emits no
        code for negative indices.
    directions, offsets
        One of each pair of opposite steps (4 in 2D, 13 in 3D), and their positive flat offsets.
    row_offsets
        The offsets that lead to a neighbouring row, without moving along the row.
    """

    def __init__(self, mask: np.ndarray) -> None:
        self._padded = np.zeros([size + 2 for size in mask.shape], bool)
        self._padded[(slice(1, -1),) * mask.ndim] = mask
        self.size = self._padded.size
        self.longest_line = max(mask.shape)
        self.inside = np.flatnonzero(self._padded).astype(np.uint32)
        steps = list(product((-1, 0, 1), repeat=mask.ndim))
        self.directions = np.array(steps[len(steps) // 2 + 1 :])
        self.offsets = self.directions @ np.array(self._padded.strides)
        self.row_offsets = self.offsets[self.directions[:, -1] == 0]

    @cached_property
    def neighbour_counts(self) -> np.ndarray:
        """How many neighbours each position has within the lesion."""
        flat = self._padded.ravel().view(np.uint8)
        counts = np.zeros(self.size, np.uint8)
        for offset in self.offsets:
            counts[offset:] += flat[:-offset]
            counts[:-offset] += flat[offset:]
        return counts

    @cached_property
    def line_offsets(self) -> np.ndarray:
        """The offsets along which some line meets two voxels. pyradiomics leaves out the rest."""
        flat = self._padded.ravel()
        has_lines = [
            (flat[offset:] & flat[:-offset]).any() or self._shares_a_line(direction)
            for offset, direction in zip(self.offsets, self.directions, strict=True)
        ]
        return self.offsets[has_lines]

    def _shares_a_line(self, direction: np.ndarray) -> bool:
        voxels = np.argwhere(self._padded)
        travelled = voxels[:, np.flatnonzero(direction)[0], None]
        return len(np.unique(voxels - travelled * direction, axis=0)) < len(voxels)
