"""Which pixels of a scan show tissue."""

import numpy as np

from imaging.io.case import Case

_BLACK = 3  # of an 8-bit display


def visible(case: Case) -> np.ndarray:
    """Inside the tissue panel, and not in the black that reaches a sector from either side.

    A shadow is black too, but it runs down the picture and has tissue beside it.
    """
    pixels = case.scan.pixels
    shown = np.zeros(pixels.shape, bool)
    shown[case.field_of_view or ...] = True
    if pixels.ndim == 2 and pixels.dtype == np.uint8 and pixels[:, [0, -1]].min() <= _BLACK:
        lit, columns = pixels > _BLACK, np.arange(pixels.shape[1])
        first, last = lit.argmax(axis=1), len(columns) - lit[:, ::-1].argmax(axis=1)
        shown &= (
            lit.max(axis=1, keepdims=True) & (columns >= first[:, None]) & (columns < last[:, None])
        )
    return shown
