"""Which pixels of a scan show tissue."""

from dataclasses import replace

import numpy as np

from imaging.io.case import Case

_BLACK = 0.01  # of the frame's range, above the darkest pixel at its sides


def with_field(case: Case) -> Case:
    """Mark what is inside the tissue panel, and not in the black that reaches a sector from a side.

    A shadow is black too, but it has tissue beside it. So this must see the whole frame.
    """
    if case.shown is not None:
        return case
    pixels = case.scan.pixels
    shown = np.zeros(pixels.shape, bool)
    shown[case.field_of_view or ...] = True
    if pixels.ndim == 2:
        black = float(np.fmin.reduce(pixels[:, [0, -1]], axis=None))
        black = float(np.fmin.reduce(pixels, axis=None)) if np.isnan(black) else black
        limit = black + _BLACK * (float(np.fmax.reduce(pixels, axis=None)) - black)
        lit = pixels > (int(limit) if pixels.dtype.kind == "u" else limit)
        for row in np.flatnonzero(~(lit[:, 0] & lit[:, -1])) if lit.any() else ():
            own = lit[row]
            shown[row, : own.argmax() if own.any() else None] = False
            shown[row, len(own) - own[::-1].argmax() :] = False
    return replace(case, shown=shown)
