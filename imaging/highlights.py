"""Where in a lesion some features are high, as overlays for its picture."""

import io
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from imaging.io.case import Case
from imaging.measure import prepare_case
from imaging.settings import ExtractionSettings, VoxelSetting
from imaging.voxel_maps import voxel_maps

_RADIUS = {2: 3, 3: 2}
_MOST_ACROSS = 48  # windows; a page shows no finer detail
# RGBA from low to high: clear, through purple and orange, to yellow.
_COLOURS = np.array(
    [(60, 15, 110, 0), (140, 40, 130, 110), (235, 105, 35, 190), (252, 235, 90, 230)]
)


def highlights(
    case: Case, settings: ExtractionSettings, columns: Sequence[str]
) -> dict[str, bytes]:
    """A PNG of the lesion's box for each column that varies in it; of a volume's widest slice."""
    voxels = VoxelSetting(kernelRadius=_RADIUS[case.scan.pixels.ndim], initValue=np.nan)  # type: ignore[call-arg]
    prepared = prepare_case(case, settings)[1]
    roi, whole = prepared.roi, prepared.whole
    step = math.ceil(max(whole.mask.shape[-2:]) / _MOST_ACROSS)
    shown: tuple[int | slice, ...] = (
        slice(min(step, *whole.mask.shape[-2:]) // 2, None, step),
    ) * 2
    if whole.mask.ndim == 3:
        drawn = case.roi.mask.sum(axis=(1, 2))
        shown = (int((drawn.argmax() + 0.5) / len(drawn) * len(whole.mask)), *shown)
    centres, inner = np.zeros(whole.mask.shape, bool), roi.relative_to(whole.box).box
    centres[shown] = True

    overlays = {}
    for column in columns:
        _, name, feature = column.split("_")
        changes = {"feature_class": {name: (feature,)}, "voxel_setting": voxels}
        own = settings.enough_for([column]).model_copy(update=changes)
        for found in voxel_maps(prepared, own, lambda _: None, centres[inner], column):
            values = np.full(whole.mask.shape, np.nan)
            values[inner] = found.values[found.lesion_box]
            if (overlay := _overlay(values[shown])) is not None:
                overlays[column] = overlay
    return overlays


def _overlay(values: np.ndarray) -> bytes | None:
    known = values[np.isfinite(values)]
    if not len(known) or np.isclose(known.min(), known.max(), rtol=1e-9, atol=1e-12):
        return None
    low, high = np.percentile(known, [5, 97])
    ends = np.linspace(*((low, high) if high > low else (known.min(), known.max())), len(_COLOURS))
    levels = np.where(np.isfinite(values), values, ends[0])
    channels = np.dstack([np.interp(levels, ends, each) for each in _COLOURS.T])
    buffer = io.BytesIO()
    Image.fromarray(channels.astype(np.uint8)).save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
