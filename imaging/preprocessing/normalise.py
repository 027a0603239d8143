"""Normalising a scan by its own mean and standard deviation, with ITK's arithmetic."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from imaging.errors import CaseError
from imaging.scan import Scan
from imaging.settings import Setting

_CHUNK_VOXELS = 2**17


def normalise(scan: Scan, setting: Setting) -> Scan:
    count = scan.pixels.size
    sums = [(piece.sum(), np.square(piece, out=piece).sum()) for piece in in_pieces(scan.pixels)]
    if not np.isfinite(sums).all():
        raise CaseError("the image holds values that are not finite, so it cannot be normalised")
    total, squares = map(math.fsum, zip(*sums, strict=True))
    if not (variance := (squares - total * total / count) / (count - 1)) > 0:
        raise CaseError("the image has only one grey value, so it cannot be normalised")
    mean, factor, limit = total / count, 1 / math.sqrt(variance), setting.remove_outliers

    def rescale(values: np.ndarray) -> np.ndarray:
        scores = np.subtract(values, mean, dtype=np.float64)
        scores *= factor
        if limit is not None:
            scores.clip(-limit, limit, out=scores)
        scores *= setting.normalize_scale
        return scores

    return replace(scan, rescale=rescale)


def in_pieces(pixels: np.ndarray) -> Iterator[np.ndarray]:
    """Copies in double precision, small enough for the processor's cache."""
    thickness = max(_CHUNK_VOXELS * len(pixels) // pixels.size, 1)
    for start in range(0, len(pixels), thickness):
        yield pixels[start : start + thickness].astype(np.float64)
