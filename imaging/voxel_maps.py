"""Voxel maps: each feature of a small window around every voxel of the lesion."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from imaging.catalogue import MAPPED_CLASSES
from imaging.features.windows import Windows
from imaging.filters.derived import derived_images
from imaging.grid import Grid
from imaging.measurement import too_small_for
from imaging.preprocessing.steps import Prepared
from imaging.scan import Box
from imaging.settings import ExtractionSettings, ImageType


class VoxelMap(NamedTuple):
    column: str
    values: np.ndarray  # the lesion's box, with a margin of the window's radius
    grid: Grid
    lesion_box: Box


def voxel_maps(
    prepared: Prepared,
    settings: ExtractionSettings,
    warn: Callable[[str], None],
    centres: np.ndarray | None = None,
    only: str | None = None,
) -> Iterator[VoxelMap]:
    """One at a time, since together they can be large.

    `centres` picks some voxels of the lesion's box, and `only` the image of one column.
    """
    scan, roi, voxels = prepared.scan, prepared.roi, settings.voxel_setting
    plan, box = (
        settings.plan(len(roi.box)),
        roi.box_with_margin(voxels.kernel_radius, scan.pixels.shape),
    )
    grid, inner = scan.placed.cropped(box), roi.relative_to(box)
    lesion = inner.to_mask(grid.shape)
    mask = lesion if voxels.masked_kernel else np.ones(grid.shape, bool)
    if centres is not None:
        lesion = lesion.copy()
        lesion[inner.box] &= centres
    places = np.flatnonzero(lesion)
    if unmapped := [name for name in plan.classes if name not in MAPPED_CLASSES]:
        warn(f"there are no voxel maps of {', '.join(unmapped)}")

    for image_type, setting, prefixes in plan.images:
        kept = setting.kept_range * (image_type is ImageType.ORIGINAL and voxels.masked_kernel)
        if not prefixes:
            warn(plan.why_none(image_type))
        images = derived_images(scan, box, mask, image_type, setting)
        for prefix, image in zip(prefixes, images, strict=True):
            if only and not only.startswith(f"{prefix}_"):
                continue
            if image is None:
                warn(too_small_for(prefix))
                continue
            windows = Windows(
                image, mask, lesion, voxels.kernel_radius, scan.spacing, setting, kept
            )
            for name, features in plan.classes.items():
                found = () if name in unmapped else windows.features(name, features)
                for feature, own in zip(features, found, strict=False):
                    values = np.full(grid.shape, voxels.init_value, np.float64)
                    values.ravel()[places] = own
                    yield VoxelMap(f"{prefix}_{name}_{feature}", values, grid, inner.box)
