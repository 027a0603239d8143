"""Stored DICOM pixels to grey values."""

from pathlib import Path

import numpy as np
from pydicom import Dataset
from pydicom.pixels import apply_color_lut, apply_modality_lut, pixel_array
from pydicom.uid import JPEGBaseline8Bit

from imaging.io.colour import from_colour, luma
from imaging.io.dicom.header import of_frame, read_header
from imaging.io.files import Pixels


def read_frame(path: Path, header: Dataset, frame: int) -> Pixels:
    """Decode one frame, and no other."""
    stored = _stored(path, header, frame)  # every YBR form arrives as RGB
    if header.PhotometricInterpretation == "PALETTE COLOR":
        palette = _palette(header)
        return Pixels(luma(palette[None])[0][stored][None], lambda box: palette[stored[box]])
    if stored.ndim == 3:
        return from_colour(stored)
    if header.PhotometricInterpretation == "MONOCHROME1":
        darkest = -1 if header.PixelRepresentation else 2**header.BitsStored - 1
        stored = stored.dtype.type(darkest) - stored
    scale = of_frame(header, frame, "PixelValueTransformationSequence")
    slope, intercept = (
        float(scale.get("RescaleSlope") or 1),
        float(scale.get("RescaleIntercept") or 0),
    )
    if header.get("ModalityLUTSequence"):
        stored = apply_modality_lut(stored, header)
    elif (slope, intercept) != (1, 0):
        whole = (
            slope == 1 and intercept.is_integer() and stored.itemsize <= 2
        )  # CT: half the memory
        stored = stored.astype(np.int32) + int(intercept) if whole else slope * stored + intercept
    return Pixels(stored[None])


def _stored(path: Path, header: Dataset, frame: int) -> np.ndarray:
    syntax = header.file_meta.TransferSyntaxUID
    # pydicom seeks to a frame only in a file that has a preamble and is not deflated.
    seekable = header.preamble is not None and not syntax.is_deflated
    # JPEG decoders round differently, and a result must not depend on which are installed.
    plugin = "pillow" if syntax == JPEGBaseline8Bit else ""
    source = path if seekable else read_header(path, with_pixels=True)
    return pixel_array(source, index=frame, decoding_plugin=plugin)


def _palette(header: Dataset) -> np.ndarray:
    indices = np.arange(2**header.BitsAllocated, dtype=f"u{header.BitsAllocated // 8}")
    colours = apply_color_lut(indices[None], header)[0]
    # Palettes have 16 bits, of which scanners fill either the high byte or only the low one.
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
