"""PNG, JPEG, TIFF and BMP, which have no geometry."""

from pathlib import Path

import numpy as np
from PIL import Image

from imaging.io.files import ImageFile, MaskFile, Pixels
from imaging.io.label_maps import colour_segments, label_segments
from imaging.io.limits import check_size
from imaging.scan import Box

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_GREY_MODES = ("L", "I", "F", "I;16", "I;16L", "I;16B")


def open_image(path: Path) -> ImageFile:
    with Image.open(path, formats=_FORMATS) as picture:
        shape = _checked_shape(picture)

    def read(frame: int | None) -> Pixels:
        with path.open("rb") as file:
            picture: Image.Image = Image.open(file, formats=_FORMATS)
            picture.seek(frame or 0)
            picture.load()
        if picture.mode in _GREY_MODES:
            return Pixels(np.asarray(picture)[None])
        if picture.mode not in ("RGB", "RGBA"):
            picture = picture.convert("RGBA")

        def colour_of(box: Box) -> np.ndarray:
            return np.asarray(picture.crop((box[1].start, box[0].start, box[1].stop, box[0].stop)))

        return Pixels(np.asarray(picture.convert("L"))[None], colour_of)

    return ImageFile(shape, read, is_cine=shape[0] > 1)


def read_mask(path: Path, image: ImageFile) -> MaskFile:
    with Image.open(path, formats=_FORMATS) as picture:
        shape = _checked_shape(picture)
        check_size(shape)
        as_numbers = picture.mode in _GREY_MODES or _is_label_palette(picture)
        mode = picture.mode if as_numbers else "L" if picture.mode == "1" else "RGBA"
        box = _drawn_box(picture) if shape[0] == 1 else (0, 0, *picture.size)
        pages = []
        for frame in range(shape[0]):
            picture.seek(frame)
            page = picture.crop(box)
            pages.append(np.asarray(page if page.mode == mode else page.convert(mode)))
    segments_of = colour_segments if mode == "RGBA" else label_segments
    return MaskFile(shape, segments_of(np.stack(pages), (0, box[1], box[0])))


def _drawn_box(picture: Image.Image) -> tuple[int, int, int, int]:
    """A box that holds all that is drawn and a rim of the background."""
    found = picture.getbbox() if picture.mode in ("L", "RGB", "RGBA") else None
    left, top, right, bottom = found or (0, 0, *picture.size)
    return (
        max(left - 1, 0),
        max(top - 1, 0),
        min(right + 1, picture.width),
        min(bottom + 1, picture.height),
    )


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
