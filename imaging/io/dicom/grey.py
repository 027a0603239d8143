"""Stored DICOM pixels to grey values."""

from pathlib import Path

import numpy as np
from pydicom import Dataset
from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array

from imaging.io.colour import luma


def read_grey(path: Path, header: Dataset, frame: int) -> np.ndarray:
    """Decode one frame, and no other."""
    stored = pixel_array(path, index=frame)  # every YBR form arrives as RGB
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return _palette_greys(header)[stored]
    if stored.ndim == 3:
        return luma(stored)
    if header.PhotometricInterpretation == "MONOCHROME1":
        darkest = -1 if header.PixelRepresentation else 2**header.BitsStored - 1
        stored = stored.dtype.type(darkest) - stored
    unscaled = header.get("RescaleSlope") in (None, 1) and not header.get("RescaleIntercept")
    if unscaled and not header.get("ModalityLUTSequence"):
        return stored
    return apply_modality_lut(stored, header)


def _palette_greys(header: Dataset) -> np.ndarray:
    indices = np.arange(2**header.BitsAllocated, dtype=f"u{header.BitsAllocated // 8}")
    colours = apply_color_lut(indices[None], header)
    # Palettes have 16 bits, of which scanners fill either the high byte or only the low one.
    if colours.max() > 255:
        colours = colours >> 8
    return luma(colours.astype(np.uint8))[0]
