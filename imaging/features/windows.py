"""The features of a window around each voxel of one image."""

import math
from itertools import product

import numpy as np

from imaging.features import sliding
from imaging.features.glcm import GlcmJob, effort_for
from imaging.features.intensities import Intensities
from imaging.features.lattice import Lattice, direction_weights
from imaging.features.size_matrix import KERNEL_ORDER, places_of
from imaging.features.tally import Tally
from imaging.settings import Setting


class Windows:
    """Windows of `radius` on the voxels of `mask`, around `centres`, which are among those."""

    def __init__(
        self,
        image: np.ndarray,
        mask: np.ndarray,
        centres: np.ndarray,
        radius: int,
        spacing: tuple[float, ...],
        setting: Setting,
        kept: tuple[float, ...],
    ) -> None:
        self._image, self._spacing, self._setting, self._radius = image, spacing, setting, radius
        flat_axis = setting.texture_flat_axis(mask.ndim)
        # Wide enough that no line through a window, or step from one, comes round into it again.
        self._lattice = lattice = Lattice(
            mask, flat_axis, max(3 * radius, radius + max(setting.distances))
        )
        self._grey = Intensities.distinct(image[mask]).discretise(lattice, setting, kept)
        self._centres = np.flatnonzero(lattice.laid_out(centres))
        self._order = np.s_[:]
        if flat_axis:
            self._order = np.searchsorted(
                self._centres, lattice.as_box(np.arange(lattice.size))[centres]
            )
        strides = sorted(it for axis, it in enumerate(lattice.strides) if axis != flat_axis)
        steps = range(-radius, radius + 1)
        self._face = np.array(list(product(steps, repeat=len(strides) - 1))) @ strides[1:]
        self._window = np.add.outer(self._face, steps).ravel()

    def features(self, feature_class: str, names: tuple[str, ...]) -> np.ndarray:
        """(features, centres), with the centres in the order of `image[centres]`."""
        grid = self._grey.grid
        sweep = sliding.Sweep(
            *(grid, np.zeros_like(grid), self._centres, self._radius, self._face, self._window),
            np.empty(2 * len(self._window) + 1, np.int64),
            np.zeros(len(KERNEL_ORDER[feature_class])),
            places_of(feature_class, names),
            np.empty((len(names), len(self._centres))),
        )
        self._slide(feature_class, names, sweep)
        return sweep.maps[:, self._order]

    def _slide(self, feature_class: str, names: tuple[str, ...], sweep: sliding.Sweep) -> None:
        lattice, setting, voxels = self._lattice, self._setting, len(self._window)
        levels = int(self._grey.present[-1]) + 1
        takes_distances = feature_class in ("glcm", "gldm", "ngtdm")
        directions = lattice.directions(setting.distances if takes_distances else (1,))
        offsets = directions @ lattice.strides
        both_ways, margins = (
            np.concatenate([offsets, -offsets]),
            np.zeros((2, max(levels, voxels + 1))),
        )
        weights = direction_weights(directions, self._spacing, setting.merging_norm)
        pair_weights, run_weights = weights if setting.merging_norm else np.zeros((2, 0))
        matrices, most_cells = len(offsets) + 1, voxels * (len(pair_weights) or 1)
        match feature_class:
            case "firstorder":
                values, tally = (
                    lattice.laid_out(self._image.astype(np.float64)),
                    Tally.of(1, levels, 1, voxels),
                )
                shift, volume = float(setting.voxel_array_shift), float(math.prod(self._spacing))
                ordered, ones = np.ones((2, voxels))
                sliding.slide_first_order(
                    sweep, values, ordered, ones, tally, shift, volume, setting.ibsi
                )
            case "glcm":
                job = GlcmJob.of(
                    effort_for(names), setting.symmetrical, self._grey.present, most_cells
                )
                tally = Tally.of(matrices, levels, levels, most_cells)
                sliding.slide_glcm(sweep, offsets, pair_weights, tally, job)
            case "glrlm":
                tally = Tally.of(matrices, levels, 2 * self._radius + 2, most_cells)
                sliding.slide_glrlm(sweep, offsets, run_weights, tally, margins, setting.ibsi)
            case "gldm":
                sizes, tally = (
                    np.zeros(lattice.size, np.int32),
                    Tally.of(1, levels, voxels + 1, voxels),
                )
                sliding.slide_gldm(sweep, both_ways, setting.gldm_a, sizes, tally, margins)
            case "ngtdm":
                around, tally = (
                    np.zeros((lattice.size, 2), np.int32),
                    Tally.of(1, levels, 1, voxels),
                )
                sliding.slide_ngtdm(sweep, both_ways, around, tally, margins, not setting.ibsi)
            case "glszm":
                queue, tally = np.empty(voxels, np.int64), Tally.of(1, levels, voxels + 1, voxels)
                sliding.slide_glszm(sweep, both_ways, queue, tally, margins)
