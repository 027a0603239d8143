"""IBSI's intensity histogram and intensity-volume histogram."""

import numpy as np

from imaging.catalogue import COMPUTED
from imaging.features.firstorder import statistics
from imaging.features.intensities import GreyLevels
from imaging.settings import Setting

_SHARED = [COMPUTED["firstorder"].index(name) for name in COMPUTED["histogram"][:-5]]
_IVH_BINS = 1000  # IBSI's advice for arbitrary units


def histogram_features(grey: GreyLevels, setting: Setting) -> list[float]:
    levels, counts = grey.present.astype(np.float64), grey.counts[grey.present]
    shared = statistics(levels, counts, counts, 0.0, 1.0, 0.0, setting.ibsi)
    commonest = levels[counts == counts.max()]
    mode = commonest[np.abs(commonest - levels @ counts / counts.sum()).argmin()]
    slopes = np.gradient(grey.counts[1:]) if len(grey.counts) > 2 else np.zeros(1)
    steepest = (slopes.max(), slopes.argmax() + 1, slopes.min(), slopes.argmin() + 1)
    return [*(shared[index] for index in _SHARED), mode, *map(float, steepest)]


def ivh_features(
    values: np.ndarray, counts: np.ndarray, width: float | None, kept: tuple[float, ...]
) -> list[float]:
    """From ascending values. `kept` has the ends of the resegmentation range that are known.

    Whole numbers are used as they are. Others are binned by `width`, or else into 1,000 levels.
    """
    low, high = kept[0] if kept else values[0], kept[1] if len(kept) == 2 else values[-1]
    if width is not None:
        steps, last = (values - low) // width, max(np.ceil((high - low) / width) - 1, 0)
        first, last = low + width / 2, max(last, (values[-1] - low) // width * (len(kept) < 2))
    elif (values == np.rint(values)).all():
        first, width = np.ceil(low), 1.0
        steps, last = values - first, np.floor(high) - first
    else:
        first, width, last = 1.0, 1.0, _IVH_BINS - 1.0
        steps = np.floor(_IVH_BINS * (values - values[0]) / (values[-1] - values[0] or 1))
    steps = np.minimum(steps, last)
    from_here = np.append(np.cumsum(counts[::-1])[::-1], 0) / counts.sum()

    # The share of voxels at or above an intensity, and the least intensity with so small a share.
    volumes = from_here[np.searchsorted(steps, np.array([1, 9]) * last / 10)]
    too_many = np.searchsorted(-from_here, [-0.1, -0.9]) - 1
    intensities = first + width * np.minimum(steps[too_many] + 1, last)
    return [*volumes, volumes[0] - volumes[1], *intensities, intensities[0] - intensities[1]]
