"""Colour pixels to grey values."""

import numpy as np
from PIL import Image

from imaging.io.files import Pixels, with_depth

_LUMA_WEIGHTS = (0.299, 0.587, 0.114)


def luma(colour: np.ndarray) -> np.ndarray:
    """ITU-R 601 luma of (..., channels) pixels. Alpha is ignored; 8 bits round as in Pillow."""
    if colour.shape[-1] < 3:
        return colour[..., 0]
    if colour.dtype != np.uint8:
        grey = colour[..., :3] @ np.array(_LUMA_WEIGHTS)
        return np.rint(grey).astype(colour.dtype) if colour.dtype.kind in "iu" else grey
    picture = Image.fromarray(colour.reshape(-1, *colour.shape[-2:]))
    return np.asarray(picture.convert("L")).reshape(colour.shape[:-1])


def from_colour(colour: np.ndarray) -> Pixels:
    """Grey values, with the colours of a single 8-bit frame kept for the checks."""
    grey = with_depth(luma(colour))
    if len(grey) > 1 or colour.dtype != np.uint8 or colour.shape[-1] < 3:
        return Pixels(grey)
    return Pixels(grey, colour.reshape(colour.shape[-3:]).__getitem__)
