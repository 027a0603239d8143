"""Histogram equalisation within the lesion."""

from dataclasses import replace

import numpy as np

from imaging.scan import Roi, Scan


def equalise(scan: Scan, roi: Roi) -> Scan:
    """Spread the lesion's grey values evenly over 0 to 255.

    The map is learned inside the lesion and applied to the whole scan, so that filters meet no
    artificial edge at the outline.
    """
    values, counts = np.unique(scan.at(roi.box)[roi.mask], return_counts=True)
    above_darkest = np.cumsum(counts) - counts[0]
    spread = np.rint(255 * above_darkest / max(above_darkest[-1], 1)).astype(np.uint8)
    at_or_below = np.searchsorted(values[1:], scan.at(...), side="right")
    return replace(scan, pixels=spread[at_or_below], rescale=None)
