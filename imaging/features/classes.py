"""Every intensity and texture class of one image, sharing the passes over its voxels."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from imaging.catalogue import FEATURES
from imaging.features import matrices
from imaging.features.firstorder import first_order
from imaging.features.glcm import glcm_features
from imaging.features.intensities import Intensities
from imaging.features.lattice import Lattice
from imaging.features.ngtdm import ngtdm_features
from imaging.features.size_matrix import CATALOGUE_ORDER, size_features
from imaging.settings import ImageSetting


def measure_classes(
    intensities: Intensities,
    lattice: Lattice,
    wanted: Collection[str],
    setting: ImageSetting,
    voxel_volume: float,
) -> dict[str, np.ndarray]:
    """Return the values of at least the `wanted` classes, each in catalogue order."""
    grid, counts, present = intensities.discretise(lattice, setting)
    levels = present.astype(np.float64)
    found: dict[str, Sequence[float]] = {}

    if "firstorder" in wanted:
        shift = float(setting.voxel_array_shift)
        found["firstorder"] = first_order(*intensities.ascending, counts, shift, voxel_volume)

    if "glcm" in wanted or "glrlm" in wanted:
        lengths = np.arange(1.0, lattice.longest_line + 1)
        of_pairs, of_runs = [], []
        for offset in lattice.line_offsets:
            pairs, runs = matrices.pairs_and_runs(
                grid, lattice.inside, offset, present, lattice.longest_line
            )
            of_runs.append(size_features(runs, levels, lengths))
            if "glcm" in wanted and np.count_nonzero(pairs):
                of_pairs.append(glcm_features(pairs, present))
        found["glcm"] = _mean_over_directions(of_pairs, "glcm")
        found["glrlm"] = _mean_over_directions(of_runs, "glrlm")

    if "gldm" in wanted or "ngtdm" in wanted:
        dependence, differences = matrices.neighbourhoods(
            grid, lattice.inside, lattice.offsets, lattice.neighbour_counts, present, setting.gldm_a
        )
        found["gldm"] = size_features(dependence, levels, np.arange(1.0, dependence.shape[1] + 1))
        found["ngtdm"] = ngtdm_features(counts[present], differences, levels)

    if "glszm" in wanted:
        zones, sizes = matrices.zones(grid, lattice.row_offsets, present)
        found["glszm"] = size_features(zones, levels, sizes)

    return {
        name: np.asarray(values)[CATALOGUE_ORDER.get(name, slice(None))]
        for name, values in found.items()
    }


def _mean_over_directions(rows: list[tuple[float, ...]], feature_class: str) -> list[float]:
    if not rows:
        return [math.nan] * len(FEATURES[feature_class])
    return [sum(values) / len(rows) for values in zip(*rows, strict=True)]
