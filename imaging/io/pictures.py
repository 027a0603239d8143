"""PNG, JPEG, TIFF and BMP, which have no geometry."""

from pathlib import Path

import kornia_rs
import numpy as np
from PIL import ExifTags, Image
from PIL import ImageFile as PillowFile

from imaging.errors import CaseError
from imaging.io.files import ImageFile, MaskFile, Pixels
from imaging.io.label_maps import colour_segments, label_segments
from imaging.io.limits import check_size
from imaging.scan import Box

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_JPEG = ("JPEG", "MPO")
_GREY_MODES = ("L", "I", "F", "I;16", "I;16L", "I;16B")
_AS_ARRAY = "radpipe\0array"  # no file can hold this key. Pillow gives its pixels only as a copy
_PLAIN_PNG_MODES = {"L": "mono", "RGB": "rgb", "RGBA": "rgba"}


def open_image(path: Path) -> ImageFile:
    shape = _checked_shape(path)

    def read(frame: int | None) -> Pixels:
        picture = _decoded(path, frame or 0)
        if picture.mode in _GREY_MODES:
            return Pixels(np.asarray(picture)[None])
        if picture.mode not in ("RGB", "RGBA"):
            picture = picture.convert("RGBA")

        def colour_of(box: Box) -> np.ndarray:
            if _AS_ARRAY in picture.info:
                return picture.info[_AS_ARRAY][box]
            return np.asarray(picture.crop((box[1].start, box[0].start, box[1].stop, box[0].stop)))

        return Pixels(np.asarray(picture.convert("L"))[None], colour_of)

    return ImageFile(shape, read, is_cine=shape[0] > 1)


def read_mask(path: Path, image: ImageFile) -> MaskFile:
    shape = _checked_shape(path)
    check_size(shape)
    first = _decoded(path, 0)
    if first.format in _JPEG:
        first = _without_ringing(first.convert("L"))
    as_numbers = first.mode in _GREY_MODES or _is_label_palette(first)
    mode = first.mode if as_numbers else "L" if first.mode == "1" else "RGBA"
    box = _drawn_box(first) if shape[0] == 1 else (0, 0, *first.size)
    pages = [first.crop(box), *(_decoded(path, frame) for frame in range(1, shape[0]))]
    labels = np.stack(
        [np.asarray(page if page.mode == mode else page.convert(mode)) for page in pages]
    )
    segments_of = colour_segments if mode == "RGBA" else label_segments
    return MaskFile(shape, segments_of(labels, (0, box[1], box[0])))


def _checked_shape(path: Path) -> tuple[int, ...]:
    with Image.open(path, formats=_FORMATS) as picture:
        # A camera's JPEG may hold previews as further frames.
        frames = 1 if picture.format == "MPO" else getattr(picture, "n_frames", 1)
        if picture.format in _JPEG and picture.getexif().get(ExifTags.Base.Orientation, 1) > 1:
            raise CaseError(
                "its EXIF tag turns it, which some editors obey and others do not. "
                "Save it as PNG, the way up that it was outlined"
            )
        shape = (frames, picture.height, picture.width)
    check_size(shape, decoded_whole=False)
    return shape


def _decoded(path: Path, frame: int) -> Image.Image:
    with path.open("rb") as file:
        picture = Image.open(file, formats=_FORMATS)
        if frame == 0 and _is_plain_png(picture):
            # Pillow would take longer over a case's two files than all its features take.
            mode = _PLAIN_PNG_MODES[picture.mode]
            pixels = kornia_rs.io.decode_image_png_u8(path.read_bytes(), picture.size[::-1], mode)
            array = np.asarray(pixels)
            plain = Image.frombuffer(picture.mode, picture.size, array, "raw", picture.mode, 0, 1)
            plain.info[_AS_ARRAY] = array
            return plain
        picture.seek(frame)
        picture.load()
        return picture


def _is_plain_png(picture: PillowFile.ImageFile) -> bool:
    """Whether it has 8 bits a channel, and no palette or colour key."""
    stored_as_shown = [tile.args for tile in picture.tile] == [picture.mode]
    plain = picture.mode in _PLAIN_PNG_MODES and "transparency" not in picture.info
    return picture.format == "PNG" and plain and stored_as_shown


def _without_ringing(mask: Image.Image) -> Image.Image:
    """JPEG blurs a mask of one label. A picture with many middling values is left as it is."""
    greys = np.asarray(mask)
    peak = int(greys.max())
    inside = greys > peak / 2
    middling = np.count_nonzero((greys > 0.25 * peak) & (greys < 0.75 * peak))
    if peak < 64 or middling > 0.1 * np.count_nonzero(inside):
        return mask
    return Image.fromarray(inside.view(np.uint8) * 255)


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


def _is_label_palette(picture: Image.Image) -> bool:
    """Whether the palette's indices are the labels, as annotation tools write them."""
    if picture.mode != "P" or "transparency" in picture.info:
        return False
    return not any((picture.getpalette() or [1])[:3])
