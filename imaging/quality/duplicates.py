"""Finding the same picture twice, even after it was compressed, resized or brightened."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from imaging.io.case import Case

_SIDE = 28
_ALIKE = 0.65  # correlation of two patterns; different patients reach about 0.25
_MOST_MATCHES = 5
_BLOCK = 1000


class Fingerprint(NamedTuple):
    """Patterns of light and dark. That of the lesion survives cropping, the frame's a new mask."""

    frame: np.ndarray
    lesion: np.ndarray


def fingerprint(case: Case) -> Fingerprint:
    pixels = case.scan.pixels
    frame, lesion = pixels[case.field_of_view or ...], pixels[case.roi.box]
    if pixels.ndim == 3:
        frame, lesion = frame[len(frame) // 2], lesion[len(lesion) // 2]
    # A small lesion has so few pixels that two could look alike by chance.
    return Fingerprint(_pattern(frame), _pattern(lesion) * (min(lesion.shape) >= _SIDE))


def alike(patterns: Sequence[np.ndarray]) -> Iterator[tuple[int, int]]:
    """Pairs of (earlier, later) patterns that are alike. Of many copies, enough to link them."""
    vectors = np.array(patterns, np.float32).reshape(-1, _SIDE**2)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    for start in range(0, len(vectors), _BLOCK):
        stop = start + _BLOCK
        matches = np.tril(vectors[start:stop] @ vectors[:stop].T > _ALIKE, start - 1)
        for later in np.flatnonzero(matches.any(axis=1)).tolist():
            for earlier in np.flatnonzero(matches[later])[:_MOST_MATCHES].tolist():
                yield earlier, start + later


def _pattern(pixels: np.ndarray) -> np.ndarray:
    """Whether each cell of a coarse grid lies above or below the plane through its neighbours.

    Tissue layers, depth gain and a screen's straight edges are alike in all pictures; this mixed
    difference cancels them, and leaves the texture.
    """
    values = pixels if pixels.dtype == np.uint8 else np.nan_to_num(pixels.astype(np.float32))
    picture = Image.fromarray(np.ascontiguousarray(values)).convert("F")
    cells = np.asarray(picture.resize((_SIDE + 1, _SIDE + 1), Image.Resampling.BILINEAR))
    twist = np.diff(np.diff(cells, axis=0), axis=1).ravel()
    return (np.sign(twist) * (np.abs(twist) > 1e-4 * np.ptp(cells))).astype(np.int8)
