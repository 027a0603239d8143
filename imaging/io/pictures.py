"""PNG, JPEG, TIFF and BMP, which have no geometry."""

from pathlib import Path

import numpy as np
from PIL import Image

from imaging.io.colour import labels_from_colours
from imaging.io.files import ImageFile, MaskFile, check_size, with_depth

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_GREY_MODES = ("L", "I", "F", "I;16", "I;16L", "I;16B")


def open_image(path: Path) -> ImageFile:
    with Image.open(path, formats=_FORMATS) as picture:
        shape = _checked_shape(picture)

    def read(frame: int | None) -> np.ndarray:
        with Image.open(path, formats=_FORMATS) as picture:
            picture.seek(frame or 0)
            if picture.mode == "P":  # by way of RGBA, because the palette may hold transparency
                return with_depth(np.asarray(picture.convert("RGBA").convert("L")))
            grey = picture if picture.mode in _GREY_MODES else picture.convert("L")
            return with_depth(np.asarray(grey))

    return ImageFile(shape, read, is_cine=shape[0] > 1)


def read_mask(path: Path) -> MaskFile:
    with Image.open(path, formats=_FORMATS) as picture:
        frames, *_ = shape = _checked_shape(picture)
        check_size(shape)
        as_numbers = picture.mode in (*_GREY_MODES, "1") or _is_label_palette(picture)
        pages = []
        for frame in range(frames):
            picture.seek(frame)
            as_stored = as_numbers or picture.mode == "RGBA"
            pages.append(np.asarray(picture if as_stored else picture.convert("RGBA")))
    stack = np.stack(pages) if frames > 1 else pages[0][None]
    if not as_numbers:
        return labels_from_colours(stack)
    # Pillow's booleans are bytes of 255.
    return MaskFile(stack.view(np.uint8) != 0 if stack.dtype == bool else stack)


def _checked_shape(picture: Image.Image) -> tuple[int, ...]:
    # A camera's JPEG may hold previews as further frames.
    frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
    shape = (frames, picture.height, picture.width)
    check_size(shape, decoded_whole=False)
    return shape


def _is_label_palette(picture: Image.Image) -> bool:
    """Whether the palette's indices are the labels, as annotation tools write them."""
    if picture.mode != "P" or "transparency" in picture.info:
        return False
    return not any((picture.getpalette() or [1])[:3])
