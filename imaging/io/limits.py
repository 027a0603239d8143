"""Limits on size, checked from a header before any pixels are allocated."""

import math

from imaging.errors import CaseError

MAX_FRAME_PIXELS = 64_000_000
MAX_FRAMES = 20_000
MAX_VOXELS = 1_000_000_000
MAX_OUTLINE_BYTES = 200_000_000  # LabelMe embeds the picture


def check_size(shape: tuple[int, ...], *, decoded_whole: bool = True) -> None:
    limits = [
        (math.prod(shape[-2:]), MAX_FRAME_PIXELS, "pixels a frame"),
        (math.prod(shape[:-2]), MAX_FRAMES, "frames"),
        (math.prod(shape) * decoded_whole, MAX_VOXELS, "voxels"),
    ]
    for amount, limit, what in limits:
        if amount > limit:
            size = " x ".join(map(str, shape[::-1]))
            raise CaseError(f"its size, {size}, is past the limit of {limit:,} {what}")
