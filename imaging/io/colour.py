"""Colour pixels to grey values, and to mask labels."""

from dataclasses import replace

import numpy as np
from PIL import Image

from imaging.io.files import MaskFile

_LUMA_WEIGHTS = (0.299, 0.587, 0.114)
_MOST_NAMED_COLOURS = 64


def luma(colour: np.ndarray) -> np.ndarray:
    """ITU-R 601 luma of (..., channels) pixels. Alpha is ignored; 8 bits round as in Pillow."""
    if colour.shape[-1] < 3:
        return colour[..., 0]
    if colour.dtype != np.uint8:
        grey = colour[..., :3] @ np.array(_LUMA_WEIGHTS)
        return np.rint(grey).astype(colour.dtype) if colour.dtype.kind in "iu" else grey
    picture = Image.fromarray(colour.reshape(-1, *colour.shape[-2:]))
    return np.asarray(picture.convert("L")).reshape(colour.shape[:-1])


def labels_from_colours(rgba: np.ndarray) -> MaskFile:
    """One label for each colour. Black and transparent pixels are the background."""
    packed = np.ascontiguousarray(rgba).view("<u4")[..., 0]
    visible = packed > 0xFFFFFF
    labels = packed & 0xFFFFFF
    labels *= visible
    if not labels.any():
        # A black shape on a transparent sheet; an opaque black sheet is empty.
        return MaskFile.of(visible & ~visible.all())
    brightest = int(labels.max())
    several = ((labels != 0) & (labels != brightest)).any()
    colours = np.unique(labels)[-_MOST_NAMED_COLOURS:].tolist() if several else [brightest]
    return replace(MaskFile.of(labels), names={each: _colour_name(each) for each in colours})


def _colour_name(packed: int) -> str:
    red, green, blue = packed.to_bytes(3, "little")
    return str(red) if red == green == blue else f"#{red:02x}{green:02x}{blue:02x}"
